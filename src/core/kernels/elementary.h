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

KERNEL void axpy(int n, double factor, const double *x, double *y) {
  for (int i = 0; i < n; i += WIDTH) {
    store_within(y, i, n, load_within(y, i, n, 0) + factor * load_within(x, i, n, 0));
  }
}

KERNEL double dot(int n, const double *x, const double *y) {
  vec sum = {0}, other = {0};
  for (int i = 0; i < n; i += WIDTH) {
    const vec next = other + load_within(x, i, n, 0) * load_within(y, i, n, 0);
    other = sum;
    sum = next;
  }
  return lane_sum(sum + other);
}
