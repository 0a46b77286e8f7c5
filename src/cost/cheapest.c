#include "cheapest.h"

#include <math.h>

#include "kd-cheapest.h"
#include "minima.h"

// A tree pays when it serves enough queries, and has this many points in each orthant.
enum { FEWEST_QUERIES = 256, POINTS_PER_ORTHANT = 128 };

typedef struct {
  int n;
  cheapest_query query;
  candidate_lists columns, *rows; // Each slice has its own lists of rows
  double *row_bounds;
} cheapest_job;

// A search starts at any row, and so may read a vector past the end of its slice's bounds.
static size_t bounds_stride(int n) {
  return (size_t)padded(n) + BLOCK;
}

static void scan_rows(const cheapest_job *job, int slice, const double *column, int j, int from,
                      int to) {
  const cheapest_query *query = &job->query;
  double *row_bound = job->row_bounds + (size_t)slice * bounds_stride(job->n);
  candidate *rows = job->rows[slice].candidates;
  candidate *list = job->columns.candidates + (size_t)j * query->per_column;
  column_search down = {column,      query->f,
                        row_bound,   discounts_from(query->discounts, j, 0),
                        query->g[j], list[query->per_column - 1].reduced};
  for (int i = from; (i = simd->next_below(&down, i, to)) < to; i++) {
    const double key = search_key(&down, i);
    if (key < down.bound) {
      down.bound = candidate_insert(list, query->per_column, (candidate){key, column[i], i});
    }
    if (key < row_bound[i]) {
      row_bound[i] = candidate_insert(rows + (size_t)i * query->per_row, query->per_row,
                                      (candidate){key, column[i], j});
    }
  }
}

static void scan_columns(void *context, const cost_tile *tile) {
  const cheapest_job *job = context;
  for (int j = tile->first; j < tile->first + tile->count; j++) {
    const int start = job->query.discounts != NULL ? scramble(j, job->n) : 0;
    scan_rows(job, tile->slice, tile_column(tile, job->n, j), j, start, job->n);
    scan_rows(job, tile->slice, tile_column(tile, job->n, j), j, 0, start);
  }
}

static void merge_lists(candidate_lists into, candidate_lists from, int count) {
  for (size_t k = 0; k < (size_t)count * into.length; k++) {
    candidate_offer(into.candidates + k / into.length * into.length, into.length,
                    from.candidates[k]);
  }
}

static void scan_all(host *h, const cost *c, cheapest_query query, cheapest_lists lists) {
  const int slices = cost_threads(c);
  const size_t stride = bounds_stride(c->n);
  query.f = query.f == NULL ? ZEROS(h, double, c->n) : COPY(h, double, query.f, c->n);
  query.g = query.g == NULL ? ZEROS(h, double, c->m) : query.g;
  cheapest_job job = {c->n, query, lists.columns, NEW(h, candidate_lists, slices),
                      scratch_filled(h, slices * stride, -INFINITY)};
  for (int slice = 0; slice < slices; slice++) {
    job.rows[slice] =
        slice == 0 ? lists.rows
                   : candidate_lists_new(h, (size_t)c->n, query.per_row, query.bound, query.scales);
    for (size_t i = 0; query.per_row > 0 && i < (size_t)c->n; i++) {
      job.row_bounds[slice * stride + i] = lists.rows.candidates[i * query.per_row].reduced;
    }
  }
  cost_scan(h, c, slices, 2, scan_columns, &job);
  for (int slice = 1; slice < slices; slice++) {
    merge_lists(lists.rows, job.rows[slice], c->n);
  }
}

const kd_tree *cheapest_trees(host *h, const cost *c) {
  const cost_geometry *points = geometry_of(c);
  if (points == NULL || points->function == PAIR_PRODUCT || c->m < FEWEST_QUERIES ||
      c->n < ldexp(POINTS_PER_ORTHANT, points->x.dim)) {
    return NULL;
  }
  const kd_tree trees[] = {kd_tree_new(h, &points->x), kd_tree_new(h, &points->y)};
  return COPY(h, kd_tree, trees, 2);
}

// Fills the lists of the columns if `side` is 1, and of the rows if it is 0.
static void search_tree(host *h, const cost *c, cheapest_query query, int side,
                        candidate_lists lists) {
  const cost_geometry *points = geometry_of(c);
  const double *potentials[] = {query.f, query.g};
  const kd_bounds bounds = kd_bounds_new(h, query.trees + !side, points->function, points->factor,
                                         potentials[!side], query.trees[side].points.count);
  kd_cheapest(h, &bounds, query.trees + side, potentials[side], query.discounts, lists);
}

cheapest_lists cost_cheapest(host *h, const cost *c, cheapest_query query) {
  const cheapest_lists lists = {
      candidate_lists_new(h, (size_t)c->n, query.per_row, query.bound, query.scales),
      candidate_lists_new(h, (size_t)c->m, query.per_column, query.bound,
                          query.scales == NULL ? NULL : query.scales + c->n)};
  const scratch_block *mark = h->scratch;
  if (query.f == NULL) {
    query.trees = cheapest_trees(h, c);
  }
  if (query.trees != NULL) {
    search_tree(h, c, query, 1, lists.columns);
    if (query.per_row > 0) {
      search_tree(h, c, query, 0, lists.rows);
    }
  } else {
    scan_all(h, c, query, lists);
  }
  scratch_release(h, mark);
  return lists;
}

// Turns the lists of one entry into the minima.
static void tree_minima(host *h, const cost *c, cheapest_query query, int side, double *minima) {
  const scratch_block *mark = h->scratch;
  const int count = query.trees[side].points.count;
  const candidate_lists lists = candidate_lists_new(h, (size_t)count, 1, INFINITY, NULL);
  search_tree(h, c, query, side, lists);
  for (int k = 0; k < count; k++) {
    minima[k] = lists.candidates[k].reduced;
  }
  scratch_release(h, mark);
}

bool cheapest_of_rows(host *h, const cost *c, const kd_tree *trees, const double *g, double *f) {
  if (trees == NULL) {
    const cost_range range = cost_row_minima(h, c, g, f);
    return !range.missing && range.min > -INFINITY;
  }
  tree_minima(h, c, (cheapest_query){.g = g, .trees = trees}, 0, f);
  return true;
}

void cheapest_of_columns(host *h, const cost *c, const kd_tree *trees, const double *f, double *g) {
  if (trees == NULL) {
    cost_column_minima(h, c, f, g);
  } else {
    tree_minima(h, c, (cheapest_query){.f = f, .trees = trees}, 1, g);
  }
}
