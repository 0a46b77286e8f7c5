// The entropic plan for given row potentials, with the best column potentials for them:
//
//   P[i, j] = exp((f[i] - C[i, j] + g[j]) / entropy + row_shift[i] + column_shift[j])
//
// One exact pass over the cost measures that plan, and stores a compact copy of it. The copy
// predicts cheaply what rescaling the rows would do.
#ifndef OTADAPT_GIBBS_H
#define OTADAPT_GIBBS_H

#include <math.h>

#include "entropic-plan.h"
#include "plan-copy.h"
#include "problem.h"

// A marginal at given potentials. Dual values are in units of the entropy.
typedef struct {
  double mass, dual;
} marginal_term;

// The mass that a row or column should have at the potential offset + entropy * scaling. With a
// hard marginal, `dual` leaves out the constant weight * offset.
static inline marginal_term marginal_at(double weight, double rho, double entropy, double offset,
                                        double scaling) {
  if (weight == 0) {
    return (marginal_term){0, 0};
  }
  if (isinf(rho)) {
    return (marginal_term){weight, weight * scaling};
  }
  const double exponent = -(offset + entropy * scaling) / rho;
  return (marginal_term){weight * exp(exponent), -weight * (rho / entropy) * expm1(exponent)};
}

typedef struct gibbs_store gibbs_store;

typedef struct {
  problem problem;
  // Given. The potentials are f + entropy * x and g + entropy * y. The offsets f and g stay fixed
  // while x converges, so their rounding cannot disturb it. `f` and `x` are padded.
  double *f, *g, *x;
  double *row_unit;   // The copy holds P[i, j] / (row_unit[i] / unit_total * column_mass[j])
  double cost_spread; // At least the range of the finite costs, or about that
  // Found by gibbs_measure().
  double *copied_x; // `x` as it was when the copy was made
  double *y, *row_mass, *column_mass;
  double column_dual, transport_cost, unit_total;
  bool stranded;   // A column with a hard marginal can reach no row
  double thinning; // Of the copy
  gibbs_store *store;
} gibbs;

// About `capacity` entries are stored; a plan that needs more is thinned.
gibbs gibbs_new(host *h, const problem *p, double capacity);

typedef struct {
  bool new_offsets;  // First sets g from the column minima of C - f
  bool keep_copy;    // The last copy will do, where the marginals are hard
  double negligible; // The share of a row or column that the copy may drop
  double skipped;    // And that the pass itself may miss, where it can skip distant points
} pass_request;

void gibbs_measure(host *h, gibbs *k, pass_request request);

// Writes the potentials; those of weightless points come from the cost `c`.
void gibbs_potentials(host *h, const gibbs *k, const cost *c, double *f, double *g);
// The plan of the last exact pass.
entropic_plan gibbs_plan(const gibbs *k);

// copy_sweep() on the copy.
void gibbs_sweep(host *h, const gibbs *k, const double *u, column_weight weight,
                 const void *context, double *sums, double *out);

#endif
