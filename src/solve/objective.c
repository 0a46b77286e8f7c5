#include "objective.h"

#include <math.h>
#include <string.h>

#include "line-search.h"

// The classical algorithm needs a finite slope of the entropy where the plan is empty.
static const double LEAST_DENSITY = 1e-20;

static plan_summary summary_new(host *h, const cost *c) {
  return (plan_summary){0, {ZEROS(h, double, c->n), ZEROS(h, double, c->m)}};
}

objective objective_new(host *h, const problem *p, penalty *pen, double *plan, double *aim) {
  return (objective){.problem = p,
                     .penalty = pen,
                     .plan = plan,
                     .aim = aim,
                     .from = summary_new(h, p->cost),
                     .to = summary_new(h, p->cost),
                     .column_curves = NEW(h, curve_point, p->cost->m)};
}

typedef struct {
  objective *o;
  double *slice_sums, *ones, *costs;
  double t, *linearised;
  bool entropy_too;
} column_job;

static void column_entropy(void *context, int j, int thread) {
  (void)thread;
  const column_job *job = context;
  const objective *o = job->o;
  const size_t n = (size_t)o->problem->cost->n;
  o->column_curves[j] =
      simd->mixed_entropy((int)n, o->segment.from + j * n, o->segment.to + j * n, job->t);
}

// These plans outgrow the cache, so all that can be learned from a column is learned in one visit.
static void summarise_tile(void *context, const cost_tile *tile) {
  const column_job *job = context;
  const objective *o = job->o;
  const int n = o->problem->cost->n;
  for (int j = tile->first; j < tile->first + tile->count; j++) {
    const double *column = o->segment.to + (size_t)j * n;
    job->costs[j] = simd->cost_dot(n, tile_column(tile, n, j), column);
    o->to.sums[1][j] = simd->dot(n, job->ones, column);
    simd->axpy(n, 1, column, job->slice_sums + (size_t)tile->slice * padded(n));
    if (o->penalty->aim_column != NULL) {
      o->penalty->aim_column(o->penalty, &o->segment, j, tile->thread);
    }
    if (!isnan(job->t)) {
      column_entropy(context, j, tile->thread);
    }
    if (!o->has_plan && o->segment.to != o->plan) {
      memcpy(o->plan + (size_t)j * n, column, (size_t)n * sizeof(double));
    }
  }
}

static void aim_at(host *h, objective *o, const double *matrix, sparse_plan entries) {
  const scratch_block *mark = h->scratch;
  const cost *c = o->problem->cost;
  const int slices = slices_for((double)c->n * c->m, c->n);
  const bool full_step = !o->has_plan || o->penalty->shape == CONCAVE;
  o->segment = (segment){o->has_plan ? o->plan : matrix, matrix, entries};
  o->curves_at = full_step && o->problem->entropy > 0 ? 1 : NAN;
  column_job job = {.o = o,
                    .slice_sums = ZEROS(h, double, (size_t)slices *padded(c->n)),
                    .ones = scratch_filled(h, (size_t)c->n, 1),
                    .costs = NEW(h, double, c->m),
                    .t = o->curves_at};
  cost_scan(h, c, slices, 6, summarise_tile, &job);
  o->to.transport_cost = sum_of(job.costs, c->m);
  add_slices(job.slice_sums, slices, c->n, o->to.sums[0]);
  scratch_release(h, mark);
  if (o->penalty->aim != NULL) {
    o->penalty->aim(h, o->penalty, &o->segment);
  }
}

void objective_aim_dense(host *h, objective *o, const double *matrix) {
  aim_at(h, o, matrix, (sparse_plan){0});
}

typedef struct {
  const problem *problem;
  double factor, *matrix;
} product_job;

static void write_product(void *context, int j, int thread) {
  (void)thread;
  const product_job *job = context;
  const problem *p = job->problem;
  simd->rescale(p->cost->n, p->a, 0, job->factor * p->b[j], 0,
                job->matrix + (size_t)j * p->cost->n);
}

static void add_entries(sparse_plan entries, size_t n, double factor, double *matrix) {
  for (size_t k = 0; k < entries.count; k++) {
    matrix[entries.arcs[k].source + entries.arcs[k].target * n] += factor * entries.mass[k];
  }
}

void sparse_plan_write(host *h, const problem *p, sparse_plan entries, double *matrix) {
  const size_t n = (size_t)p->cost->n;
  parallel_each(h, p->cost->m, (double)n, write_product,
                &(product_job){p, entries.product, matrix});
  add_entries(entries, n, 1, matrix);
}

// Their owner may rearrange the entries before the plan moves, so they are copied.
static void summarise_entries(host *h, objective *o, sparse_plan entries) {
  const cost *c = o->problem->cost;
  if (o->entry_mass == NULL) {
    const size_t most = (size_t)c->n * c->m / DENSE_ADVANTAGE + 1;
    o->entries = (arc_list){NEW(h, arc, most), 0, most};
    o->entry_mass = NEW(h, double, most);
  }
  o->entries.count = entries.count;
  memcpy(o->entries.arcs, entries.arcs, entries.count * sizeof(arc));
  memcpy(o->entry_mass, entries.mass, entries.count * sizeof(double));
  const arc_list list = o->entries;
  cost_of_arcs(h, c, list);
  memset(o->to.sums[0], 0, (size_t)c->n * sizeof(double));
  memset(o->to.sums[1], 0, (size_t)c->m * sizeof(double));
  long double total = 0;
  for (size_t k = 0; k < list.count; k++) {
    total += entries.mass[k] * list.arcs[k].cost;
    o->to.sums[0][list.arcs[k].source] += entries.mass[k];
    o->to.sums[1][list.arcs[k].target] += entries.mass[k];
  }
  o->to.transport_cost = (double)total;
}

