// The points of an entropic map under the squared distance, in single precision. Each patch is
// measured from its own centre and in widths of the kernel, so a weight keeps about five digits.
#ifndef OTADAPT_PATCHES_H
#define OTADAPT_PATCHES_H

#include "../cost/kd-walk.h"

typedef struct {
  // A patch is a node of the tree, and is listed at its first leaf. Other leaves have no `count`.
  // Its `values` are null if it ends in a short strip, or would lose too many digits.
  const narrow_patch *at_leaf;
  double per_cost; // Turns a cost into an exponent of 2
  double per_unit; // Half the square of a distance times this is such an exponent
} patch_list;

// The `values` are `width` for each point, of which the last is 1.
patch_list patches_new(host *h, const kd_bounds *bounds, double entropy, const double *values,
                       int width);

#endif
