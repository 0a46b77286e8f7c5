#include "newton.h"

#include <math.h>
#include <string.h>

#include "../core/simd.h"

enum { MOST_CG_STEPS = 3000 };

void newton_direction(host *h, newton_system system, double *gradient, double tolerance,
                      double reach, double *direction) {
  const scratch_block *mark = h->scratch;
  const int n = system.n;
  double *residual = gradient, *search = ZEROS(h, double, n), *product = NEW(h, double, n);
  double previous = INFINITY;
  memset(direction, 0, (size_t)n * sizeof(double));
  for (int step = 0; step < MOST_CG_STEPS; step++) {
    double size = 0, error = 0;
    for (int i = 0; i < n; i++) {
      size += residual[i] * system.preconditioner[i] * residual[i];
      error += system.preconditioner[i] > 0 ? fabs(residual[i]) : 0;
    }
    if (error <= tolerance || system.length(system.context, direction) > reach) {
      break;
    }
    for (int i = 0; i < n; i++) {
      search[i] = residual[i] * system.preconditioner[i] + size / previous * search[i];
    }
    previous = size;
    system.multiply(h, system.context, search, product);
    const double curvature = simd->dot(n, search, product);
    if (!(curvature > 0)) {
      break;
    }
    simd->axpy(n, size / curvature, search, direction);
    simd->axpy(n, -size / curvature, product, residual);
  }
  scratch_release(h, mark);
}
