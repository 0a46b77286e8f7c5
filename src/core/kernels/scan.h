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

// A page ahead, since the processor's own prefetching stops at the end of each.
#define PREFETCH_AHEAD 512

INLINE int first_below(const column_search *s, int from, int to, bool has_discount) {
  const vec column_bound = splat(s->bound);
  for (int i = from; i < to; i += WIDTH) {
    __builtin_prefetch(s->cost + i + PREFETCH_AHEAD);
    const vec reduced = load_within(s->cost, i, to, INFINITY) - load(s->f + i) - s->g;
    const vec key = has_discount ? vec_max(reduced, reduced * load(s->discount + i)) : reduced;
    const unsigned below = lanes_below(key, vec_max(load(s->row_bound + i), column_bound));
    if (below != 0) {
      return i + __builtin_ctz(below);
    }
  }
  return to;
}

KERNEL int next_below(const column_search *search, int from, int to) {
  return search->discount == NULL ? first_below(search, from, to, false)
                                  : first_below(search, from, to, true);
}

// The plane moves each query by `shift`, and the nearest point of the box to that is the cheapest.
KERNEL box_reach reach(pair_function function, double factor, int dim, const box_axis *box,
                       const box_queries *queries) {
  vec closest = splat(INFINITY);
  unsigned served = 0;
  UNROLLED for (int lane = 0; lane < BLOCK; lane += WIDTH) {
    vec distance = {0}, rise = {0};
    for (int k = 0; k < dim; k++) {
      const vec y = load(queries->strip + k * BLOCK + lane);
      const vec x = vec_min(vec_max(y + box[k].shift, splat(box[k].low)), splat(box[k].high));
      distance = add_term(function, distance, x - y, 0);
      rise += box[k].shift * (x - box[k].low);
    }
    distance = function == PAIR_EUCLIDEAN ? vec_sqrt(distance) : distance;
    const vec least = factor * (distance * (1 - BOX_ROUNDING) - 2 * rise) - box[dim].low;
    const vec reduced = least - load(queries->g + lane);
    closest = vec_min(reduced, closest);
    served |=
        (lanes_below(reduced, splat(INFINITY)) & ~lanes_below(load(queries->bound + lane), reduced))
        << lane;
  }
  return (box_reach){lane_min(closest), served};
}
