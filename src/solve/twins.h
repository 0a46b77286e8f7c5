// Equal rows merged into one, and likewise columns. Ties make the simplex slow, and the merged
// problem has none. Its plan is then checked against the whole, so a false merger costs only time.
#ifndef OTADAPT_TWINS_H
#define OTADAPT_TWINS_H

#include "masses.h"
#include "vertex.h"

// Group k has the members order[start[k]] up to order[start[k + 1] - 1].
typedef struct {
  int count, *order, *start;
} twin_groups;

typedef struct {
  const cost *cost; // Null if too few rows and columns have twins
  masses mass;
  twin_groups sides[2];
} merged_problem;

merged_problem merge_twins(host *h, const cost *c, masses mass);
// Deals the mass of a merged plan to the members, which also take their groups' potentials.
exact_plan split_twins(host *h, const cost *c, masses mass, merged_problem merged, exact_plan plan);

#endif
