// Inside the solvers, a row or column of zero weight has the potential minus infinity, which hides
// it from every search.
#ifndef OTADAPT_POTENTIALS_H
#define OTADAPT_POTENTIALS_H

#include "problem.h"

// Sets f to the least cost of each row, and checks the entries. The range may be too wide.
cost_range potentials_from_minima(host *h, const problem *p, double *f);
// Gives each hidden row and column the largest potential that is feasible.
void reveal_potentials(host *h, const cost *c, double *f, double *g);
// The typical size of C - f - g, from a sample of the entries where it exceeds `rounding` times the
// cost; 0 if there are none. A null `g` is zero.
double typical_slack(host *h, const cost *c, const double *f, const double *g, double rounding);

#endif
