// Functions of whole vectors.

// Below this, exp() gives zero: products of what remains cannot be subnormal, which would be slow.
#define LEAST_EXPONENT (-300.0)

// exp(x) = 2^k exp(r) with |r| <= log(2) / 2, by Taylor's series. For x below 709.
INLINE vec vec_exp(vec x) {
  const double round_to_integer = 0x1.8p52;
  const vec clamped = vec_max(x, splat(LEAST_EXPONENT));
  const vec rounded = clamped * 1.4426950408889634 + round_to_integer;
  const vec k = rounded - round_to_integer;
  const vec r = clamped - k * 0x1.62e42fefap-1 - k * 0x1.cf79abc9e3b39p-40;
  const vec r2 = r * r;
  // Two short chains of dependent operations run faster than one long one.
  vec even = r2 * (1.0 / 479001600) + 1.0 / 3628800;
  vec odd = r2 * (1.0 / 39916800) + 1.0 / 362880;
  even = even * r2 + 1.0 / 40320;
  odd = odd * r2 + 1.0 / 5040;
  even = even * r2 + 1.0 / 720;
  odd = odd * r2 + 1.0 / 120;
  even = even * r2 + 1.0 / 24;
  odd = odd * r2 + 1.0 / 6;
  even = even * r2 + 0.5;
  odd = odd * r2 + 1.0;
  const vec series = odd * r + (even * r2 + 1.0);
  const bits scaled = (bits)series + ((bits)rounded << 52);
  return (vec)(scaled & (bits)(x > splat(LEAST_EXPONENT)));
}

// The same to 1e-12, by interpolation at Chebyshev's nodes, for x within LEAST_EXPONENT of 0.
INLINE vec moderate_exp(vec x) {
  const double round_to_integer = 0x1.8p52;
  const vec rounded = x * 1.4426950408889634 + round_to_integer;
  const vec r = x - (rounded - round_to_integer) * 0.6931471805599453;
  vec series = r * 2.4875694328827917e-05 + 0.0001991586466844043;
  series = series * r + 0.0013888822738760763;
  series = series * r + 0.008333266102190715;
  series = series * r + 0.04166666688355794;
  series = series * r + 0.16666666891024462;
  series = series * r + 0.49999999999814065;
  series = series * r + 0.9999999999797874;
  series = series * r + 0.9999999999999997;
  return (vec)((bits)series + ((bits)rounded << 52));
}

// log(x) = k log(2) + 2 atanh((r - 1) / (r + 1)) with r near 1. For positive normal x.
INLINE vec vec_log(vec x) {
  const bits biased = ((bits)x + ((bits)splat(1) - (bits)splat(0.7071067811865476))) >> 52;
  const vec k = (vec)(biased | (bits)splat(0x1p52)) - (0x1p52 + 1023);
  const vec r = (vec)((bits)x - ((biased - 1023) << 52));
  const vec s = (r - 1) / (r + 1), s2 = s * s, s4 = s2 * s2;
  vec even = s4 * (2.0 / 17) + 2.0 / 13, odd = s4 * (2.0 / 19) + 2.0 / 15;
  even = even * s4 + 2.0 / 9;
  odd = odd * s4 + 2.0 / 11;
  even = even * s4 + 2.0 / 5;
  odd = odd * s4 + 2.0 / 7;
  even = even * s4 + 2.0;
  odd = odd * s4 + 2.0 / 3;
  return k * 0.6931471805599453 + s * (odd * s2 + even);
}

INLINE void combine(int n, double factor, const double *x, double kept, double *y) {
  int i = 0;
  for (; i + 2 * WIDTH <= n; i += 2 * WIDTH) {
    const vec first = kept * load(y + i) + factor * load(x + i);
    store(y + i + WIDTH, kept * load(y + i + WIDTH) + factor * load(x + i + WIDTH));
    store(y + i, first);
  }
  for (; i < n; i += WIDTH) {
    store_within(y, i, n, kept * load_within(y, i, n, 0) + factor * load_within(x, i, n, 0));
  }
}

