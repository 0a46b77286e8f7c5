// The sum of (a group's mass + eps)^p. It is concave, so its tangent lies above it, and a full
// step to the optimum under the tangent never raises the objective.
#include <math.h>

#include "groups.h"

typedef struct {
  double from, to, slope;
} group_mass;

typedef struct {
  penalty base;
  row_groups groups;
  double eta, p, eps;
  // A column's entries follow one for class 0, which stays empty.
  group_mass *of_group;
  const double *ones;
  double t;
} lpl1;

static group_mass *column_groups(const lpl1 *self, int j) {
  return self->of_group + (size_t)j * (self->groups.classes + 1);
}

static void aim_column(const penalty *base, const segment *s, int j, int thread) {
  const lpl1 *self = (const lpl1 *)base;
  const row_groups *g = &self->groups;
  const double *to = grouped_column(g, s->to, j, thread, 0);
  for (int c = 0; c < g->classes; c++) {
    column_groups(self, j)[c + 1].to =
        simd->dot(g->start[c + 1] - g->start[c], to + g->start[c], self->ones);
  }
}

// Also leaves the slope of each group, for a gradient at this point.
static void column_along(void *context, int j, int thread) {
  (void)thread;
  const lpl1 *self = context;
  curve_point sum = {0, 0, 0};
  for (int c = 1; c <= self->groups.classes; c++) {
    group_mass *group = column_groups(self, j) + c;
    const double change = group->to - group->from;
    const double base = (1 - self->t) * group->from + self->t * group->to + self->eps;
    const double value = self->eta * (self->p == 0.5 ? sqrt(base) : pow(base, self->p));
    group->slope = self->p * value / base;
    sum.value += value;
    sum.slope += group->slope * change;
    sum.curvature += (self->p - 1) * group->slope / base * change * change;
  }
  self->groups.column_curves[j] = sum;
}

static curve_point along(host *h, penalty *base, const segment *s, double t) {
  (void)s;
  lpl1 *self = (lpl1 *)base;
  self->t = t;
  parallel_each(h, self->groups.m, 40.0 * self->groups.classes, column_along, self);
  return sum_curves(self->groups.column_curves, self->groups.m, 1);
}

static void move(host *h, penalty *base, double t) {
  (void)h;
  const lpl1 *self = (lpl1 *)base;
  for (group_mass *group = self->of_group; group < column_groups(self, self->groups.m); group++) {
    group->from = (1 - t) * group->from + t * group->to;
  }
}

static double linearise(host *h, penalty *base, const double *plan) {
  (void)plan;
  const lpl1 *self = (lpl1 *)base;
  double intercept = along(h, base, NULL, 0).value;
  for (group_mass *group = self->of_group; group < column_groups(self, self->groups.m); group++) {
    intercept -= group->slope * group->from;
  }
  return intercept;
}

static void gradient(const penalty *base, const double *plan, int first, int count, double *out) {
  (void)plan;
  const lpl1 *self = (const lpl1 *)base;
  const int n = self->groups.n, *class_of = self->groups.class_of;
  for (int j = first; j < first + count; j++, out += n) {
    const group_mass *group = column_groups(self, j);
    for (int i = 0; i < n; i++) {
      out[i] = group[class_of[i]].slope;
    }
  }
}

penalty *lpl1_penalty(host *h, row_groups groups, double eta, double p, double eps) {
  const lpl1 self = {.base = {.shape = CONCAVE,
                              .gradient_work = 1,
                              .aim_column = aim_column,
                              .along = along,
                              .move = move,
                              .linearise = linearise,
                              .gradient = gradient},
                     .groups = groups,
                     .eta = eta,
                     .p = p,
                     .eps = eps,
                     .of_group = ZEROS(h, group_mass, (size_t)groups.m * (groups.classes + 1)),
                     .ones = scratch_filled(h, (size_t)groups.n, 1)};
  return &COPY(h, lpl1, &self, 1)->base;
}
