// Stands in for zero under a logarithm or a division, far enough from subnormal numbers.
#define LEAST_MASS 1e-200

KERNEL curve_point mixed_entropy(int n, const double *from, const double *to, double t) {
  vec value = {0}, slope = {0}, curvature = {0};
  for (int i = 0; i < n; i += WIDTH) {
    const vec start = load_within(from, i, n, 0), end = load_within(to, i, n, 0);
    const vec x = (1 - t) * start + t * end, change = end - start;
    const vec positive = vec_max(x, splat(LEAST_MASS)), logarithm = vec_log(positive);
    value += x * logarithm;
    slope += change * logarithm;
    curvature += change * (change / positive);
  }
  return (curve_point){lane_sum(value), lane_sum(slope), lane_sum(curvature)};
}
