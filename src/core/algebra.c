// The work goes to LAPACK a panel at a time, so that it can be interrupted in between.
#define USE_FC_LEN_T
#include "algebra.h"

#include <R_ext/BLAS.h>
#include <R_ext/Lapack.h>
#include <math.h>
#include <string.h>

#include "simd.h"

enum { PANEL_WIDTH = 128 };
static const double ONE = 1, MINUS_ONE = -1;

static double *entry(double *matrix, int size, int row, int column) {
  return matrix + row + (size_t)column * size;
}

// Leaves L, with L L' = matrix, in the lower triangle.
static void factorise(host *h, double *matrix, int size) {
  for (int first = 0; first < size; first += PANEL_WIDTH) {
    const int width = min_int(PANEL_WIDTH, size - first), below = size - first - width;
    double *corner = entry(matrix, size, first, first), *under = corner + width;
    int failed = 0;
    F77_CALL(dpotrf)("L", &width, corner, &size, &failed FCONE);
    if (failed != 0) {
      h->fail(h, "The regression is singular. Raise `lambda_map`.");
    }
    if (below > 0) {
      F77_CALL(dtrsm)
      ("R", "L", "T", "N", &below, &width, &ONE, corner, &size, under,
       &size FCONE FCONE FCONE FCONE);
      F77_CALL(dsyrk)
      ("L", "N", &below, &width, &MINUS_ONE, under, &size, &ONE, under + (size_t)width * size,
       &size FCONE FCONE);
    }
    host_work(h, (double)below * below * width);
  }
}

// Solves with the part of the factor from row and column `first` on.
static void back_solve(host *h, double *factor, int size, int first, double *sides, int count) {
  const int rest = size - first;
  int failed = 0;
  F77_CALL(dpotrs)
  ("L", &rest, &count, entry(factor, size, first, first), &size, sides + first, &size,
   &failed FCONE);
  host_work(h, (double)rest * rest * count);
}

void solve_definite(host *h, double *matrix, int size, double *right_sides, int count) {
  factorise(h, matrix, size);
  for (int first = 0; first < count; first += PANEL_WIDTH) {
    back_solve(h, matrix, size, 0, entry(right_sides, size, 0, first),
               min_int(PANEL_WIDTH, count - first));
  }
}

// A column of the inverse, from the diagonal down, needs only the factor from there on. So it can
// overwrite the factor's own column, and the rest follows by symmetry.
void invert_definite(host *h, double *matrix, int size) {
  const scratch_block *mark = h->scratch;
  double *panel = NEW(h, double, (size_t)size *PANEL_WIDTH);
  factorise(h, matrix, size);
  for (int first = 0; first < size; first += PANEL_WIDTH) {
    const int width = min_int(PANEL_WIDTH, size - first);
    memset(panel, 0, (size_t)size * width * sizeof(double));
    for (int k = 0; k < width; k++) {
      *entry(panel, size, first + k, k) = 1;
    }
    back_solve(h, matrix, size, first, panel, width);
    for (int k = 0; k < width; k++) {
      for (int row = first + k; row < size; row++) {
        *entry(matrix, size, row, first + k) = *entry(matrix, size, first + k, row) =
            *entry(panel, size, row, k);
      }
    }
  }
  scratch_release(h, mark);
}

// Column j of W is the j-th unit vector, made conjugate to the columns before it.
void inverse_root(host *h, const double *matrix, int size, double *root) {
  memset(root, 0, (size_t)size * size * sizeof(double));
  for (int j = 0; j < size; j++) {
    const double *given = matrix + (size_t)j * size;
    double *column = entry(root, size, 0, j), pivot = given[j];
    for (int k = 0; k < j; k++) {
      const double overlap = simd->dot(k + 1, entry(root, size, 0, k), given);
      simd->axpy(k + 1, -overlap, entry(root, size, 0, k), column);
      pivot -= overlap * overlap;
    }
    column[j] = 1;
    const double factor = pivot > 0 ? 1 / sqrt(pivot) : 0;
    for (int k = 0; k <= j; k++) {
      column[k] *= factor;
    }
    host_work(h, (double)j * j);
  }
}
