// The large terms cancel before the small ones join, so an offset costs no accuracy.
INLINE vec exponent_at(const double *cost, int i, int n, const double *f, double g,
                       double sharpness, const double *shift) {
  return (load(f + i) - load_within(cost, i, n, INFINITY) + g) * sharpness + load(shift + i);
}

INLINE softmax_sums add_weights(const double *cost, int n, const double *f, double g,
                                double entropy, const double *shift, double peak, bool stored,
                                double *weights) {
  const double sharpness = 1 / entropy;
  vec sum = {0}, cost_sum = {0};
  for (int i = 0; i < padded(n); i += WIDTH) {
    // Fetch the next column while the arithmetic runs.
    __builtin_prefetch(cost + n + i);
    const vec exponent =
        stored ? load(weights + i) : exponent_at(cost, i, n, f, g, sharpness, shift);
    const vec weight = vec_exp(vec_min(splat(-LEAST_EXPONENT), exponent - peak));
    store(weights + i, weight);
    sum += weight;
    cost_sum += weight * vec_min(load_within(cost, i, n, 0), splat(__DBL_MAX__));
  }
  return (softmax_sums){.peak = peak, .sum = lane_sum(sum), .cost_sum = lane_sum(cost_sum)};
}

KERNEL softmax_sums weigh(const double *cost, int n, const double *f, double g, double entropy,
                          const double *shift, double peak, double *weights) {
  return add_weights(cost, n, f, g, entropy, shift, peak, false, weights);
}

// A guess at the peak will do if the sum is within this factor of 1, far from under- and overflow.
#define USABLE_SUM 1e20

KERNEL softmax_sums softmax(const double *cost, int n, const double *f, double g, double entropy,
                            const double *shift, double guess, double *weights) {
  const softmax_sums guessed = weigh(cost, n, f, g, entropy, shift, guess, weights);
  if (guessed.sum > 1 / USABLE_SUM && guessed.sum < USABLE_SUM) {
    return guessed;
  }
  const double sharpness = 1 / entropy;
  vec most = splat(-INFINITY);
  for (int i = 0; i < padded(n); i += WIDTH) {
    const vec exponent = exponent_at(cost, i, n, f, g, sharpness, shift);
    store(weights + i, exponent);
    most = vec_max(exponent, most);
  }
  return add_weights(cost, n, f, g, entropy, shift, lane_max(most), true, weights);
}

// The points that count for some query are first listed, without a branch, and only they are
// weighed.
INLINE void add_to_lanes(const leaf_job *job, int lane) {
  const vec least = load(job->least + lane), floor_exponent = splat(-job->depth);
  const double sharpness = 1 / job->entropy;
  vec weights[LEAF];
  const double *rows[LEAF];
  int kept = 0;
  for (int i = 0; i < job->count; i++) {
    const vec exponent =
        (least - (load(job->costs + i * 2 * BLOCK + lane) - job->f[i])) * sharpness;
    weights[kept] = exponent;
    rows[kept] = job->values + (size_t)i * job->width;
    kept += lanes_below(floor_exponent, exponent) != 0;
  }
  for (int i = 0; i < kept; i++) {
    weights[i] = (vec)((bits)moderate_exp(weights[i]) & (bits)(weights[i] > floor_exponent));
  }
  for (int first = 0; first < job->width && kept > 0; first += BLOCK) {
    double *out = job->sums + (size_t)first * 2 * BLOCK + lane;
    vec sums[BLOCK];
    UNROLLED for (int k = 0; k < BLOCK; k++) {
      sums[k] = load(out + k * 2 * BLOCK);
    }
    for (int i = 0; i < kept; i++) {
      UNROLLED for (int k = 0; k < BLOCK; k++) {
        sums[k] += weights[i] * rows[i][first + k];
      }
    }
    UNROLLED for (int k = 0; k < BLOCK; k++) {
      store(out + k * 2 * BLOCK, sums[k]);
    }
  }
}

KERNEL void add_leaf(const leaf_job *job) {
  for (int lane = 0; lane < job->queries; lane += WIDTH) {
    add_to_lanes(job, lane);
  }
}
