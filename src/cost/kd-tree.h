// A k-d tree, which in few dimensions finds the cheapest entries without computing the others.
#ifndef OTADAPT_KD_TREE_H
#define OTADAPT_KD_TREE_H

#include "candidates.h"
#include "cost.h"

// An order in which nearby points are adjacent: that of the tree's leaves.
int *kd_order(host *h, const packed_points *points);

// Fills the list of each point of `geometry.y` with its least reduced costs against `geometry.x`.
// The lists come in empty, holding the bound to beat.
void kd_cheapest(host *h, cost_geometry geometry, const double *f, const double *g,
                 bool spread_ties, candidate_lists lists);

#endif