KERNEL void axpy(int n, double factor, const double *x, double *y) {
  combine(n, factor, x, 1, y);
}

KERNEL void blend(int n, double t, const double *x, double *y) {
  combine(n, t, x, 1 - t, y);
}

INLINE double sum_products(int n, const double *x, const double *y, bool cap_x) {
  const vec cap = splat(__DBL_MAX__);
  vec sums[4] = {{0}, {0}, {0}, {0}};
  int i = 0;
  for (; i + 4 * WIDTH <= n; i += 4 * WIDTH) {
    UNROLLED for (int k = 0; k < 4; k++) {
      const vec factor = load(x + i + k * WIDTH);
      sums[k] += (cap_x ? vec_min(factor, cap) : factor) * load(y + i + k * WIDTH);
    }
  }
  for (; i < n; i += WIDTH) {
    const vec factor = load_within(x, i, n, 0);
    sums[0] += (cap_x ? vec_min(factor, cap) : factor) * load_within(y, i, n, 0);
  }
  return lane_sum((sums[0] + sums[1]) + (sums[2] + sums[3]));
}

KERNEL double dot(int n, const double *x, const double *y) {
  return sum_products(n, x, y, false);
}

KERNEL double cost_dot(int n, const double *cost, const double *mass) {
  return sum_products(n, cost, mass, true);
}

KERNEL void times(int n, const double *x, const double *y, double *product) {
  for (int i = 0; i < n; i += WIDTH) {
    store_within(product, i, n, load_within(x, i, n, 0) * load_within(y, i, n, 0));
  }
}

KERNEL void rescale(int n, const double *x, double origin, double multiplier, double addend,
                    double *y) {
  for (int i = 0; i < n; i += WIDTH) {
    store_within(y, i, n, (load_within(x, i, n, 0) - origin) * multiplier + addend);
  }
}

KERNEL void shift_positive(int n, const double *x, double factor, const double *shifts,
                           double shift, double *y) {
  for (int i = 0; i < n; i += WIDTH) {
    const vec change = factor * load_within(x, i, n, 0) + load_within(shifts, i, n, 0) + shift;
    store_within(y, i, n, vec_max(load_within(y, i, n, 0) + change, splat(0)));
  }
}

KERNEL void maxima(int n, const double *x, double *y) {
  for (int i = 0; i < n; i += WIDTH) {
    store_within(y, i, n, vec_max(load_within(x, i, n, 0), load_within(y, i, n, 0)));
  }
}

KERNEL power_sums powers(int n, const double *x, double origin, double shift,
                         const double *weights) {
  vec first = {0}, second = {0}, fourth = {0};
  for (int i = 0; i < n; i += WIDTH) {
    const vec deviation = load_within(x, i, n, origin) - origin - shift;
    const vec weight = load_within(weights, i, n, 0), square = deviation * deviation;
    first += weight * deviation;
    second += weight * square;
    fourth += weight * square * square;
  }
  return (power_sums){lane_sum(first), lane_sum(second), lane_sum(fourth)};
}

KERNEL void exponential(int n, double factor, const double *x, double *y) {
  for (int i = 0; i < n; i += WIDTH) {
    store_within(y, i, n, vec_exp(factor * load_within(x, i, n, 0)));
  }
}

KERNEL void logarithm(int n, const double *x, double least, double *y) {
  for (int i = 0; i < n; i += WIDTH) {
    store_within(y, i, n, vec_log(vec_max(load_within(x, i, n, 1), splat(least))));
  }
}

KERNEL void damp(int n, const double *x, const double *centre, double knee, double *y) {
  for (int i = 0; i < n; i += WIDTH) {
    const vec middle = load_within(centre, i, n, 0);
    const vec offset = (load_within(x, i, n, 0) - middle) * (1 / knee);
    const vec size = vec_min(vec_abs(offset), splat(1e100));
    const vec damped = knee * vec_log(size + vec_sqrt(size * size + 1));
    store_within(y, i, n, middle + vec_select((bits)(offset < 0), -damped, damped));
  }
}
