// Symmetric positive definite systems, on LAPACK. Both overwrite the matrix.
#ifndef OTADAPT_ALGEBRA_H
#define OTADAPT_ALGEBRA_H

#include "host.h"

void solve_definite(host *h, double *matrix, int size, double *right_sides, int count);
void invert_definite(host *h, double *matrix, int size);

#endif
