#include "near-rows.h"

#include <string.h>

// What one thread gathers.
typedef struct {
  double *f, *shift, *factor, *sums, *costs;
  int *leaves;
  bool *near;
} bench;

struct near_rows {
  kd_tree tree;
  kd_bounds bounds;
  packed_points columns;
  double depth;
  bench *benches;
};

near_rows *near_rows_new(host *h, const cost *c, const double *potentials, double depth) {
  const cost_geometry *points = geometry_of(c);
  near_rows *near = NEW(h, near_rows, 1);
  near->tree = rows_as_tree(h, c);
  near->bounds = kd_bounds_new(h, &near->tree, points->function, points->factor, potentials, c->m);
  near->columns = points_subset(h, &points->y, spaced_indices(h, c->m, c->m), c->m);
  near->depth = depth;
  near->benches = NEW(h, bench, threads_get());
  const int size = padded(c->n), leaves = divide_up(c->n, LEAF);
  for (int thread = 0; thread < threads_get(); thread++) {
    near->benches[thread] = (bench){NEW(h, double, size),
                                    NEW(h, double, size),
                                    NEW(h, double, size),
                                    NEW(h, double, size),
                                    NEW(h, double, (size_t)size *BLOCK),
                                    NEW(h, int, leaves),
                                    NEW(h, bool, leaves)};
  }
  return near;
}

gibbs_rows near_rows_gather(const near_rows *near, gibbs_rows all, cost_tile *tile) {
  const bench *own = near->benches + tile->thread;
  const int leaves = divide_up(all.n, LEAF);
  double least[BLOCK];
  mark_near_leaves(&near->bounds, &near->columns, tile->first, near->depth, least,
                   memset(own->near, 0, (size_t)leaves));
  int n = 0;
  for (int leaf = 0; leaf < leaves; leaf++) {
    if (own->near[leaf]) {
      own->leaves[n / LEAF] = leaf;
      n += min_int(LEAF, all.n - leaf * LEAF);
    }
  }
  // Runs of adjacent leaves are taken at once.
  for (int at = 0, count = 0; at < n; at += count) {
    const int first = own->leaves[at / LEAF] * LEAF;
    for (count = LEAF;
         at + count < n && own->leaves[(at + count) / LEAF] * LEAF == first + count;) {
      count += LEAF;
    }
    count = min_int(count, n - at);
    const size_t bytes = (size_t)padded(count) * sizeof(double);
    memcpy(own->f + at, all.f + first, bytes);
    memcpy(own->shift + at, all.shift + first, bytes);
    memcpy(own->factor + at, all.factor + first, bytes);
    leaf_costs(&near->bounds, first, first + count, &near->columns, tile->first, own->costs + at,
               n);
  }
  tile->values = own->costs;
  memset(own->sums, 0, (size_t)padded(n) * sizeof(double));
  return (gibbs_rows){n, own->f, own->shift, own->factor, own->sums, own->leaves};
}

void near_rows_add_sums(gibbs_rows some, double *sums) {
  for (int at = 0; at < some.n; at += LEAF) {
    simd->axpy(min_int(LEAF, some.n - at), 1, some.sums + at,
               sums + (size_t)some.leaves[at / LEAF] * LEAF);
  }
}
