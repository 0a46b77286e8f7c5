// What the damped Newton steps on the entropic duals share.
#ifndef OTADAPT_NEWTON_H
#define OTADAPT_NEWTON_H

#include "../core/host.h"

enum { MOST_HALVINGS = 12 };
// The damping is the caution times the error. Caution falls after a full step, and else rises.
static const double FIRST_CAUTION = 0.2, CAUTION_FACTOR = 4;
// Shares of the dual's terms, and of the Hessian's diagonal, that are lost in rounding.
static const double DUAL_ROUNDING = 1e-14, CURVATURE_ROUNDING = 1e-13;

typedef struct {
  int n;
  const void *context;
  void (*multiply)(host *h, const void *context, const double *x, double *product);
  double (*length)(const void *context, const double *direction);
  const double *preconditioner; // Zero for a row that stays where it is
} newton_system;

// Solves Hessian * direction = gradient by conjugate gradients, until the L1 norm of the residual
// is within `tolerance` or the direction is longer than `reach`. Overwrites the gradient.
void newton_direction(host *h, newton_system system, double *gradient, double tolerance,
                      double reach, double *direction);

#endif
