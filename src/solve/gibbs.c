#include "gibbs.h"

#include <math.h>
#include <string.h>

#include "near-rows.h"
#include "potentials.h"

// Of an exact pass, beside computing the cost.
static const double WORK_PER_ENTRY = 4;

// Near rows are weighed against a peak that ignores their own weights, which must not underflow.
static const double LIGHTEST_TO_SKIP = 1e-50;

struct gibbs_store {
  int slices;
  size_t stride;
  plan_copy *copy;
  bool has_copy;
  double *row_shift, *row_factor; // Of the last exact pass
  double *slice_sums, *weights;   // One vector for each slice
  double *column_duals, *column_costs;
};

gibbs gibbs_new(host *h, const problem *p, double capacity) {
  const int n = p->cost->n, m = p->cost->m, width = p->cost->tile_width;
  gibbs_store *s = ZEROS(h, gibbs_store, 1);
  s->stride = (size_t)padded(n);
  s->slices = min_int(slices_for(WORK_PER_ENTRY * n * m, n), divide_up(m, width));
  s->copy = copy_new(h, p->cost, s->slices, capacity);
  s->row_shift = scratch_filled(h, s->stride, -INFINITY);
  s->row_factor = ZEROS(h, double, s->stride);
  s->slice_sums = NEW(h, double, s->slices * s->stride);
  s->weights = NEW(h, double, s->slices * s->stride);
  s->column_duals = NEW(h, double, m);
  s->column_costs = NEW(h, double, m);
  return (gibbs){.problem = *p,
                 .f = ZEROS(h, double, s->stride),
                 .g = ZEROS(h, double, m),
                 .x = ZEROS(h, double, s->stride),
                 .row_unit = NEW(h, double, n),
                 .copied_x = NEW(h, double, n),
                 .y = ZEROS(h, double, m),
                 .row_mass = NEW(h, double, n),
                 .column_mass = NEW(h, double, m),
                 .store = s};
}

typedef struct {
  gibbs *k;
  pass_request request;
  const near_rows *near;
  double *rows_taken; // For each tile, if it takes only the near ones
} measure_job;

// Gives column j its best potential, and returns the factor that turns its weights into masses.
static double settle_column(const gibbs *k, int j, softmax_sums found) {
  const gibbs_store *s = k->store;
  const problem *p = &k->problem;
  if (!isfinite(k->g[j])) {
    k->y[j] = k->column_mass[j] = s->column_costs[j] = 0;
    s->column_duals[j] = marginal_at(p->b[j], p->rho[1], p->entropy, INFINITY, 0).dual;
    copy_empty_column(s->copy, j);
    return 0;
  }
  k->y[j] =
      -side_hardness(p, 1) * (found.peak + log(found.sum)) - k->g[j] / (p->rho[1] + p->entropy);
  const marginal_term term = marginal_at(p->b[j], p->rho[1], p->entropy, k->g[j], k->y[j]);
  k->column_mass[j] = term.mass;
  s->column_duals[j] = term.dual - term.mass;
  s->column_costs[j] = term.mass / found.sum * found.cost_sum;
  return term.mass / found.sum;
}

static double *row_sums(const gibbs *k, int slice, int tile) {
  const cost *c = k->problem.cost;
  return own_sums(k->store->slice_sums, c->n, divide_up(c->m, c->tile_width), k->store->slices,
                  slice, tile);
}

static void measure_tile(void *context, const cost_tile *tile) {
  const measure_job *job = context;
  const gibbs *k = job->k;
  const gibbs_store *s = k->store;
  const problem *p = &k->problem;
  const int n = p->cost->n;
  double *sums = row_sums(k, tile->slice, tile->first / p->cost->tile_width);
  double *weights = s->weights + tile->slice * s->stride;
  for (int j = tile->first; j < tile->first + tile->count; j++) {
    const double *costs = tile_column(tile, n, j);
    if (job->request.new_offsets) {
      k->g[j] = p->b[j] > 0 ? side_hardness(p, 1) * simd->column_min(costs, n, k->f) : -INFINITY;
    }
    if (!isfinite(k->g[j])) {
      settle_column(k, j, (softmax_sums){0});
      continue;
    }
    const double guess = job->request.new_offsets ? 0 : -k->y[j];
    const softmax_sums found =
        simd->softmax(costs, n, k->f, k->g[j], p->entropy, s->row_shift, guess, weights);
    simd->axpy(padded(n), settle_column(k, j, found), weights, sums);
    if (!job->request.keep_copy) {
      copy_column(s->copy, tile->slice, j, n, 1 / found.sum, weights, s->row_factor, NULL);
    }
  }
}

