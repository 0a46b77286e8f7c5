// Inside the solvers, a row or column of zero weight has the potential minus infinity, which hides
// it from every search.
#ifndef OTADAPT_POTENTIALS_H
#define OTADAPT_POTENTIALS_H

#include "problem.h"

// Sets f to the least cost of each row, and checks the entries on the way.
cost_range potentials_from_minima(host *h, const problem *p, double *f);
// Gives each hidden row and column the largest potential that is feasible.
void reveal_potentials(host *h, const cost *c, double *f, double *g);

#endif
