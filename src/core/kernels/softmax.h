KERNEL softmax_sums softmax(const double *cost, int n, const double *f, double g, double entropy,
                            const double *shift, double *weights) {
  const double sharpness = 1 / entropy;
  const int end = padded(n);
  vec most = splat(-INFINITY);
  for (int i = 0; i < end; i += WIDTH) {
    // The large terms cancel before the small ones join, so an offset costs no accuracy.
    const vec slack = load(f + i) - load_within(cost, i, n, INFINITY) + g;
    const vec exponent = slack * sharpness + load(shift + i);
    store(weights + i, exponent);
    most = vec_max(exponent, most);
  }
  const double peak = lane_max(most);
  vec sum = {0}, cost_sum = {0};
  for (int i = 0; i < end; i += WIDTH) {
    // Fetch the next column while the arithmetic runs.
    __builtin_prefetch(cost + n + i);
    const vec weight = vec_exp(load(weights + i) - peak);
    store(weights + i, weight);
    sum += weight;
    cost_sum += weight * vec_min(load_within(cost, i, n, 0), splat(__DBL_MAX__));
  }
  return (softmax_sums){.peak = peak, .sum = lane_sum(sum), .cost_sum = lane_sum(cost_sum)};
}
