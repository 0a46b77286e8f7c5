#include "kd-near.h"

#include <math.h>
#include <string.h>

// With fewer rows a tree has too few levels to prune.
enum { FEWEST_ROWS = 1024 };

bool has_near_leaves(const cost *c) {
  const cost_geometry *points = geometry_of(c);
  return points != NULL && points->function != PAIR_PRODUCT && c->n >= FEWEST_ROWS &&
         points->x.dim <= MOST_NEAR_DIMENSIONS;
}

kd_tree rows_as_tree(host *h, const cost *c) {
  const packed_points *rows = &geometry_of(c)->x;
  const int *order = spaced_indices(h, c->n, c->n);
  return (kd_tree){rows->in_place.count == 0 ? *rows : points_subset(h, rows, order, c->n), order};
}

typedef struct {
  const kd_bounds *bounds;
  const packed_points *points;
  int first;
  box_queries queries;
} strip_search;

static void lower_least(void *context, int first, int end, unsigned served) {
  strip_search *s = context;
  double costs[LEAF * BLOCK];
  leaf_costs(s->bounds, first, end, s->points, s->first, costs, LEAF);
  for (; served != 0; served &= served - 1) {
    const int j = __builtin_ctz(served);
    const double least = simd->column_min(costs + j * LEAF, end - first, s->bounds->f + first);
    s->queries.bound[j] = lesser(least, s->queries.bound[j]);
  }
}

static void mark_leaf(void *near, int first, int end, unsigned served) {
  (void)served;
  for (int leaf = first / LEAF; leaf * LEAF < end; leaf++) {
    ((bool *)near)[leaf] = true;
  }
}

static strip_search search_within(const kd_bounds *bounds, const packed_points *queries, int first,
                                  const double least[BLOCK], double depth) {
  strip_search s = {bounds, queries, first, {.strip = points_from(queries, first).values}};
  for (int j = 0; j < BLOCK; j++) {
    s.queries.g[j] = first + j < queries->count ? 0 : -INFINITY;
    s.queries.bound[j] = least[j] + depth;
  }
  return s;
}

void lower_to_least(const kd_bounds *bounds, const packed_points *queries, int first,
                    double least[BLOCK]) {
  strip_search s = search_within(bounds, queries, first, least, 0);
  kd_walk(&(walk){.bounds = bounds, .queries = &s.queries, .visit = lower_least, .context = &s});
  memcpy(least, s.queries.bound, sizeof s.queries.bound);
}

void mark_near_leaves(const kd_bounds *bounds, const packed_points *queries, int first,
                      const double least[BLOCK], double depth, int grain, bool *near) {
  const strip_search s = search_within(bounds, queries, first, least, depth);
  kd_walk(&(walk){bounds, &s.queries, mark_leaf, near, true, NULL, grain});
}
