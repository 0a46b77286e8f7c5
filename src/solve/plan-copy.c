#include "plan-copy.h"

#include <math.h>
#include <string.h>

// Entries of a thinned copy, for each row and column. The fewest are enough to guide a step. More
// than the most would cost more in sweeps than they save in exact passes.
static const double FEWEST_PER_NODE = 128, MOST_PER_NODE = 800;
// A column may take a few times its share of the room that is left, since columns differ.
static const double MOST_SHARES = 3;
// The sieve follows the room from column to column, by at most this factor each time.
static const double FASTEST_CHANGE = 4;
// A column that needs this share of its blocks is kept whole, which is quicker to sweep.
static const double WHOLE_SHARE = 0.6;
// Visiting a column costs about this many operations.
static const double WORK_PER_COLUMN = 100;

typedef struct {
  float *values;
  int32_t *rows;
  int count;
} stored_column;

// Slices lie a cache line apart, so that threads do not contend for one.
typedef struct {
  float *values;
  int32_t *rows;
  size_t used;              // Blocks
  int end;                  // Its last column, plus one
  double certain, coarsest; // Its sieve: now, and at most in this copy
  double needed;            // The share of their blocks that its last few columns needed
  char spacing[64];
} slice_room;

struct plan_copy {
  int n, m, tile_width, slices;
  size_t room; // Blocks for each slice
  bool holds_all;
  double negligible;
  slice_room *rooms;
  stored_column *columns;
  double *slice_sums;
};

plan_copy *copy_new(host *h, const cost *c, int slices, double capacity) {
  const int tiles = divide_up(c->m, c->tile_width), blocks = divide_up(c->n, BLOCK);
  const double whole = (double)divide_up(tiles, slices) * c->tile_width * blocks;
  const double nodes = (double)c->n + c->m, pairs = (double)c->n * c->m;
  capacity = greater(capacity, FEWEST_PER_NODE * nodes);
  const double thinned = lesser(whole, lesser(capacity, MOST_PER_NODE * nodes) / BLOCK / slices);
  plan_copy *copy = NEW(h, plan_copy, 1);
  *copy = (plan_copy){.n = c->n,
                      .m = c->m,
                      .tile_width = c->tile_width,
                      .slices = slices,
                      .room = (size_t)(capacity >= pairs ? whole : thinned),
                      .holds_all = capacity >= pairs,
                      .rooms = ZEROS(h, slice_room, slices),
                      .columns = ZEROS(h, stored_column, c->m),
                      .slice_sums = NEW(h, double, (size_t)slices *padded(c->n))};
  // A column is packed before its size is known, so a whole one must fit past the room.
  const size_t stride = copy->room + blocks;
  float *values = NEW(h, float, slices *stride *BLOCK);
  int32_t *rows = NEW(h, int32_t, slices * stride);
  for (int slice = 0; slice < slices; slice++) {
    copy->rooms[slice].values = values + slice * stride * BLOCK;
    copy->rooms[slice].rows = rows + slice * stride;
    copy->rooms[slice].needed = 1;
    copy->rooms[slice].end = min_int(c->m, slice_start(tiles, slices, slice + 1) * c->tile_width);
  }
  return copy;
}

double copy_thinning(const plan_copy *copy) {
  double thinning = 0;
  for (int slice = 0; slice < copy->slices; slice++) {
    thinning = greater(thinning, copy->rooms[slice].coarsest);
  }
  return thinning;
}

void copy_begin(plan_copy *copy, double negligible) {
  copy->negligible = negligible;
  for (slice_room *own = copy->rooms; own < copy->rooms + copy->slices; own++) {
    own->used = 0;
    own->coarsest = 0;
  }
}

// The count falls no faster than the sieve rises, and often much more slowly, so the sieve answers
// with the square.
static double next_sieve(const plan_copy *copy, double certain, double count, double share) {
  const double change = greater(1 / FASTEST_CHANGE, lesser(count / share, FASTEST_CHANGE));
  certain = greater(certain, copy->negligible) * change * change;
  return certain > copy->negligible ? certain : 0;
}

// A column that drew no lot would hide its mass, so its heaviest block stands for all of it.
static int keep_heaviest(stored_column column, int n, const double *weights,
                         const double *row_factor) {
  int first = 0;
  for (int i = 0; i < n; i++) {
    first = weights[i] > weights[first] ? i : first;
  }
  first -= first % BLOCK;
  const int count = min_int(BLOCK, n - first);
  const int kept =
      simd->blocks_pack(count, 1 / sum_of(weights + first, count), weights + first,
                        row_factor + first, (block_sieve){0}, column.values, column.rows);
  column.rows[0] = first;
  return kept;
}

