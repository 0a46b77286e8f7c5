#include "gibbs.h"

#include <math.h>
#include <string.h>

#include "near-rows.h"
#include "potentials.h"

// Of an exact pass, beside computing the cost.
static const double WORK_PER_ENTRY = 4;

struct gibbs_store {
  int slices;
  size_t stride;
  plan_copy *copy;
  bool has_copy;
  double *row_shift, *row_factor; // Of the last exact pass
  double *slice_sums, *weights;   // One vector for each slice
  double *column_duals, *column_costs;
};

marginal_term marginal_at(double weight, double rho, double entropy, double offset,
                          double scaling) {
  if (weight == 0) {
    return (marginal_term){0, 0};
  }
  if (isinf(rho)) {
    return (marginal_term){weight, weight * scaling};
  }
  const double exponent = -(offset + entropy * scaling) / rho;
  return (marginal_term){weight * exp(exponent), -weight * (rho / entropy) * expm1(exponent)};
}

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
                 .y = NEW(h, double, m),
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

static void measure_column(const measure_job *job, gibbs_rows rows, const cost_tile *tile, int j) {
  const gibbs *k = job->k;
  const gibbs_store *s = k->store;
  const problem *p = &k->problem;
  const double *costs = tile_column(tile, rows.n, j), hardness = side_hardness(p, 1);
  if (job->request.new_offsets) {
    k->g[j] = p->b[j] > 0 ? hardness * simd->column_min(costs, rows.n, rows.f) : -INFINITY;
  }
  k->y[j] = k->column_mass[j] = s->column_duals[j] = s->column_costs[j] = 0;
  if (!isfinite(k->g[j])) {
    copy_empty_column(s->copy, j);
    s->column_duals[j] = marginal_at(p->b[j], p->rho[1], p->entropy, INFINITY, 0).dual;
    return;
  }
  double *weights = s->weights + tile->slice * s->stride;
  const softmax_sums found =
      simd->softmax(costs, rows.n, rows.f, k->g[j], p->entropy, rows.shift, weights);
  k->y[j] = -hardness * (found.peak + log(found.sum)) - k->g[j] / (p->rho[1] + p->entropy);
  const marginal_term term = marginal_at(p->b[j], p->rho[1], p->entropy, k->g[j], k->y[j]);
  k->column_mass[j] = term.mass;
  s->column_duals[j] = term.dual - term.mass;
  s->column_costs[j] = term.mass / found.sum * found.cost_sum;
  simd->axpy(padded(rows.n), term.mass / found.sum, weights, rows.sums);
  if (!job->request.keep_copy) {
    copy_column(s->copy, tile->slice, j, rows.n, 1 / found.sum, weights, rows.factor, rows.leaves);
  }
}

static gibbs_rows all_rows(const gibbs *k, int slice, int tile) {
  const gibbs_store *s = k->store;
  const cost *c = k->problem.cost;
  double *sums =
      own_sums(s->slice_sums, c->n, divide_up(c->m, c->tile_width), s->slices, slice, tile);
  return (gibbs_rows){c->n, k->f, s->row_shift, s->row_factor, sums, NULL};
}

static void measure_tile(void *context, const cost_tile *tile) {
  const measure_job *job = context;
  const gibbs_rows rows =
      all_rows(job->k, tile->slice, tile->first / job->k->problem.cost->tile_width);
  for (int j = tile->first; j < tile->first + tile->count; j++) {
    measure_column(job, rows, tile, j);
  }
}

static void measure_near_tile(void *context, int item, int slice, int thread) {
  const measure_job *job = context;
  const cost *c = job->k->problem.cost;
  const gibbs_rows all = all_rows(job->k, slice, item);
  const int end = min_int(c->m, (item + 1) * c->tile_width);
  for (int first = item * c->tile_width; first < end; first += BLOCK) {
    cost_tile strip = {NULL, first, min_int(BLOCK, end - first), slice, thread};
    const gibbs_rows some = near_rows_gather(job->near, all, &strip);
    for (int j = first; j < first + strip.count; j++) {
      measure_column(job, some, &strip, j);
    }
    near_rows_add_sums(some, all.sums);
    job->rows_taken[item] += (double)some.n * strip.count;
  }
}

// Beside the entry of least C - potentials, whose row weighs at least `lightest`, those deeper than
// this hold less than the share `skipped` of each row, and of the column.
static void measure_near_tiles(host *h, measure_job job) {
  const scratch_block *mark = h->scratch;
  const gibbs *k = job.k;
  const problem *p = &k->problem;
  const cost *c = p->cost;
  double *potentials = COPY(h, double, k->f, c->n), lightest = 1;
  simd->axpy(c->n, p->entropy, k->x, potentials);
  for (int i = 0; i < c->n; i++) {
    lightest = p->a[i] > 0 ? lesser(lightest, p->a[i]) : lightest;
  }
  const int tiles = divide_up(c->m, c->tile_width);
  job.near =
      near_rows_new(h, c, potentials, -p->entropy * (log(job.request.skipped) + log(lightest)));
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
  const bool skips = request.skipped > 0 && hard && has_near_leaves(c);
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
  k->thinned = copy_is_thinned(s->copy);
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
