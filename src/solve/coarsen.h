// A smaller problem that stands for a given one, to guess its potentials from.
#ifndef OTADAPT_COARSEN_H
#define OTADAPT_COARSEN_H

#include "../cost/kd-tree.h"
#include "masses.h"

typedef struct {
  const cost *cost;
  masses mass;
  const int *columns; // Their numbers in the given problem
} coarse_problem;

bool is_worth_coarsening(const cost *c);
// `trees` are those of the rows and the columns, or null.
coarse_problem coarsen(host *h, const cost *c, masses mass, const kd_tree *trees);

#endif
