// Finding the least, and sorting.

KERNEL int relax(const double *cost, int n, const double *f, double offset, double label,
                 double *distance, double *from) {
  vec least = splat(INFINITY), place = least, index;
  UNROLLED for (int lane = 0; lane < WIDTH; lane++) {
    index[lane] = lane;
  }
  for (int i = 0; i < n; i += WIDTH, index += WIDTH) {
    const vec offer = load_within(cost, i, n, INFINITY) - load(f + i) + offset;
    const vec before = load(distance + i), after = vec_min(offer, before);
    store(from + i, vec_select((bits)(offer < before), splat(label), load(from + i)));
    store(distance + i, after);
    place = vec_select((bits)(after < least), index, place);
    least = vec_min(after, least);
  }
  const double first =
      lane_min(vec_select((bits)(least == splat(lane_min(least))), place, splat(INFINITY)));
  return first < INFINITY ? (int)first : -1;
}

// Batcher's bitonic network has no branch that depends on the values, so each lane sorts a list of
// its own. In this form every exchange puts the lesser value first, so those that reach past the
// end of the list can be left out.

INLINE void exchange(vec *low, vec *high) {
  const vec least = vec_min(*low, *high);
  *high = vec_max(*low, *high);
  *low = least;
}

INLINE void exchange_stored(double *values, int low, int high) {
  UNROLLED for (int lane = 0; lane < BLOCK; lane += WIDTH) {
    vec a = load(values + low * BLOCK + lane), b = load(values + high * BLOCK + lane);
    exchange(&a, &b);
    store(values + low * BLOCK + lane, a);
    store(values + high * BLOCK + lane, b);
  }
}

INLINE void exchange_within(vec run[BLOCK], int partner) {
  UNROLLED for (int i = 0; i < BLOCK; i++) {
    if (i < (i ^ partner)) {
      exchange(run + i, run + (i ^ partner));
    }
  }
}

// The exchanges within a run of BLOCK values, in registers.
INLINE void order_run(double *values, bool first_time) {
  UNROLLED for (int lane = 0; lane < BLOCK; lane += WIDTH) {
    vec run[BLOCK];
    UNROLLED for (int i = 0; i < BLOCK; i++) {
      run[i] = load(values + i * BLOCK + lane);
    }
    if (first_time) {
      exchange_within(run, 1);
      exchange_within(run, 3);
      exchange_within(run, 1);
    }
    exchange_within(run, first_time ? 7 : 4);
    exchange_within(run, 2);
    exchange_within(run, 1);
    UNROLLED for (int i = 0; i < BLOCK; i++) {
      store(values + i * BLOCK + lane, run[i]);
    }
  }
}

// Sorts `n` values that rise and then fall, in a span of up to twice `half`.
KERNEL void merge_lanes(double *values, int n, int half) {
  if (half < BLOCK) {
    order_run(values, false);
    return;
  }
  for (int i = half; i < n; i++) {
    exchange_stored(values, i - half, i);
  }
  merge_lanes(values, min_int(n, half), half / 2);
  if (n > half) {
    merge_lanes(values + half * BLOCK, n - half, half / 2);
  }
}

KERNEL void sort_lanes(int n, double *values) {
  if (n == BLOCK) {
    order_run(values, true);
    return;
  }
  int half = BLOCK;
  while (2 * half < n) {
    half *= 2;
  }
  double *upper = values + half * BLOCK;
  sort_lanes(half, values);
  sort_lanes(n - half, upper);
  for (int i = half; i < n; i++) {
    exchange_stored(values, 2 * half - 1 - i, i);
  }
  merge_lanes(values, half, half / 2);
  merge_lanes(upper, n - half, half / 2);
}
