// Distances or products between two sets of points, 2 * WIDTH by TILE_COLUMNS at a time in
// registers. Distances subtract first. That costs one more operation than expanding the square,
// but it is accurate at any offset, and it gives equal points a distance of exactly zero.

INLINE vec add_term(pair_function function, vec sum, vec x, double y) {
  if (function == PAIR_NARROW_PRODUCT) {
    return (vec)((narrow_vec)sum + (narrow_vec)x * (narrow_vec)splat(y));
  }
  if (function == PAIR_PRODUCT) {
    return sum + x * y;
  }
  const vec difference = x - y;
  return function == PAIR_MANHATTAN ? sum + vec_abs(difference) : sum + difference * difference;
}

INLINE void register_tile(const tile_job *job, pair_function function, int i, int j, int first) {
  const int end = min_int(first + TILE_DEPTH, job->x->dim);
  const point_view x = points_from(job->x, job->first_x + i);
  const point_view y = points_from(job->y, job->first_y + j);
  const double *upper = x.values, *lower = points_from(job->x, job->first_x + i + WIDTH).values;
  vec sums[TILE_COLUMNS][2];
  UNROLLED for (int column = 0; column < TILE_COLUMNS; column++) {
    sums[column][0] = sums[column][1] = splat(0);
  }
  for (size_t k = (size_t)first; k < (size_t)end; k++) {
    const vec x0 = load(upper + k * x.coordinate_step), x1 = load(lower + k * x.coordinate_step);
    UNROLLED for (int column = 0; column < TILE_COLUMNS; column++) {
      const double value = y.values[k * y.coordinate_step + column * y.point_step];
      sums[column][0] = add_term(function, sums[column][0], x0, value);
      sums[column][1] = add_term(function, sums[column][1], x1, value);
    }
  }
  const int rows = job->count_x, columns = job->count_y - j;
  const bool finished = end == job->x->dim, accumulate = job->accumulate;
  const double factor = job->factor;
  const size_t stride = job->stride;
  double *out = job->out + (size_t)j * stride;
  UNROLLED for (int column = 0; column < TILE_COLUMNS; column++) {
    UNROLLED for (int half = 0; half < 2; half++) {
      if (column < columns) {
        vec sum = sums[column][half];
        if (function == PAIR_NARROW_PRODUCT) {
          sum = sum_of_halves(sum);
        }
        // A root needs the whole sum. Other functions are scaled a part at a time.
        if (function != PAIR_EUCLIDEAN) {
          sum *= factor;
        }
        if (first > 0 || accumulate) {
          sum += load_within(out + column * stride, i + half * WIDTH, rows, 0);
        }
        if (function == PAIR_EUCLIDEAN && finished) {
          sum = vec_sqrt(sum) * factor;
        }
        store_within(out + column * stride, i + half * WIDTH, rows, sum);
      }
    }
  }
}

INLINE void tile_of(const tile_job *job, pair_function function) {
  for (int first = 0; first < job->x->dim; first += TILE_DEPTH) {
    for (int i = 0; i < job->count_x; i += 2 * WIDTH) {
      for (int j = 0; j < job->count_y; j += TILE_COLUMNS) {
        register_tile(job, function, i, j, first);
      }
    }
  }
}

// Each case compiles to a loop of its own, with no test inside.
KERNEL void tile(const tile_job *job) {
  switch (job->function) {
  case PAIR_SQUARED:
    tile_of(job, PAIR_SQUARED);
    break;
  case PAIR_EUCLIDEAN:
    tile_of(job, PAIR_EUCLIDEAN);
    break;
  case PAIR_MANHATTAN:
    tile_of(job, PAIR_MANHATTAN);
    break;
  case PAIR_PRODUCT:
    tile_of(job, PAIR_PRODUCT);
    break;
  case PAIR_NARROW_PRODUCT:
    tile_of(job, PAIR_NARROW_PRODUCT);
    break;
  }
}

KERNEL double pair(pair_function function, point_view x, point_view y) {
  vec sum = splat(0);
  for (size_t k = 0; k < (size_t)x.dim; k++) {
    sum = add_term(function, sum, splat(x.values[k * x.coordinate_step]),
                   y.values[k * y.coordinate_step]);
  }
  return function == PAIR_EUCLIDEAN ? sqrt(sum[0]) : sum[0];
}
