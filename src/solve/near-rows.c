#include "near-rows.h"

#include <math.h>
#include <string.h>

// Adjacent leaves are taken together, up to this many rows, whose costs then stay in the cache.
enum { LONGEST_RUN = 8 * LEAF };

// What one thread works in.
typedef struct {
  double *weights, *gathered;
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
    near->benches[thread] = (bench){NEW(h, double, (size_t)size *BLOCK), NEW(h, double, size),
                                    NEW(h, int, leaves), NEW(h, bool, leaves)};
  }
  return near;
}

near_strip find_near_rows(const near_rows *near, int first, int thread) {
  const bench *own = near->benches + thread;
  const int n = near->tree.points.count, leaves = divide_up(n, LEAF);
  near_strip strip = {.first = first,
                      .count = min_int(BLOCK, near->columns.count - first),
                      .leaves = own->leaves,
                      .weights = own->weights};
  for (int j = 0; j < BLOCK; j++) {
    strip.least[j] = INFINITY;
  }
  lower_to_least(&near->bounds, &near->columns, first, strip.least);
  mark_near_leaves(&near->bounds, &near->columns, first, strip.least, near->depth, LEAF,
                   memset(own->near, 0, (size_t)leaves));
  for (int leaf = 0; leaf < leaves; leaf++) {
    if (own->near[leaf]) {
      strip.leaves[strip.n / LEAF] = leaf;
      strip.n += min_int(LEAF, n - leaf * LEAF);
    }
  }
  return strip;
}

// Rows that are adjacent both among the near ones, from `at` on, and among all, from `first` on.
typedef struct {
  int at, first, count;
} run;

static run next_run(const near_strip *strip, run last) {
  run next = {last.at + last.count, 0, 0};
  next.first = next.at < strip->n ? strip->leaves[next.at / LEAF] * LEAF : 0;
  while (next.count < LONGEST_RUN && next.at + next.count < strip->n &&
         strip->leaves[(next.at + next.count) / LEAF] * LEAF == next.first + next.count) {
    next.count += min_int(LEAF, strip->n - next.at - next.count);
  }
  return next;
}

static double *run_weights(const near_strip *strip, run r, int j) {
  return strip->weights + (size_t)j * padded(strip->n) + r.at;
}

void weigh_near_rows(const near_rows *near, entropic_plan plan, near_strip *strip) {
  const double *g = plan.g + strip->first;
  for (int j = 0; j < strip->count; j++) {
    strip->sums[j] = (softmax_sums){.peak = (g[j] - strip->least[j]) / plan.entropy};
  }
  double costs[LONGEST_RUN * BLOCK];
  for (run r = {0}; (r = next_run(strip, r)).count > 0;) {
    leaf_costs(&near->bounds, r.first, r.first + r.count, &near->columns, strip->first, costs,
               LONGEST_RUN);
    for (int j = 0; j < strip->count; j++) {
      const softmax_sums part =
          simd->weigh(costs + j * LONGEST_RUN, r.count, plan.f + r.first, g[j], plan.entropy,
                      plan.shift + r.first, strip->sums[j].peak, run_weights(strip, r, j));
      strip->sums[j].sum += part.sum;
      strip->sums[j].cost_sum += part.cost_sum;
    }
  }
}

void add_near_rows(const near_strip *strip, const double *factors, double *sums) {
  for (run r = {0}; (r = next_run(strip, r)).count > 0;) {
    for (int j = 0; j < strip->count; j++) {
      simd->axpy(padded(r.count), factors[j], run_weights(strip, r, j), sums + r.first);
    }
  }
}

const double *gather_near_rows(const near_rows *near, const near_strip *strip, const double *values,
                               int thread) {
  double *gathered = near->benches[thread].gathered;
  for (run r = {0}; (r = next_run(strip, r)).count > 0;) {
    memcpy(gathered + r.at, values + r.first, (size_t)padded(r.count) * sizeof(double));
  }
  return gathered;
}