void objective_aim_sparse(host *h, objective *o, sparse_plan entries) {
  const problem *p = o->problem;
  // Then nothing reads the matrix.
  if (o->penalty->couple != NULL && p->entropy == 0 && o->has_plan && entries.product == 0 &&
      has_few_entries(entries, p->cost->n, p->cost->m)) {
    o->segment = (segment){o->plan, NULL, entries};
    summarise_entries(h, o, entries);
    o->penalty->aim(h, o->penalty, &o->segment);
    return;
  }
  sparse_plan_write(h, o->problem, entries, o->aim);
  aim_at(h, o, o->aim, entries);
}

static void add_curve(curve_point *sum, double factor, curve_point term) {
  sum->value += factor * term.value;
  sum->slope += factor * term.slope;
  sum->curvature += factor * term.curvature;
}

// Adds a side's part of KL(P | a b') and, where it is relaxed, its own divergence.
static void add_marginal_terms(const objective *o, int side, double t, curve_point *sum) {
  const problem *p = o->problem;
  const int count = side_count(o->problem, side);
  const double *weights = side_weights(p, side);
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
    if (t != o->curves_at) {
      parallel_each(h, m, 4.0 * n, column_entropy, &(column_job){.o = o, .t = t});
      o->curves_at = t;
    }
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
  const double *aim = job->o->segment.to;
  double *plan = job->o->plan + (size_t)j * n;
  if (aim == NULL) {
    simd->rescale(n, plan, 0, 1 - job->t, 0, plan);
  } else if (job->t == 1) {
    simd->rescale(n, aim + (size_t)j * n, 0, 1, 0, plan);
  } else {
    simd->blend(n, job->t, aim + (size_t)j * n, plan);
  }
}

void objective_move(host *h, objective *o, double t) {
  if (o->has_plan) {
    parallel_each(h, side_count(o->problem, 1), 2.0 * side_count(o->problem, 0), move_column,
                  &(column_job){.o = o, .t = t});
  }
  if (o->segment.to == NULL) {
    add_entries((sparse_plan){o->entries.arcs, o->entry_mass, o->entries.count, 0},
                (size_t)o->problem->cost->n, t, o->plan);
  }
  o->from.transport_cost = (1 - t) * o->from.transport_cost + t * o->to.transport_cost;
  for (int side = 0; side < 2; side++) {
    simd->blend(side_count(o->problem, side), t, o->to.sums[side], o->from.sums[side]);
  }
  o->penalty->move(h, o->penalty, t);
  o->has_plan = true;
}

static void linearise_tile(void *context, const cost_tile *tile) {
  const column_job *job = context;
  const objective *o = job->o;
  const problem *p = o->problem;
  const int n = p->cost->n;
  o->penalty->gradient(o->penalty, o->plan, tile->first, tile->count,
                       job->linearised + (size_t)tile->first * n);
  for (int j = tile->first; j < tile->first + tile->count; j++) {
    double *column = job->linearised + (size_t)j * n;
    simd->axpy(n, 1, tile_column(tile, n, j), column);
    for (int i = 0; job->entropy_too && p->b[j] > 0 && i < n; i++) {
      const double ratio = p->a[i] > 0 ? o->plan[i + (size_t)j * n] / p->a[i] / p->b[j] : 1;
      column[i] += p->entropy * log(greater(ratio, LEAST_DENSITY));
    }
  }
}

static double linearise_into(host *h, objective *o, bool entropy_too, double *linearised) {
  const double intercept = o->penalty->linearise(h, o->penalty, o->plan);
  const cost *c = o->problem->cost;
  cost_scan(h, c, threads_get(), 2 + o->penalty->gradient_work, linearise_tile,
            &(column_job){.o = o, .linearised = linearised, .entropy_too = entropy_too});
  return intercept;
}

double objective_linearise(host *h, objective *o, bool entropy_too) {
  return linearise_into(h, o, entropy_too, o->aim);
}

double objective_linearise_at(host *h, objective *o, double t, double *linearised) {
  o->penalty->move(h, o->penalty, t);
  const double intercept = linearise_into(h, o, false, linearised);
  o->penalty->move(h, o->penalty, t / (t - 1));
  return intercept;
}

static void average_column(void *context, int j, int thread) {
  (void)thread;
  const column_job *job = context;
  const size_t n = (size_t)job->o->problem->cost->n;
  double *newest = job->o->aim + j * n, *mean = job->o->mean_cost + j * n;
  if (job->t < 1) {
    simd->blend((int)n, 1 - job->t, mean, newest);
  }
  memcpy(mean, newest, n * sizeof(double));
}

double objective_average(host *h, objective *o, double intercept, double share) {
  const cost *c = o->problem->cost;
  if (o->mean_cost == NULL) {
    o->mean_cost = NEW(h, double, (size_t)c->n * c->m);
    share = 1;
  }
  parallel_each(h, c->m, 3.0 * c->n, average_column, &(column_job){.o = o, .t = share});
  o->mean_intercept += share * (intercept - o->mean_intercept);
  return o->mean_intercept;
}
