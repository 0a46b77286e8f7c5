// Moves the row potentials of a partial plan toward their optimum, on the stored copy of the plan.
#ifndef OTADAPT_PARTIAL_RESCALE_H
#define OTADAPT_PARTIAL_RESCALE_H

#include "rescale.h"

// In units of the entropy, at the last exact pass.
typedef struct {
  const double *b;
  double mass;
  double *headroom; // How far each row's potential lies below their common ceiling
  double *excess;   // Column j takes filled(b[j], excess[j])
  double doubt;     // The least damping of a Newton step
} partial_state;

// How far a row is from optimal: it must be full, or else at the ceiling and not overfull.
static inline double row_fault(double weight, double mass, double headroom) {
  return weight > 0 ? lesser(weight - mass, weight * headroom) : 0;
}

// Writes the change of the potentials, and the mass that each column should then have.
rescale_outcome rescale_partial_rows(host *h, const gibbs *k, const partial_state *state,
                                     rescale_limits limits, double *change, double *column_mass);

#endif
