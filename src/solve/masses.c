#include "masses.h"

#include <float.h>
#include <math.h>

// Any ratio past this is within rounding of a whole number, so being whole means nothing.
static const double LARGEST_MULTIPLE = 1e9;
// Weights that balance a group may be off by a few of their last bits.
enum { TRUSTED_BITS = 49 };

// The sum of the weights in multiples of the smallest, or 0 if they are not such multiples.
static double count_multiples(const double *weights, int count, int64_t *multiples) {
  double least = INFINITY, total = 0;
  for (int k = 0; k < count; k++) {
    least = weights[k] > 0 ? lesser(least, weights[k]) : least;
  }
  for (int k = 0; k < count; k++) {
    const double ratio = weights[k] / least, whole = nearbyint(ratio);
    if (ratio > LARGEST_MULTIPLE || fabs(ratio - whole) > 4 * DBL_EPSILON * whole) {
      return 0;
    }
    multiples[k] = (int64_t)whole;
    total += whole;
  }
  return total;
}

static void round_to_total(const double *weights, int count, int64_t total, int64_t *mass) {
  const double sum = sum_of(weights, count);
  int64_t missing = total;
  int heaviest = 0;
  for (int k = 0; k < count; k++) {
    mass[k] = (int64_t)ceil(weights[k] / sum * (double)total);
    missing -= mass[k];
    heaviest = weights[k] > weights[heaviest] ? k : heaviest;
  }
  mass[heaviest] += missing;
}

masses whole_masses(host *h, const problem *p) {
  const int n = p->cost->n, m = p->cost->m;
  int64_t *mass = NEW(h, int64_t, n + m);
  const double sources = count_multiples(p->a, n, mass);
  const double targets = count_multiples(p->b, m, mass + n);
  const int64_t most = INT64_C(1) << 61;
  if (sources * targets > 0 && sources * targets < 0x1p53) {
    for (int node = 0; node < n + m; node++) {
      mass[node] *= (int64_t)(node < n ? targets : sources);
    }
    return (masses){mass, (int64_t)(sources * targets), 0};
  }
  round_to_total(p->a, n, most, mass);
  round_to_total(p->b, m, most, mass + n);
  return (masses){mass, most, (most >> TRUSTED_BITS) + n + m};
}
