// Symmetric positive definite systems, on LAPACK. The first two overwrite the matrix.
#ifndef OTADAPT_ALGEBRA_H
#define OTADAPT_ALGEBRA_H

#include "host.h"

void solve_definite(host *h, double *matrix, int size, double *right_sides, int count);
void invert_definite(host *h, double *matrix, int size);

// The upper triangular W with W' matrix W = I, for a small matrix. It calls no BLAS, because it
// runs between threaded kernels, where waking a second pool costs many times the arithmetic.
void inverse_root(host *h, const double *matrix, int size, double *root);

#endif
