// A k-d tree: points in an order in which each range splits along its widest axis.
#ifndef OTADAPT_KD_TREE_H
#define OTADAPT_KD_TREE_H

#include "points.h"

typedef struct {
  packed_points points; // In the order of the leaves
  const int *order;     // Their original numbers
} kd_tree;

// A range splits at a multiple of `leaf`, so every leaf but the last is full.
static inline int split_point(int first, int end, int leaf) {
  return first + divide_up(end - first, leaf) / 2 * leaf;
}

// An order in which nearby points are adjacent.
int *kd_order(host *h, const packed_points *points);
kd_tree kd_tree_new(host *h, const packed_points *points);

#endif
