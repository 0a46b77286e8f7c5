// The arcs that the simplex works on: a few for each source and target.
#ifndef OTADAPT_SHORTLIST_H
#define OTADAPT_SHORTLIST_H

#include "../cost/cost.h"
#include "simplex.h"

arc_list shortlist_alloc(host *h, int n, int m);
// Equal points all want the same few arcs, so a problem with many of them needs longer lists. This
// doubles the `widening` of each list, if there is room, and returns the new one.
int shortlist_widen(host *h, arc_list *list, int n, int m, int widening);
// Prices every arc. The cheapest of each row and column join the list, and arcs whose reduced cost
// is well past `bound` leave it. column_min[j] gets the least reduced cost of column j, or `bound`.
// Returns how many of the new arcs have a reduced cost that is negative beyond rounding.
size_t shortlist_refresh(host *h, arc_list *list, const cost *c, const simplex *s, double bound,
                         double resolution, int widening, double *column_min);
// The size of a typical reduced cost on the list, which no huge entry can set.
double shortlist_scale(const arc_list *list, const simplex *s);

#endif
