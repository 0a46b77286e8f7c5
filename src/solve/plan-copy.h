// A compact copy of an entropic plan, which predicts cheaply what rescaling its rows would do.
//
// A plan too large for its room is thinned: light blocks are kept by lot, and made heavier to
// match. Sums over the copy are then right on average, so it still predicts changes to a few per
// cent, and each exact pass gains about a digit. No size of problem has to be recomputed at every
// step.
#ifndef OTADAPT_PLAN_COPY_H
#define OTADAPT_PLAN_COPY_H

#include "../cost/cost.h"

typedef struct plan_copy plan_copy;

// Holds `capacity` entries, or the least that can stand for a plan. Its columns are written a tile
// of `c` at a time, in `slices` runs.
plan_copy *copy_new(host *h, const cost *c, int slices, double capacity);
// The largest entry that was left to the lot, where the mean entry is 1; 0 if none was.
double copy_thinning(const plan_copy *copy);

// Forgets the last copy. The next drops the entries up to `negligible`.
void copy_begin(plan_copy *copy, double negligible);
// Column j is factor * weights * row_factor, over `n` rows. If `leaves` is not null, they are the
// rows of those leaves of a tree. A slice's columns come in order, inside one thread.
void copy_column(plan_copy *copy, int slice, int j, int n, double factor, const double *weights,
                 const double *row_factor, const int *leaves);
void copy_empty_column(plan_copy *copy, int j);

// With K for the copy: sums[j] = (K' u)[j] and out = K (weight(j, sums[j])), in one reading.
// A null `u` instead gives out = (K * K) (weight(j, 1)), with the entries of K squared.
typedef double (*column_weight)(const void *context, int j, double sum);
void copy_sweep(host *h, const plan_copy *copy, const double *u, column_weight weight,
                const void *context, double *sums, double *out);

#endif
