#include "gibbs.h"

#include <math.h>
#include <string.h>

#include "potentials.h"

typedef struct {
  float *values;
  int32_t *rows;
  int count;
} stored_column;

// Slices lie a cache line apart, so that threads do not contend for one.
typedef struct {
  size_t used;
  bool overflowed, stranded;
  char spacing[64];
} slice_state;

struct gibbs_store {
  int slices;
  size_t slice_capacity, stride; // In blocks; in doubles
  float *values;
  int32_t *rows;
  stored_column *columns;
  slice_state *states;
  bool complete;
  double blocks, threshold;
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
  s->slices = min_int(slices_for(4.0 * n * m, n), divide_up(m, width));
  const double columns = (double)divide_up(divide_up(m, width), s->slices) * width;
  const double room = lesser(columns, greater(1, capacity / s->slices / (double)s->stride));
  s->slice_capacity = (size_t)(room * (double)s->stride / BLOCK);
  s->values = NEW(h, float, s->slices * s->slice_capacity * BLOCK);
  s->rows = NEW(h, int32_t, s->slices * s->slice_capacity);
  s->columns = NEW(h, stored_column, m);
  s->states = NEW(h, slice_state, s->slices);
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

// A slice clears its own sums, which keeps them in the cache of its core.
static double *slice_sums(const gibbs *k, int slices, int slice, int tile) {
  const cost *c = k->problem.cost;
  double *sums = k->store->slice_sums + slice * k->store->stride;
  const bool first = tile == slice_start(divide_up(c->m, c->tile_width), slices, slice);
  return first ? memset(sums, 0, k->store->stride * sizeof(double)) : sums;
}

static softmax_sums column_weights(const gibbs *k, const cost_tile *tile, int j) {
  const gibbs_store *s = k->store;
  const int n = k->problem.cost->n;
  return simd->softmax(tile_column(tile, n, j), n, k->f, k->g[j], k->problem.entropy, s->row_shift,
                       s->weights + tile->slice * s->stride);
}

// Packs the weights that column_weights() left, at block `place` of the slice's room.
static stored_column pack_column(const gibbs *k, int slice, size_t place, double sum) {
  const gibbs_store *s = k->store;
  place += slice * s->slice_capacity;
  stored_column column = {s->values + place * BLOCK, s->rows + place, 0};
  column.count = simd->blocks_pack(k->problem.cost->n, 1 / sum, s->weights + slice * s->stride,
                                   s->row_factor, s->threshold, column.values, column.rows);
  return column;
}

static void store_column(const gibbs *k, int slice, int j, double sum) {
  const gibbs_store *s = k->store;
  slice_state *state = s->states + slice;
  state->overflowed |= state->used + s->stride / BLOCK > s->slice_capacity;
  if (!state->overflowed) {
    s->columns[j] = pack_column(k, slice, state->used, sum);
    state->used += (size_t)s->columns[j].count;
  }
}

typedef struct {
  gibbs *k;
  pass_request request;
} measure_job;

static void measure_tile(void *context, const cost_tile *tile) {
  const measure_job *job = context;
  const gibbs *k = job->k;
  const gibbs_store *s = k->store;
  const problem *p = &k->problem;
  const int n = p->cost->n;
  const double give = p->entropy / (p->rho[1] + p->entropy);
  double *sums = slice_sums(k, s->slices, tile->slice, tile->first / p->cost->tile_width);
  for (int j = tile->first; j < tile->first + tile->count; j++) {
    if (job->request.new_offsets) {
      k->g[j] = p->b[j] > 0 ? simd->column_min(tile_column(tile, n, j), n, k->f) : -INFINITY;
    }
    k->y[j] = k->column_mass[j] = s->column_duals[j] = s->column_costs[j] = 0;
    if (!isfinite(k->g[j])) {
      s->columns[j].count = 0;
      s->states[tile->slice].stranded |= p->b[j] > 0 && isinf(p->rho[1]);
      s->column_duals[j] = marginal_at(p->b[j], p->rho[1], p->entropy, INFINITY, 0).dual;
      continue;
    }
    const softmax_sums found = column_weights(k, tile, j);
    k->y[j] = -(1 - give) * (found.peak + log(found.sum)) - k->g[j] / (p->rho[1] + p->entropy);
    const marginal_term term = marginal_at(p->b[j], p->rho[1], p->entropy, k->g[j], k->y[j]);
    k->column_mass[j] = term.mass;
    s->column_duals[j] = term.dual - term.mass;
    s->column_costs[j] = term.mass / found.sum * found.cost_sum;
    simd->axpy(padded(n), term.mass / found.sum, s->weights + tile->slice * s->stride, sums);
    if (!job->request.keep_copy) {
      store_column(k, tile->slice, j, found.sum);
    }
  }
}

void gibbs_measure(host *h, gibbs *k, pass_request request) {
  gibbs_store *s = k->store;
  const cost *c = k->problem.cost;
  request.keep_copy &= s->complete && isinf(k->problem.rho[0]) && isinf(k->problem.rho[1]);
  k->unit_total = sum_of(k->row_unit, c->n);
  for (int i = 0; i < c->n; i++) {
    s->row_shift[i] = log(k->problem.a[i]) + k->x[i];
    s->row_factor[i] = k->unit_total / k->row_unit[i];
  }
  if (!request.keep_copy) {
    s->threshold = request.negligible;
    memset(s->states, 0, (size_t)s->slices * sizeof(slice_state));
    memcpy(k->copied_x, k->x, (size_t)c->n * sizeof(double));
  }
  cost_scan(h, c, s->slices, 4, measure_tile, &(measure_job){k, request});
  add_slices(s->slice_sums, s->slices, c->n, k->row_mass);
  k->column_dual = sum_of(s->column_duals, c->m);
  k->transport_cost = sum_of(s->column_costs, c->m);
  k->stranded = false;
  s->complete = true;
  s->blocks = 0;
  for (int slice = 0; slice < s->slices; slice++) {
    k->stranded |= s->states[slice].stranded;
    s->complete &= !s->states[slice].overflowed;
    s->blocks += (double)s->states[slice].used;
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

typedef struct {
  const gibbs *k;
  const double *u;
  column_weight weight;
  const void *context;
  double *sums;
  int slices;
} sweep_job;

static void sweep_column(const sweep_job *job, int j, stored_column column, double *out) {
  const bool squared = job->u == NULL;
  job->sums[j] = squared ? 1 : simd->blocks_dot(column.count, column.values, column.rows, job->u);
  if (column.count > 0) {
    simd->blocks_axpy(column.count, column.values, column.rows,
                      job->weight(job->context, j, job->sums[j]), squared, out);
  }
}

static void sweep_stored(void *context, int item, int slice, int thread) {
  (void)thread;
  const sweep_job *job = context;
  const cost *c = job->k->problem.cost;
  double *out = slice_sums(job->k, job->slices, slice, item);
  for (int j = item * c->tile_width; j < min_int(c->m, (item + 1) * c->tile_width); j++) {
    sweep_column(job, j, job->k->store->columns[j], out);
  }
}

static void sweep_recomputed(void *context, const cost_tile *tile) {
  const sweep_job *job = context;
  const gibbs *k = job->k;
  double *out = slice_sums(k, job->slices, tile->slice, tile->first / k->problem.cost->tile_width);
  for (int j = tile->first; j < tile->first + tile->count; j++) {
    stored_column column = {0};
    if (isfinite(k->g[j])) {
      column = pack_column(k, tile->slice, 0, column_weights(k, tile, j).sum);
    }
    sweep_column(job, j, column, out);
  }
}

void gibbs_sweep(host *h, const gibbs *k, const double *u, column_weight weight,
                 const void *context, double *sums, double *out) {
  const gibbs_store *s = k->store;
  const cost *c = k->problem.cost;
  sweep_job job = {k, u, weight, context, sums, s->slices};
  if (s->complete) {
    const int tiles = divide_up(c->m, c->tile_width);
    const double work = s->blocks * BLOCK + 100.0 * c->m;
    job.slices = min_int(job.slices, slices_for(work, c->n));
    parallel_items(h, tiles, job.slices, work / tiles, sweep_stored, &job);
  } else {
    cost_scan(h, c, job.slices, 4, sweep_recomputed, &job);
  }
  add_slices(s->slice_sums, job.slices, c->n, out);
}
