// The best map for a given plan, which is a ridge regression of the barycentres on the source.
//
// With Z = P Y - diag(a) T0, where T0 is what the map's penalty pulls toward, the least value of
// the fit and its penalty is a quadratic form <Z, A Z>. So the joint problem is transport with a
// quadratic penalty, and its gap certifies the map too.
#ifndef OTADAPT_RIDGE_H
#define OTADAPT_RIDGE_H

#include "../solve/penalties/quadratic.h"

typedef struct {
  const double *x, *a; // n x dim, centred if there is a bias; n weights
  int n, dim;
  double sigma; // Of the RBF kernel; 0 for a linear map
  bool bias;
  double lambda, factor; // The regression is factor * (weighted squared error + lambda * size)
} ridge_problem;

typedef struct ridge ridge;

ridge *ridge_new(host *h, ridge_problem p);
// Whether the coefficients are one for each coordinate, and not one for each source point.
bool ridge_is_primal(const ridge *r);
// An upper bound on the diagonal of A.
const double *ridge_diagonal(host *h, const ridge *r);
// The one in use, which is above the one asked for if rounding would swamp that.
double ridge_lambda(const ridge *r);
// A quadratic_side's `apply`.
void ridge_apply(host *h, const void *context, const double *z, int width, double *out);
// Writes a row of `width` coefficients after another, for `z` stored a point at a time.
void ridge_coefficients(host *h, const ridge *r, const double *z, int width, double *out);

#endif
