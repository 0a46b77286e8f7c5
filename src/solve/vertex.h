// The plans that the exact solvers return.
#ifndef OTADAPT_VERTEX_H
#define OTADAPT_VERTEX_H

#include "../cost/arcs.h"

// A vertex of the transport polytope. Its arcs are listed from the leaves of the tree inward, the
// order in which a later solve can rebuild it.
typedef struct {
  arc_list support;
  double *mass;
  double *f, *g;
  double allowed_gap; // Given: a vertex this near the optimum will do
} exact_plan;

exact_plan exact_plan_alloc(host *h, int n, int m);

#endif
