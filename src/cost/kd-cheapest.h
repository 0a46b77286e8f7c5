// The cheapest entries of a cost between points in few dimensions.
#ifndef OTADAPT_KD_CHEAPEST_H
#define OTADAPT_KD_CHEAPEST_H

#include "candidates.h"
#include "kd-walk.h"

// Fills the list of each of the `queries`, whose potentials are `g`, with its least keys against
// the points of `bounds`. The lists come in empty. `discounts` may be null.
void kd_cheapest(host *h, const kd_bounds *bounds, const kd_tree *queries, const double *g,
                 const double *discounts, candidate_lists lists);

#endif
