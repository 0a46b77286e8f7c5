#include "objective.h"

#include <math.h>
#include <string.h>

#include "line-search.h"

static int side_count(const objective *o, int side) {
  return side == 0 ? o->problem->cost->n : o->problem->cost->m;
}

static plan_summary summary_new(host *h, const cost *c) {
  return (plan_summary){0, {ZEROS(h, double, c->n), ZEROS(h, double, c->m)}};
}

objective objective_new(host *h, const problem *p, penalty *pen, double *plan, double *aim) {
  return (objective){p,
                     pen,
                     plan,
                     aim,
                     {aim, aim, {0}},
                     summary_new(h, p->cost),
                     summary_new(h, p->cost),
                     NEW(h, curve_point, p->cost->m)};
}

typedef struct {
  objective *o;
  double *slice_sums, *ones, *costs;
  double t;
  bool entropy_too;
} column_job;

static void summarise_tile(void *context, const cost_tile *tile) {
  const column_job *job = context;
  const int n = job->o->problem->cost->n;
  for (int j = tile->first; j < tile->first + tile->count; j++) {
    const double *column = job->o->aim + (size_t)j * n;
    job->costs[j] = simd->cost_dot(n, tile_column(tile, n, j), column);
    job->o->to.sums[1][j] = simd->dot(n, job->ones, column);
    simd->axpy(n, 1, column, job->slice_sums + (size_t)tile->slice * padded(n));
  }
}

static void summarise(host *h, objective *o) {
  const scratch_block *mark = h->scratch;
  const cost *c = o->problem->cost;
  const int slices = slices_for((double)c->n * c->m, 16.0 * c->n);
  column_job job = {.o = o,
                    .slice_sums = ZEROS(h, double, (size_t)slices *padded(c->n)),
                    .ones = scratch_filled(h, (size_t)c->n, 1),
                    .costs = NEW(h, double, c->m)};
  cost_scan(h, c, slices, 3, summarise_tile, &job);
  o->to.transport_cost = sum_of(job.costs, c->m);
  memset(o->to.sums[0], 0, (size_t)c->n * sizeof(double));
  for (int slice = 0; slice < slices; slice++) {
    simd->axpy(c->n, 1, job.slice_sums + (size_t)slice * padded(c->n), o->to.sums[0]);
  }
  scratch_release(h, mark);
}

void objective_aim_dense(host *h, objective *o) {
  o->segment.sparse_to = (sparse_plan){0};
  summarise(h, o);
  o->penalty->aim(h, o->penalty, &o->segment);
}

void sparse_plan_write(const problem *p, sparse_plan entries, double *matrix) {
  const size_t n = (size_t)p->cost->n;
  for (int j = 0; j < p->cost->m; j++) {
    simd->axpy((int)n, entries.product * p->b[j], p->a,
               memset(matrix + j * n, 0, n * sizeof(double)));
  }
  for (size_t k = 0; k < entries.count; k++) {
    matrix[entries.arcs[k].source + entries.arcs[k].target * n] += entries.mass[k];
  }
}

void objective_aim_sparse(host *h, objective *o, sparse_plan entries) {
  sparse_plan_write(o->problem, entries, o->aim);
  o->segment.sparse_to = entries;
  summarise(h, o);
  o->penalty->aim(h, o->penalty, &o->segment);
}

static void add_curve(curve_point *sum, double factor, curve_point term) {
  sum->value += factor * term.value;
  sum->slope += factor * term.slope;
  sum->curvature += factor * term.curvature;
}

static void column_entropy(void *context, int j, int thread) {
  (void)thread;
  const column_job *job = context;
  const objective *o = job->o;
  const int n = o->problem->cost->n;
  o->column_curves[j] =
      simd->mixed_entropy(n, o->segment.from + (size_t)j * n, o->aim + (size_t)j * n, job->t);
}

