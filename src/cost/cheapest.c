#include "cheapest.h"

#include <math.h>

#include "kd-tree.h"

// A tree pays when it serves enough queries, and has this many points in each orthant. A box bounds
// a reduced cost less sharply than a plain distance, so with potentials it needs more.
enum { FEWEST_QUERIES = 256, POINTS_PER_ORTHANT = 128, POINTS_PER_ORTHANT_WITH_POTENTIALS = 1024 };

typedef struct {
  int n;
  cheapest_query query;
  cheapest_lists lists; // Each slice has its own n lists of rows
  double *row_bounds;
} cheapest_job;

static void scan_rows(const cheapest_job *job, int slice, const double *column, int j, int from,
                      int to) {
  const cheapest_query *query = &job->query;
  const double g = query->g[j];
  double *row_bound = job->row_bounds + (size_t)slice * padded(job->n);
  candidate *rows = job->lists.rows.candidates + (size_t)slice * job->n * query->per_row;
  candidate *list = job->lists.columns.candidates + (size_t)j * query->per_column;
  double bound = list[query->per_column - 1].reduced;
  for (int i = from; (i = simd->next_below(column, i, to, query->f, g, bound, row_bound)) < to;
       i++) {
    const double reduced = column[i] - query->f[i] - g;
    if (reduced < bound) {
      bound = candidate_insert(list, query->per_column, (candidate){reduced, column[i], i});
    }
    if (reduced < row_bound[i]) {
      row_bound[i] = candidate_insert(rows + (size_t)i * query->per_row, query->per_row,
                                      (candidate){reduced, column[i], j});
    }
  }
}

static void scan_columns(void *context, const cost_tile *tile) {
  const cheapest_job *job = context;
  for (int j = tile->first; j < tile->first + tile->count; j++) {
    const int start = job->query.spread_ties ? scramble(j, job->n) : 0;
    scan_rows(job, tile->slice, tile_column(tile, job->n, j), j, start, job->n);
    scan_rows(job, tile->slice, tile_column(tile, job->n, j), j, 0, start);
  }
}

static void merge_slices(candidate_lists rows, int n, int slices) {
  for (size_t from = (size_t)n; from < (size_t)slices * n; from++) {
    candidate *list = rows.candidates + from % n * rows.length;
    const candidate *other = rows.candidates + from * rows.length;
    for (int k = 0; k < rows.length && candidate_precedes(other[k], list[rows.length - 1]); k++) {
      candidate_insert(list, rows.length, other[k]);
    }
  }
}

static bool tree_pays(const cost_geometry *geometry, bool has_potentials) {
  if (geometry == NULL || geometry->function == PAIR_PRODUCT ||
      geometry->y.count < FEWEST_QUERIES) {
    return false;
  }
  return geometry->x.count >=
         ldexp(has_potentials ? POINTS_PER_ORTHANT_WITH_POTENTIALS : POINTS_PER_ORTHANT,
               geometry->x.dim);
}

cheapest_lists cost_cheapest(host *h, const cost *c, cheapest_query query) {
  const cost_geometry *geometry = geometry_of(c);
  const bool by_tree = tree_pays(geometry, query.f != NULL);
  const int slices = by_tree ? 1 : cost_threads(c);
  const cheapest_lists lists = {
      candidate_lists_new(h, (size_t)slices * c->n, query.per_row, query.bound),
      candidate_lists_new(h, (size_t)c->m, query.per_column, query.bound)};
  const scratch_block *mark = h->scratch;
  query.f = query.f == NULL ? ZEROS(h, double, c->n) : COPY(h, double, query.f, c->n);
  query.g = query.g == NULL ? ZEROS(h, double, c->m) : query.g;
  if (by_tree) {
    kd_cheapest(h, *geometry, query.f, query.g, query.spread_ties, lists.columns);
    if (query.per_row > 0) {
      const cost_geometry turned = {geometry->y, geometry->x, geometry->function, geometry->factor};
      kd_cheapest(h, turned, query.g, query.f, query.spread_ties, lists.rows);
    }
  } else {
    const double row_bound = query.per_row > 0 ? query.bound : -INFINITY;
    cheapest_job job = {c->n, query, lists,
                        scratch_filled(h, (size_t)slices * padded(c->n), row_bound)};
    cost_scan(h, c, slices, 2, scan_columns, &job);
    merge_slices(lists.rows, c->n, slices);
  }
  scratch_release(h, mark);
  return lists;
}
