// For projecting a column on the non-negative ones of a given sum.

KERNEL void divide(int n, const double *x, const double *y, double *quotient) {
  for (int i = 0; i < n; i += WIDTH) {
    store_within(quotient, i, n, load_within(x, i, n, 0) / load_within(y, i, n, 1));
  }
}

KERNEL clipped_sums clip(int n, const double *x, const double *slopes, double shift, double *y,
                         double *y_slopes) {
  vec sum = {0}, slope = {0};
  for (int i = 0; i < n; i += WIDTH) {
    const vec rate = load_within(slopes, i, n, 0), value = load_within(x, i, n, 0) + shift * rate;
    const bits positive = (bits)(value > splat(0));
    sum += (vec)(positive & (bits)value);
    slope += (vec)(positive & (bits)rate);
    store_within(y, i, n, (vec)(positive & (bits)value));
    store_within(y_slopes, i, n, (vec)(positive & (bits)rate));
  }
  return (clipped_sums){lane_sum(sum), lane_sum(slope)};
}
