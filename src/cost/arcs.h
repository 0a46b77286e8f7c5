// Single entries of a cost.
#ifndef OTADAPT_ARCS_H
#define OTADAPT_ARCS_H

#include "cost.h"

typedef struct {
  int source, target;
  double cost;
} arc;

typedef struct {
  arc *arcs;
  size_t count, capacity;
} arc_list;

// Lists the places of the arcs by target: those of target j are order[start[j]] up to, but not
// including, order[start[j + 1]].
typedef struct {
  size_t *start, *order;
} arcs_by_target;

arcs_by_target group_by_target(host *h, arc_list list, int m);
// Looks up the cost of each arc.
void cost_of_arcs(host *h, const cost *c, arc_list list);

#endif
