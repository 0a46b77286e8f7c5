// Rounds of pricing and pivoting, which take the exact solver from a guess to the optimum.
#ifndef OTADAPT_ROUNDS_H
#define OTADAPT_ROUNDS_H

#include "masses.h"
#include "shortlist.h"

typedef struct {
  const cost *cost;
  masses mass;
  simplex simplex;
  shortlist list;
  double radius, widest_radius; // Of an arc between ordinary nodes: now, and so far
  double allowed_gap;
} exact_solver;

typedef struct {
  arc_list preferred;  // The first tree is built from these where they are cheap
  double least_radius; // What the first radius must be at least,
  bool holds_radius;   // or exactly, and for every node
} rounds_start;

// The mean sizes of the costs that the plan uses, and of the potentials.
double used_cost(const exact_solver *v);
double potential_size(const exact_solver *v);
// Starts from the potentials in `v`. A null `report` asks only for rough ones.
solve_status run_rounds(host *h, exact_solver *v, rounds_start start, solve_report *report);

#endif
