// Finds the mix of the last few iterates whose steps most nearly cancel, and goes to the same mix
// of their images (Walker and Ni 2011).
#include "anderson.h"

#include <math.h>

#include "../core/simd.h"

// Successive steps are nearly parallel, so their normal equations need a ridge.
static const double RIDGE = 1e-8;

anderson anderson_new(host *h, int n, const double *weights) {
  return (anderson){.n = n,
                    .weights = weights,
                    .last_step = ZEROS(h, double, n),
                    .last_image = ZEROS(h, double, n),
                    .weighted = NEW(h, double, n),
                    .step_changes = NEW(h, double, (size_t)n *ANDERSON_MEMORY),
                    .image_changes = NEW(h, double, (size_t)n *ANDERSON_MEMORY)};
}

static void weighted_products(const anderson *a, const double *vector, int count, double *out) {
  simd->times(a->n, a->weights, vector, a->weighted);
  for (int k = 0; k < count; k++) {
    out[k] = simd->dot(a->n, a->weighted, a->step_changes + (size_t)k * a->n);
  }
}

// Gaussian elimination on the slightly ridged normal equations; `mix` comes in as their right side.
static void solve_mix(const anderson *a, int count, double *mix) {
  double system[ANDERSON_MEMORY][ANDERSON_MEMORY];
  for (int row = 0; row < count; row++) {
    for (int column = 0; column < count; column++) {
      system[row][column] = a->gram[row][column];
    }
    system[row][row] = system[row][row] * (1 + RIDGE) + TINY;
  }
  for (int pivot = 0; pivot < count; pivot++) {
    for (int row = 0; row < count; row++) {
      const double factor = row == pivot ? 0 : system[row][pivot] / system[pivot][pivot];
      for (int column = pivot; column < count; column++) {
        system[row][column] -= factor * system[pivot][column];
      }
      mix[row] -= factor * mix[pivot];
    }
  }
  for (int row = 0; row < count; row++) {
    mix[row] /= system[row][row];
  }
}

void anderson_improve(anderson *a, const double *x, double *step) {
  const int count = min_int(a->seen, ANDERSON_MEMORY);
  const int newest = (a->seen + ANDERSON_MEMORY - 1) % ANDERSON_MEMORY;
  double *step_change = a->step_changes + (size_t)newest * a->n;
  double *image_change = a->image_changes + (size_t)newest * a->n;
  for (int i = 0; i < a->n; i++) {
    step_change[i] = step[i] - a->last_step[i];
    image_change[i] = x[i] + step[i] - a->last_image[i];
    a->last_step[i] = step[i];
    a->last_image[i] = x[i] + step[i];
  }
  a->seen++;
  weighted_products(a, step_change, count, a->gram[newest]);
  for (int k = 0; k < count; k++) {
    a->gram[k][newest] = a->gram[newest][k];
  }
  double mix[ANDERSON_MEMORY];
  weighted_products(a, step, count, mix);
  solve_mix(a, count, mix);
  for (int k = 0; k < count; k++) {
    simd->axpy(a->n, isfinite(mix[k]) ? -mix[k] : 0, a->image_changes + (size_t)k * a->n, step);
  }
}
