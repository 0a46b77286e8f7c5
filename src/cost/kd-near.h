// The leaves of a tree that hold all reduced costs within some depth of a query's least.
#ifndef OTADAPT_KD_NEAR_H
#define OTADAPT_KD_NEAR_H

#include "cost.h"
#include "kd-walk.h"

// Whether such leaves are likely to be a small enough part of this cost to be worth finding.
bool has_near_leaves(const cost *c);
// The rows of such a cost as a tree, in their given order. It prunes well if that is spatial.
kd_tree rows_as_tree(host *h, const cost *c);

// Both are for the strip of `queries` from `first` on, and are safe inside a thread.
// Lowers each one's `least` to its least C - f, if that is lower.
void lower_to_least(const kd_bounds *bounds, const packed_points *queries, int first,
                    double least[BLOCK]);
// Sets the flag of every leaf that may be within `depth` of a `least`, and of those that share a
// node of `grain` points with it.
void mark_near_leaves(const kd_bounds *bounds, const packed_points *queries, int first,
                      const double least[BLOCK], double depth, int grain, bool *near);

#endif
