#include "line.h"

#include <math.h>

#define INLINE static inline __attribute__((always_inline))

// Levels that differ by less are equal but for rounding, which a high power would magnify.
static const double LEVEL_ROUNDING = 1e-15;

// What is gathered over the gaps between the quantiles. Each form compiles to loops of its own.
typedef enum { SQUARES, SIZES, LARGEST, POWERS } gathering;

typedef struct {
  gathering form;
  double p, unit; // Of the powers
} gatherer;

INLINE double gather(gatherer how, double total, double mass, double gap) {
  switch (how.form) {
  case SQUARES:
    return total + mass * gap * gap;
  case SIZES:
    return total + mass * fabs(gap);
  case LARGEST:
    return mass > 0 ? greater(total, fabs(gap)) : total;
  default:
    return mass > 0 ? total + mass * pow(fabs(gap) / how.unit, how.p) : total;
  }
}

INLINE double joined(gatherer how, double first, double second) {
  return how.form == LARGEST ? greater(first, second) : first + second;
}

INLINE double over_equal_sizes(gatherer how, quantiles x, quantiles y) {
  const double mass = 1.0 / x.count;
  double totals[4] = {0};
  int i = 0;
  for (; i + 4 <= x.count; i += 4) {
    _Pragma("GCC unroll 4") for (int k = 0; k < 4; k++) {
      totals[k] = gather(how, totals[k], mass, x.values[i + k] - y.values[i + k]);
    }
  }
  for (; i < x.count; i++) {
    totals[0] = gather(how, totals[0], mass, x.values[i] - y.values[i]);
  }
  return joined(how, joined(how, totals[0], totals[1]), joined(how, totals[2], totals[3]));
}

// A value of the longer list meets at most two of the shorter. Masses count in units of 1 / (n m).
INLINE double over_equal_weights(gatherer how, quantiles longer, quantiles shorter) {
  const int n = longer.count, m = shorter.count;
  const double unit = 1.0 / n / m;
  double first = 0, second = 0;
  for (int i = 0, j = 0, left = n; i < n; i++) {
    const int taken = min_int(left, m);
    first = gather(how, first, unit * taken, longer.values[i] - shorter.values[j]);
    j += left < m;
    second = gather(how, second, unit * (m - taken), longer.values[i] - shorter.values[j]);
    left += left < m ? n - m : -m;
  }
  return joined(how, first, second);
}

INLINE double level_at(quantiles x, int i) {
  return x.levels == NULL ? (i + 1.0) / x.count : x.levels[i];
}

INLINE double over_any_weights(gatherer how, quantiles x, quantiles y) {
  double total = 0, reached = 0;
  for (int i = 0, j = 0; i < x.count && j < y.count;) {
    const double x_level = level_at(x, i), y_level = level_at(y, j);
    const double mass = lesser(x_level, y_level) - reached;
    total = gather(how, total, mass > LEVEL_ROUNDING ? mass : 0, x.values[i] - y.values[j]);
    reached = lesser(x_level, y_level);
    i += x_level <= y_level;
    j += y_level <= x_level;
  }
  return total;
}

INLINE double over_gaps(gatherer how, quantiles x, quantiles y) {
  if (x.levels != NULL || y.levels != NULL) {
    return over_any_weights(how, x, y);
  }
  if (x.count == y.count) {
    return over_equal_sizes(how, x, y);
  }
  return over_equal_weights(how, x.count > y.count ? x : y, x.count > y.count ? y : x);
}

double line_distance(quantiles x, quantiles y, double p) {
  if (p == 2) {
    return sqrt(over_gaps((gatherer){.form = SQUARES}, x, y));
  }
  if (p == 1) {
    return over_gaps((gatherer){.form = SIZES}, x, y);
  }
  const double unit = over_gaps((gatherer){.form = LARGEST}, x, y);
  return unit > 0 ? unit * pow(over_gaps((gatherer){POWERS, p, unit}, x, y), 1 / p) : 0;
}

double joined_length(double a, double b, double p) {
  if (p == 1 || p == 2) {
    return p == 1 ? a + b : sqrt(a * a + b * b);
  }
  const double longer = greater(a, b);
  return longer > 0 ? longer * pow(1 + pow(lesser(a, b) / longer, p), 1 / p) : 0;
}
