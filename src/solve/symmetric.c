// Both sides have the same potential x, a fixed point of Sinkhorn's half step T. Near that point T
// multiplies each mode of the error by -t, with t between 0 and 1. Plain steps barely damp the
// modes near 1, whereas the mean of x and T x halves them all (Feydy and others 2019). One reading
// of the plan also gives T T x, and the mean with weights 1, 8 and 8 is then the best: by
// Chebyshev's polynomial, it divides every mode by 17, at any entropy.
#include "symmetric.h"

#include <math.h>

// The copy is made once, drops this share of a row, and is read at most this often.
static const double NEGLIGIBLE = 1e-12;
enum { MOST_SWEEPS = 8 };
// Lighter rows would overflow the copy.
static const double LIGHTEST_ROW = 1e-20;
static const double CONTRACTION = 17, HALF_STEP_WEIGHT = 8;

// Takes the step, given y = T x and the row sums of their plan.
static void average(gibbs *k, const double *y, const double *row_mass) {
  for (int i = 0; i < k->problem.cost->n; i++) {
    if (k->problem.a[i] > 0) {
      const double second = row_mass[i] > 0 ? log(k->problem.a[i] / row_mass[i]) : 0;
      k->x[i] += HALF_STEP_WEIGHT / CONTRACTION * (y[i] - k->x[i] + second);
    }
  }
}

static double asymmetry(const gibbs *k, const double *y) {
  double error = 0;
  for (int i = 0; i < k->problem.cost->n; i++) {
    error += k->problem.a[i] * fabs(y[i] - k->x[i]);
  }
  return error;
}

static double column_scaling(const void *weights, int j, double sum) {
  return sum > 0 ? ((const double *)weights)[j] / sum : 0;
}

static void iterate_on_copy(host *h, gibbs *k, double tolerance) {
  const scratch_block *mark = h->scratch;
  const int n = k->problem.cost->n;
  double *u = ZEROS(h, double, padded(n)), *y = NEW(h, double, n), *row_mass = NEW(h, double, n);
  double error = INFINITY;
  for (int sweep = 0; sweep < MOST_SWEEPS && error > tolerance * CONTRACTION / 2; sweep++) {
    for (int i = 0; i < n; i++) {
      u[i] = k->row_unit[i] / k->unit_total * exp(k->x[i] - k->copied_x[i]);
    }
    gibbs_sweep(h, k, u, column_scaling, k->problem.a, y, row_mass);
    for (int i = 0; i < n; i++) {
      y[i] = y[i] > 0 ? k->y[i] - log(y[i]) : k->x[i];
      row_mass[i] *= u[i];
    }
    error = asymmetry(k, y);
    average(k, y, row_mass);
  }
  scratch_release(h, mark);
}

solve_status symmetric_solve(host *h, gibbs *k, sinkhorn_limits limits) {
  // The least cost of each point is its own, which is 0, so the offsets can stay there.
  for (int i = 0; i < k->problem.cost->n; i++) {
    k->f[i] = k->g[i] = k->problem.a[i] > 0 ? 0 : -INFINITY;
    k->row_unit[i] = greater(k->problem.a[i], LIGHTEST_ROW);
  }
  for (int64_t pass = 0; pass < limits.max_steps; pass++) {
    gibbs_measure(h, k, (pass_request){.keep_copy = pass > 0, .negligible = NEGLIGIBLE});
    const double error = asymmetry(k, k->y);
    if (!(error > limits.tolerance)) {
      return error <= limits.tolerance ? SOLVED : STOPPED_SHORT;
    }
    average(k, k->y, k->row_mass);
    if (pass == 0) {
      iterate_on_copy(h, k, limits.tolerance);
    }
  }
  return STOPPED_SHORT;
}