static void measure_near_strip(const measure_job *job, near_strip strip, int slice, int thread,
                               double *sums) {
  const gibbs *k = job->k;
  for (int j = 0; job->request.new_offsets && j < strip.count; j++) {
    k->g[strip.first + j] = k->problem.b[strip.first + j] > 0 ? strip.least[j] : -INFINITY;
  }
  weigh_near_rows(job->near, gibbs_plan(k), &strip);
  const double *row_factor =
      job->request.keep_copy ? NULL
                             : gather_near_rows(job->near, &strip, k->store->row_factor, thread);
  double factors[BLOCK];
  for (int j = 0; j < strip.count; j++) {
    factors[j] = settle_column(k, strip.first + j, strip.sums[j]);
    if (row_factor != NULL && factors[j] > 0) {
      copy_column(k->store->copy, slice, strip.first + j, strip.n, 1 / strip.sums[j].sum,
                  strip.weights + (size_t)j * padded(strip.n), row_factor, strip.leaves);
    }
  }
  add_near_rows(&strip, factors, sums);
}

static void measure_near_tile(void *context, int item, int slice, int thread) {
  const measure_job *job = context;
  const cost *c = job->k->problem.cost;
  double *sums = row_sums(job->k, slice, item);
  for (int first = item * c->tile_width; first < min_int(c->m, (item + 1) * c->tile_width);
       first += BLOCK) {
    const near_strip strip = find_near_rows(job->near, first, thread);
    measure_near_strip(job, strip, slice, thread, sums);
    job->rows_taken[item] += (double)strip.n * strip.count;
  }
}

static double lightest_row(const problem *p) {
  double lightest = 1;
  for (int i = 0; i < p->cost->n; i++) {
    lightest = p->a[i] > 0 ? lesser(lightest, p->a[i]) : lightest;
  }
  return lightest;
}

// Beside the entry of least C - potentials, whose row is at least the lightest, those deeper than
// this hold less than the share `skipped` of each row, and of the column.
static void measure_near_tiles(host *h, measure_job job) {
  const scratch_block *mark = h->scratch;
  const gibbs *k = job.k;
  const problem *p = &k->problem;
  const cost *c = p->cost;
  double *potentials = COPY(h, double, k->f, c->n);
  simd->axpy(c->n, p->entropy, k->x, potentials);
  const int tiles = divide_up(c->m, c->tile_width);
  job.near = near_rows_new(h, c, potentials,
                           -p->entropy * (log(job.request.skipped) + log(lightest_row(p))));
  job.rows_taken = ZEROS(h, double, tiles);
  const double work = WORK_PER_ENTRY + c->work, whole = (double)c->n * c->tile_width;
  parallel_items(h, tiles, k->store->slices, whole * work, measure_near_tile, &job);
  host_work_spared((tiles * whole - sum_of(job.rows_taken, tiles)) * work);
  scratch_release(h, mark);
}

void gibbs_measure(host *h, gibbs *k, pass_request request) {
  gibbs_store *s = k->store;
  const problem *p = &k->problem;
  const cost *c = p->cost;
  const bool hard = isinf(p->rho[0]) && isinf(p->rho[1]);
  const bool skips =
      request.skipped > 0 && hard && has_near_leaves(c) && lightest_row(p) > LIGHTEST_TO_SKIP;
  request.keep_copy &= s->has_copy && hard;
  k->unit_total = sum_of(k->row_unit, c->n);
  for (int i = 0; i < c->n; i++) {
    s->row_shift[i] = log(p->a[i]) + k->x[i];
    s->row_factor[i] = k->unit_total / k->row_unit[i];
  }
  if (!request.keep_copy) {
    copy_begin(s->copy, request.negligible);
    memcpy(k->copied_x, k->x, (size_t)c->n * sizeof(double));
    s->has_copy = true;
  }
  measure_job job = {.k = k, .request = request};
  if (skips) {
    measure_near_tiles(h, job);
  } else {
    cost_scan(h, c, s->slices, WORK_PER_ENTRY, measure_tile, &job);
  }
  add_slices(s->slice_sums, s->slices, c->n, k->row_mass);
  // A row is credited with all that it may have lost, so that no step overshoots for want of it.
  simd->axpy(c->n, skips ? request.skipped : 0, p->a, k->row_mass);
  k->column_dual = sum_of(s->column_duals, c->m);
  k->transport_cost = sum_of(s->column_costs, c->m);
  k->thinning = copy_thinning(s->copy);
  k->stranded = false;
  for (int j = 0; j < c->m && isinf(p->rho[1]); j++) {
    k->stranded |= p->b[j] > 0 && !isfinite(k->g[j]);
  }
}

void gibbs_potentials(host *h, const gibbs *k, const cost *c, double *f, double *g) {
  simd->axpy(c->n, k->problem.entropy, k->x, memcpy(f, k->f, (size_t)c->n * sizeof(double)));
  simd->axpy(c->m, k->problem.entropy, k->y, memcpy(g, k->g, (size_t)c->m * sizeof(double)));
  reveal_potentials(h, c, f, g);
}

entropic_plan gibbs_plan(const gibbs *k) {
  return (entropic_plan){k->problem.cost, k->problem.entropy, k->f, k->store->row_shift, k->g};
}

void gibbs_sweep(host *h, const gibbs *k, const double *u, column_weight weight,
                 const void *context, double *sums, double *out) {
  copy_sweep(h, k->store->copy, u, weight, context, sums, out);
}
