// Queries go through the tree BLOCK neighbours at a time, so that a leaf is one tile.
#include "kd-cheapest.h"

#include <float.h>
#include <math.h>

#include "../core/threads.h"

// In a clump of equal points, every walk would start at the same few leaves, whose bounds are the
// loosest. So a search that spreads its choices first tries some arbitrary ones.
enum { PROBES = 4 };
// A mild discount. A stronger one would end searches sooner, but their arcs take more pivots.
static const double NEARLY = 0.85;

typedef struct {
  const kd_bounds *bounds;
  const kd_tree *queries;
  const double *g, *discounts, *no_row_bounds;
  candidate_lists lists;
  double *leaves; // Those that each group visited
} search;

typedef struct {
  const search *s;
  int first, count, leaves;
  int probed[PROBES], probes; // The first points of leaves that need no second visit
  box_queries queries;
} group;

// Among neighbours, a tie with the last of a list may still win by its lower number.
static double key_to_beat(const search *s, double last) {
  return s->bounds->has_potentials ? last : last + (DBL_EPSILON * fabs(last) + DBL_MIN);
}

// With potentials any of the tied entries will do, and discounted keys are only roughly the least.
// So a full list needs no box that could merely tie with its last entry, or beat it by less than a
// discount, and equal points cost no more than others.
static double worth_a_visit(const search *s, candidate last, double g) {
  if (!s->bounds->has_potentials || last.index < 0) {
    return last.reduced;
  }
  const double tie = 4 * BOX_ROUNDING * (fabs(last.cost) + fabs(g) + fabs(last.reduced)) + DBL_MIN;
  return lesser(last.reduced, last.reduced / (s->discounts == NULL ? 1 : NEARLY)) - tie;
}

static void search_leaf(void *context, int first, int end, unsigned served) {
  group *q = context;
  const search *s = q->s;
  const kd_bounds *b = s->bounds;
  for (int k = 0; k < q->probes; k++) {
    if (q->probed[k] == first) {
      return;
    }
  }
  double costs[LEAF * BLOCK];
  q->leaves++;
  leaf_costs(b, first, end, &s->queries->points, q->first, costs, LEAF);
  for (; served != 0; served &= served - 1) {
    const int j = __builtin_ctz(served), query = s->queries->order[q->first + j];
    candidate *list = s->lists.candidates + (size_t)query * s->lists.length;
    column_search down = {costs + j * LEAF, b->f + first,
                          s->no_row_bounds, discounts_from(s->discounts, query, first),
                          q->queries.g[j],  key_to_beat(s, list[s->lists.length - 1].reduced)};
    for (int i = 0; (i = simd->next_below(&down, i, end - first)) < end - first; i++) {
      const candidate found = {search_key(&down, i), down.cost[i], b->tree->order[first + i]};
      down.bound = key_to_beat(s, candidate_offer(list, s->lists.length, found));
    }
    q->queries.bound[j] = worth_a_visit(s, list[s->lists.length - 1], down.g);
  }
}

static void search_group(void *context, int item, int thread) {
  (void)thread;
  const search *s = context;
  const packed_points *points = &s->queries->points;
  group q = {.s = s, .first = item * BLOCK, .count = min_int(BLOCK, points->count - item * BLOCK)};
  q.queries.strip = points_from(points, q.first).values;
  for (int j = 0; j < BLOCK; j++) {
    const int query = s->queries->order[q.first + min_int(j, q.count - 1)];
    q.queries.g[j] = j >= q.count ? -INFINITY : s->g == NULL ? 0 : s->g[query];
    q.queries.bound[j] = s->lists.candidates[(size_t)query * s->lists.length].reduced;
  }
  const int n = s->bounds->tree->points.count;
  while (s->discounts != NULL && q.probes < PROBES) {
    const int first = scramble(item * PROBES + q.probes, divide_up(n, LEAF)) * LEAF;
    search_leaf(&q, first, min_int(n, first + LEAF), (1U << q.count) - 1);
    q.probed[q.probes++] = first;
  }
  kd_walk(&(walk){s->bounds, &q.queries, search_leaf, &q, false,
                  discounts_from(s->discounts, item, 0), LEAF});
  s->leaves[item] = q.leaves;
}

void kd_cheapest(host *h, const kd_bounds *bounds, const kd_tree *queries, const double *g,
                 const double *discounts, candidate_lists lists) {
  const scratch_block *mark = h->scratch;
  const int dim = queries->points.dim, groups = divide_up(queries->points.count, BLOCK);
  const double work_per_leaf = LEAF * BLOCK * (4.0 + dim);
  search s = {bounds,
              queries,
              g,
              discounts,
              scratch_filled(h, LEAF, -INFINITY),
              lists,
              NEW(h, double, groups)};
  // Polls must come often enough even where no leaf can be skipped.
  const double leaves = divide_up(bounds->tree->points.count, LEAF);
  parallel_each(h, groups, leaves * work_per_leaf, search_group, &s);
  host_work_spared((groups * leaves - sum_of(s.leaves, groups)) * work_per_leaf);
  scratch_release(h, mark);
}
