// The check of a plan that was found without the simplex.
#ifndef OTADAPT_PROOF_H
#define OTADAPT_PROOF_H

#include "masses.h"
#include "vertex.h"

// Sums of costs that differ by less than this share are equal but for rounding.
static const double COST_ROUNDING = 1e-12;

// Copies `found` to `plan` and reports it solved, if its potentials `g` prove it optimal to within
// the share `precision`. That is infinite if it is known to be. Otherwise returns false.
bool keep_if_optimal(host *h, const cost *c, masses mass, exact_plan found, double precision,
                     exact_plan *plan, solve_report *report);

#endif
