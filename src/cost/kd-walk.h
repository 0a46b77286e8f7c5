// Finds the leaves of a k-d tree that may hold low reduced costs, without computing the others.
#ifndef OTADAPT_KD_WALK_H
#define OTADAPT_KD_WALK_H

#include "kd-tree.h"

// For each node of a tree, a box and a plane above the potentials in it.
typedef struct {
  const kd_tree *tree;
  pair_function function;
  double factor;
  bool has_potentials;
  double *f; // In the order of the leaves
  box_axis *boxes;
} kd_bounds;

// Null potentials are zero. Planes take a few milliseconds, so only many `queries` get them.
kd_bounds kd_bounds_new(host *h, const kd_tree *tree, pair_function function, double factor,
                        const double *f, int queries);

// The costs from a run of leaves to the strip of `queries` from `strip` on, in columns `stride`
// apart.
void leaf_costs(const kd_bounds *bounds, int first, int end, const packed_points *queries,
                int strip, double *costs, int stride);

// Gets the points of a leaf, and a bit for each query that it may serve. It may lower their bounds.
typedef void (*leaf_visit)(void *context, int first, int end, unsigned queries);

typedef struct {
  const kd_bounds *bounds;
  const box_queries *queries;
  leaf_visit visit;
  void *context;
  bool in_order;           // Of the leaves; otherwise the more promising of two nodes goes first
  const double *discounts; // On that promise, one for each node. May be null
  int grain;               // A node of this many points is visited whole, as a leaf is
} walk;

// Safe inside a thread.
void kd_walk(const walk *w);

#endif
