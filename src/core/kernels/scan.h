// Searches along a column of the cost.

KERNEL void survey(const double *cost, int n, double g, double *row_min, cost_range *range) {
  const vec infinity = splat(INFINITY);
  vec least = infinity, most = -infinity;
  bits forbidden = {0}, missing = {0};
  for (int i = 0; i < n; i += WIDTH) {
    const vec c = load_within(cost, i, n, cost[0]);
    const bits infinite = (bits)(c == infinity);
    forbidden |= infinite;
    missing |= ~(bits)(c <= infinity);
    least = vec_min(c, least);
    most = vec_max(vec_select(infinite, -infinity, c), most);
    store(row_min + i, vec_min(c - g, load(row_min + i)));
  }
  range->min = lesser(lane_min(least), range->min);
  range->max = greater(lane_max(most), range->max);
  range->forbidden |= lanes_below(splat(0), vec_select(forbidden, splat(1), splat(0))) != 0;
  range->missing |= lanes_below(splat(0), vec_select(missing, splat(1), splat(0))) != 0;
}

KERNEL double column_min(const double *cost, int n, const double *f) {
  vec least = splat(INFINITY);
  for (int i = 0; i < n; i += WIDTH) {
    least = vec_min(load_within(cost, i, n, INFINITY) - load(f + i), least);
  }
  return lane_min(least);
}

KERNEL int next_below(const double *cost, int from, int to, const double *f, double g, double bound,
                      const double *row_bound) {
  const vec column_bound = splat(bound);
  for (int i = from; i < to; i += WIDTH) {
    const vec reduced = load_within(cost, i, to, INFINITY) - load(f + i) - g;
    const unsigned below = lanes_below(reduced, vec_max(load(row_bound + i), column_bound));
    if (below != 0) {
      return i + __builtin_ctz(below);
    }
  }
  return to;
}
