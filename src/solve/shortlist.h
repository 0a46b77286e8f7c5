// The arcs that the simplex works on: a few for each source and target.
#ifndef OTADAPT_SHORTLIST_H
#define OTADAPT_SHORTLIST_H

#include "../cost/cheapest.h"
#include "simplex.h"

typedef struct {
  const cost *cost;
  const kd_tree *trees;
  const double *discounts;
  arc_list arcs;
  int widening;       // The multiple of the usual number of arcs that a node lists
  double *slack;      // At the start, the reduced cost of each node's fourth choice
  double *column_min; // At the last pricing, a bound under the reduced costs of each column, to
                      // rounding
} shortlist;

// Of the new arcs, those whose reduced cost is negative beyond rounding and a tolerance.
typedef struct {
  double per_node, worst;
} violations;

shortlist shortlist_new(host *h, const cost *c);
// Doubles the widening, if there is room.
void shortlist_widen(host *h, shortlist *list);
// Prices every arc, and lists the cheapest of each row and column.
void shortlist_start(host *h, shortlist *list, const simplex *s);
// Prices them again. Those that are cheap next to the radii join the list, and dear ones leave it.
violations shortlist_refresh(host *h, shortlist *list, const simplex *s, double tolerance);
// The size of a typical reduced cost on the list, which no huge entry can set.
double shortlist_scale(const arc_list *list, const simplex *s);

#endif
