#include "kd-near.h"

#include <math.h>

// With fewer rows a tree has too few levels to prune, and in more dimensions its boxes overlap.
enum { FEWEST_ROWS = 1024, MOST_DIMENSIONS = 12 };

bool has_near_leaves(const cost *c) {
  const cost_geometry *points = geometry_of(c);
  return points != NULL && points->function != PAIR_PRODUCT && c->n >= FEWEST_ROWS &&
         points->x.dim <= MOST_DIMENSIONS;
}

kd_tree rows_as_tree(host *h, const cost *c) {
  const packed_points *rows = &geometry_of(c)->x;
  const int *order = spaced_indices(h, c->n, c->n);
  return (kd_tree){rows->in_place.count == 0 ? *rows : points_subset(h, rows, order, c->n), order};
}

typedef struct {
  const kd_bounds *bounds;
  const packed_points *points;
  int first, count;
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
  (void)end, (void)served;
  ((bool *)near)[first / LEAF] = true;
}

void mark_near_leaves(const kd_bounds *bounds, const packed_points *queries, int first,
                      double depth, double least[BLOCK], bool *near) {
  strip_search s = {bounds,
                    queries,
                    first,
                    queries->count - first,
                    {.strip = points_from(queries, first).values}};
  for (int j = 0; j < BLOCK; j++) {
    s.queries.g[j] = j < s.count ? 0 : -INFINITY;
    s.queries.bound[j] = INFINITY;
  }
  kd_walk(&(walk){.bounds = bounds, .queries = &s.queries, .visit = lower_least, .context = &s});
  for (int j = 0; j < BLOCK; j++) {
    least[j] = s.queries.bound[j];
    s.queries.bound[j] += depth;
  }
  kd_walk(&(walk){bounds, &s.queries, mark_leaf, near, true, NULL});
}