void copy_column(plan_copy *copy, int slice, int j, int n, double factor, const double *weights,
                 const double *row_factor, const int *leaves) {
  slice_room *own = copy->rooms + slice;
  const double left = (double)(copy->room - own->used), share = left / (own->end - j);
  stored_column column = {own->values + own->used * BLOCK, own->rows + own->used, 0};
  const int blocks = divide_up(copy->n, BLOCK);
  const bool whole = copy->holds_all && n == copy->n && own->needed > WHOLE_SHARE;
  do {
    const block_sieve sieve = {copy->negligible, own->certain, (uint32_t)j * LOT_STEP_ACROSS,
                               whole};
    const int needed =
        simd->blocks_pack(n, factor, weights, row_factor, sieve, column.values, column.rows);
    column.count = whole ? blocks : needed;
    own->needed += ((double)needed / blocks - own->needed) / BLOCK;
    own->coarsest = greater(own->coarsest, sieve.certain);
    own->certain = next_sieve(copy, own->certain, column.count, share);
  } while (column.count > lesser(MOST_SHARES * share, (left + share) / 2));
  if (column.count == 0 && own->coarsest > 0 && left >= 1) {
    column.count = keep_heaviest(column, n, weights, row_factor);
  }
  for (int k = 0; leaves != NULL && k < column.count; k++) {
    column.rows[k] = leaves[column.rows[k] / LEAF] * LEAF + column.rows[k] % LEAF;
  }
  own->used += (size_t)column.count;
  copy->columns[j] = column;
}

void copy_empty_column(plan_copy *copy, int j) {
  copy->columns[j].count = 0;
}

typedef struct {
  const plan_copy *copy;
  const double *u;
  column_weight weight;
  const void *context;
  double *sums;
  int tiles, slices;
} sweep_job;

static bool is_whole_panel(const plan_copy *copy, int first, int end) {
  int j = first;
  while (j < min_int(end, first + PANEL) && copy->columns[j].count == divide_up(copy->n, BLOCK)) {
    j++;
  }
  return j == first + PANEL;
}

static void sweep_panel(const sweep_job *job, int first, double *out) {
  const float *values = job->copy->columns[first].values;
  double factors[PANEL];
  simd->panel_dot(padded(job->copy->n), values, job->u, job->sums + first);
  for (int k = 0; k < PANEL; k++) {
    factors[k] = job->weight(job->context, first + k, job->sums[first + k]);
  }
  simd->panel_axpy(padded(job->copy->n), values, factors, out);
}

static void sweep_column(const sweep_job *job, int j, double *out) {
  const stored_column column = job->copy->columns[j];
  const bool squared = job->u == NULL;
  job->sums[j] = squared ? 1 : simd->blocks_dot(column.count, column.values, column.rows, job->u);
  if (column.count > 0) {
    simd->blocks_axpy(column.count, column.values, column.rows,
                      job->weight(job->context, j, job->sums[j]), squared, out);
  }
}

static void sweep_tile(void *context, int tile, int slice, int thread) {
  (void)thread;
  const sweep_job *job = context;
  const plan_copy *copy = job->copy;
  double *out = own_sums(copy->slice_sums, copy->n, job->tiles, job->slices, slice, tile);
  const int end = min_int(copy->m, (tile + 1) * copy->tile_width);
  for (int j = tile * copy->tile_width; j < end;) {
    const bool panel = job->u != NULL && is_whole_panel(copy, j, end);
    (panel ? sweep_panel : sweep_column)(job, j, out);
    j += panel ? PANEL : 1;
  }
}

void copy_sweep(host *h, const plan_copy *copy, const double *u, column_weight weight,
                const void *context, double *sums, double *out) {
  double work = WORK_PER_COLUMN * copy->m;
  for (int slice = 0; slice < copy->slices; slice++) {
    work += (double)copy->rooms[slice].used * BLOCK;
  }
  sweep_job job = {copy,
                   u,
                   weight,
                   context,
                   sums,
                   divide_up(copy->m, copy->tile_width),
                   min_int(copy->slices, slices_for(work, copy->n))};
  parallel_items(h, job.tiles, job.slices, work / job.tiles, sweep_tile, &job);
  add_slices(copy->slice_sums, job.slices, copy->n, out);
}
