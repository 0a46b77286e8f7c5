// The network simplex on a list of arcs, within a box around the current potentials.
#ifndef OTADAPT_SIMPLEX_H
#define OTADAPT_SIMPLEX_H

#include "../cost/arcs.h"
#include "tree.h"

// Nodes 0 to n - 1 are the sources, and the m targets follow.
typedef struct {
  int n, m;
  const int64_t *mass;
  double *f, *g;  // `g` follows `f` in memory
  double *radius; // How far each potential may rise in one solve
  tree tree;
  int64_t pivots, max_pivots;
} simplex;

static inline double reduced_cost(const simplex *s, arc a) {
  return a.cost - s->f[a.source] - s->g[a.target];
}

static inline double arc_radius(const simplex *s, arc a) {
  return s->radius[a.source] + s->radius[s->n + a.target];
}

// Builds a first tree greedily: from `preferred`, in order, then from the cheapest of `arcs`.
void simplex_start(host *h, simplex *s, arc_list preferred, arc_list arcs);
// Solves the problem in which mass may go unmatched at a price of its radius above its potential,
// and moves the potentials to its optimum.
void simplex_optimise(host *h, simplex *s, arc_list arcs);
// The smallest reduced cost that simplex_optimise() can tell from zero.
double simplex_resolution(const simplex *s);
int64_t simplex_unmatched(const simplex *s);
// The arc between a node and its parent, which is not the root.
arc simplex_tree_arc(const simplex *s, int node);

#endif
