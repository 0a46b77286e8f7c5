// The sum of the groups' Euclidean norms. Three products give a norm anywhere on a segment.
#include <math.h>

#include "groups.h"

// Below this squared norm, a group has no direction, and its gradient is taken as zero.
static const double EMPTY_GROUP = 1e-290;

typedef struct {
  double from_from, from_to, to_to;
} products;

typedef struct {
  penalty base;
  row_groups groups;
  // A column's entries follow one for class 0, which stays empty.
  products *of_group;
  double t;
} group_lasso;

static products *column_products(const group_lasso *self, int j) {
  return self->of_group + (size_t)j * (self->groups.classes + 1);
}

static void aim_column(const penalty *base, const segment *s, int j, int thread) {
  const group_lasso *self = (const group_lasso *)base;
  const row_groups *g = &self->groups;
  const double *to = grouped_column(g, s->to, j, thread, 0);
  const double *from = s->from == s->to ? to : grouped_column(g, s->from, j, thread, 1);
  products *group = column_products(self, j) + 1;
  for (int c = 0; c < g->classes; c++) {
    const int first = g->start[c], count = g->start[c + 1] - first;
    group[c].from_to = simd->dot(count, from + first, to + first);
    group[c].to_to = simd->dot(count, to + first, to + first);
  }
}

static double squared_norm(products p, double t) {
  return (1 - t) * ((1 - t) * p.from_from + 2 * t * p.from_to) + t * t * p.to_to;
}

static void column_along(void *context, int j, int thread) {
  (void)thread;
  const group_lasso *self = context;
  const double t = self->t;
  curve_point sum = {0, 0, 0};
  for (int c = 1; c <= self->groups.classes; c++) {
    const products p = column_products(self, j)[c];
    const double norm = sqrt(squared_norm(p, t));
    const double squared_change = greater(0, p.from_from - 2 * p.from_to + p.to_to);
    if (norm > 0) {
      const double slope = ((1 - t) * (p.from_to - p.from_from) + t * (p.to_to - p.from_to)) / norm;
      sum.value += norm;
      sum.slope += slope;
      sum.curvature += greater(0, squared_change - slope * slope) / norm;
    } else {
      sum.slope += (t < 1 ? 1 : -1) * sqrt(squared_change);
    }
  }
  self->groups.column_curves[j] = sum;
}

static curve_point along(host *h, penalty *base, const segment *s, double t) {
  (void)s;
  group_lasso *self = (group_lasso *)base;
  self->t = t;
  parallel_each(h, self->groups.m, 30.0 * self->groups.classes, column_along, self);
  return sum_curves(self->groups.column_curves, self->groups.m, self->base.slope);
}

static void move(host *h, penalty *base, double t) {
  (void)h;
  const group_lasso *self = (group_lasso *)base;
  for (products *p = self->of_group; p < column_products(self, self->groups.m); p++) {
    p->from_from = squared_norm(*p, t);
  }
}

// The products with the old aim are spent, so one of them can hold the gradient's factor.
static double linearise(host *h, penalty *base, const double *plan) {
  (void)h, (void)plan;
  const group_lasso *self = (group_lasso *)base;
  for (products *p = self->of_group; p < column_products(self, self->groups.m); p++) {
    p->from_to = p->from_from > EMPTY_GROUP ? self->base.slope / sqrt(p->from_from) : 0;
  }
  return 0;
}

static void gradient(const penalty *base, const double *plan, int first, int count, double *out) {
  const group_lasso *self = (const group_lasso *)base;
  const row_groups *g = &self->groups;
  const int n = g->n;
  for (int j = first; j < first + count; j++, out += n) {
    const products *group = column_products(self, j);
    const double *column = plan + (size_t)j * n;
    int i = 0;
    for (int c = 0; g->in_order && c < g->classes; i = g->start[++c]) {
      simd->rescale(g->start[c + 1] - i, column + i, 0, group[c + 1].from_to, 0, out + i);
    }
    for (; i < n; i++) {
      out[i] = column[i] * group[g->class_of[i]].from_to;
    }
  }
}

static double shrink(const penalty *base, double length, double *column, double *slopes,
                     int thread) {
  const row_groups *g = &((const group_lasso *)base)->groups;
  const double *grouped = grouped_column(g, column, 0, thread, 0), reach = length * base->slope;
  // The share that each class loses; class 0 loses none.
  double *lost = g->buffers + (size_t)(2 * thread + 1) * (g->n + 1), sum = 0;
  lost[0] = 0;
  for (int c = 0; c < g->classes; c++) {
    const double *group = grouped + g->start[c];
    lost[c + 1] =
        reach / greater(reach, sqrt(simd->dot(g->start[c + 1] - g->start[c], group, group)));
  }
  for (int i = 0; slopes != NULL && i < g->n; i++) {
    slopes[i] = column[i] * lost[g->class_of[i]] / length;
  }
  for (int i = 0; i < g->n; i++) {
    column[i] *= 1 - lost[g->class_of[i]];
    sum += column[i];
  }
  return sum;
}

penalty *group_lasso_penalty(host *h, row_groups groups, double eta) {
  const group_lasso self = {.base = {.shape = CONVEX,
                                     .gradient_work = 2,
                                     .aim_column = aim_column,
                                     .along = along,
                                     .move = move,
                                     .linearise = linearise,
                                     .gradient = gradient,
                                     .shrink = shrink,
                                     .slope = eta},
                            .groups = groups,
                            .of_group =
                                ZEROS(h, products, (size_t)groups.m * (groups.classes + 1))};
  return &COPY(h, group_lasso, &self, 1)->base;
}