// Adds a side's part of KL(P | a b') and, where it is relaxed, its own divergence.
static void add_marginal_terms(const objective *o, int side, double t, curve_point *sum) {
  const problem *p = o->problem;
  const int count = side_count(o, side);
  const double *weights = side == 0 ? p->a : p->b;
  const double *from = o->from.sums[side], *to = o->to.sums[side];
  curve_point against_weights = {0, 0, 0};
  double total = 0;
  for (int k = 0; k < count; k++) {
    const double mass = (1 - t) * from[k] + t * to[k];
    const double logarithm = weights[k] > 0 ? log(weights[k]) : 0;
    add_curve(&against_weights, -logarithm, (curve_point){mass, to[k] - from[k], 0});
    total += mass;
  }
  add_curve(sum, p->entropy, against_weights);
  sum->value -= p->entropy * total / 2;
  if (isfinite(p->rho[side])) {
    add_curve(sum, p->rho[side], against_weights);
    add_curve(sum, p->rho[side], simd->mixed_entropy(count, from, to, t));
    sum->value += p->rho[side] * (sum_of(weights, count) - total);
  }
}

curve_point objective_along(host *h, void *context, double t) {
  objective *o = context;
  const problem *p = o->problem;
  const int n = p->cost->n, m = p->cost->m;
  curve_point sum = o->penalty->along(h, o->penalty, &o->segment, t);
  sum.value += (1 - t) * o->from.transport_cost + t * o->to.transport_cost;
  sum.slope += o->to.transport_cost - o->from.transport_cost;
  if (p->entropy > 0) {
    parallel_each(h, m, 4.0 * n, column_entropy, &(column_job){.o = o, .t = t});
    add_curve(&sum, p->entropy, sum_curves(o->column_curves, m, 1));
    add_marginal_terms(o, 0, t, &sum);
    add_marginal_terms(o, 1, t, &sum);
    sum.value += p->entropy * sum_of(p->a, n) * sum_of(p->b, m);
  }
  return sum;
}

static void move_column(void *context, int j, int thread) {
  (void)thread;
  const column_job *job = context;
  const int n = job->o->problem->cost->n;
  const double *aim = job->o->aim + (size_t)j * n;
  double *plan = job->o->plan + (size_t)j * n;
  if (job->t == 1) {
    memcpy(plan, aim, (size_t)n * sizeof(double));
  } else {
    simd->blend(n, job->t, aim, plan);
  }
}

void objective_move(host *h, objective *o, double t) {
  parallel_each(h, side_count(o, 1), 2.0 * side_count(o, 0), move_column,
                &(column_job){.o = o, .t = t});
  o->from.transport_cost = (1 - t) * o->from.transport_cost + t * o->to.transport_cost;
  for (int side = 0; side < 2; side++) {
    simd->blend(side_count(o, side), t, o->to.sums[side], o->from.sums[side]);
  }
  o->penalty->move(h, o->penalty, t);
}

static void linearise_tile(void *context, const cost_tile *tile) {
  const column_job *job = context;
  const objective *o = job->o;
  const problem *p = o->problem;
  const int n = p->cost->n;
  o->penalty->gradient(o->penalty, o->plan, tile->first, tile->count,
                       o->aim + (size_t)tile->first * n);
  for (int j = tile->first; j < tile->first + tile->count; j++) {
    double *column = o->aim + (size_t)j * n;
    simd->axpy(n, 1, tile_column(tile, n, j), column);
    for (int i = 0; job->entropy_too && p->b[j] > 0 && i < n; i++) {
      const double ratio = p->a[i] > 0 ? o->plan[i + (size_t)j * n] / p->a[i] / p->b[j] : 1;
      column[i] += p->entropy * log(greater(ratio, 1e-20));
    }
  }
}

double objective_linearise(host *h, objective *o, bool entropy_too) {
  const double intercept = o->penalty->linearise(h, o->penalty, o->plan);
  const cost *c = o->problem->cost;
  cost_scan(h, c, threads_get(), 2 + o->penalty->gradient_work, linearise_tile,
            &(column_job){.o = o, .entropy_too = entropy_too});
  return intercept;
}
