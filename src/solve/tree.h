// The basis of the network simplex: a spanning tree over the sources, the targets and a root.
// An arc to or from the root is artificial: it carries mass that has found no partner.
#ifndef OTADAPT_TREE_H
#define OTADAPT_TREE_H

#include "../core/host.h"

typedef struct {
  int root; // Also the number of other nodes
  int *parent;
  // Of the arc between a node and its parent:
  bool *points_up;
  int64_t *flow;
  double *cost;
  // The nodes form a ring in depth-first order; a subtree runs from its top node to `last`.
  int *next, *previous, *last;
  // Only differences matter, so these may wrap around.
  uint64_t *potential;
  // The ways up from the two ends of a new arc, and each node's place on them if it has one.
  int *path[2], *place;
} tree;

tree tree_alloc(host *h, int nodes);
// Derives the order of the nodes from `parent`.
void tree_link(tree *t);
// Brings in the arc from `tail` to `head`, whose reduced cost is negative. Returns the work done.
int tree_pivot(tree *t, int tail, int head, double cost, int64_t reduced);

#endif
