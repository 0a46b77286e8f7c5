// The entropic map in single precision: a patch of points, and a query in each lane.

// The weights of the strips that count for some query, and the first point of each such strip.
typedef struct {
  narrow_vec weights[PATCH];
  int firsts[PATCH / BLOCK], count;
} patch_strips;

// Exponents are raised by the depth, so that their sign tells which count.
INLINE void weigh_patch(const patch_job *job, int lane, patch_strips *kept) {
  const narrow_patch *patch = job->patch;
  const int dim = job->dim;
  float offsets[MOST_NEAR_DIMENSIONS][2 * WIDTH], levels[2 * WIDTH];
  UNROLLED for (int half = 0; half < 2 * WIDTH; half += WIDTH) {
    vec level = load(job->levels + lane + half) + patch->level + job->depth;
    for (int k = 0; k < dim; k++) {
      const vec offset =
          (load(job->queries + k * 2 * BLOCK + lane + half) - patch->centre[k]) * job->per_unit;
      level -= 0.5 * offset * offset;
      store_floats(offsets[k] + half, offset);
    }
    store_floats(levels + half, level);
  }
  int count = 0;
  const float *strip = patch->strips;
  for (int first = 0; first < patch->count; first += BLOCK, strip += (dim + 1) * BLOCK) {
    narrow_vec exponents[BLOCK];
    UNROLLED for (int i = 0; i < BLOCK; i++) {
      exponents[i] = load_narrow(levels) + strip[dim * BLOCK + i];
    }
    for (int k = 0; k < dim; k++) {
      UNROLLED for (int i = 0; i < BLOCK; i++) {
        exponents[i] += load_narrow(offsets[k]) * strip[k * BLOCK + i];
      }
    }
    narrow_bits signs = (narrow_bits)exponents[0];
    UNROLLED for (int i = 1; i < BLOCK; i++) {
      signs &= (narrow_bits)exponents[i];
    }
    if (any_narrow(~where_negative(signs))) {
      UNROLLED for (int i = 0; i < BLOCK; i++) {
        kept->weights[count * BLOCK + i] = (narrow_vec)((narrow_bits)narrow_exp2(exponents[i]) &
                                                        ~where_negative((narrow_bits)exponents[i]));
      }
      kept->firsts[count++] = first;
    }
  }
  kept->count = count;
}

INLINE void add_patch_lanes(const patch_job *job, int lane) {
  patch_strips kept;
  weigh_patch(job, lane, &kept);
  const int width = job->width;
  const double lowering = 1.0 / (double)(UINT64_C(1) << job->depth);
  float totals[2 * WIDTH] = {0};
  // The last strip of values comes first, since it ends in the ones that give the total weight.
  for (int first = width - BLOCK; first >= 0 && kept.count > 0; first -= BLOCK) {
    narrow_vec sums[BLOCK] = {{0}};
    for (int strip = 0; strip < kept.count; strip++) {
      const float *row = job->patch->values + (size_t)kept.firsts[strip] * width + first;
      UNROLLED for (int i = 0; i < BLOCK; i++, row += width) {
        UNROLLED for (int k = 0; k < BLOCK; k++) {
          sums[k] += kept.weights[strip * BLOCK + i] * row[k];
        }
      }
    }
    float found[BLOCK][2 * WIDTH];
    memcpy(found, sums, sizeof found);
    if (first == width - BLOCK) {
      memcpy(totals, found[BLOCK - 1], sizeof totals);
    }
    UNROLLED for (int k = 0; k < BLOCK; k++) {
      UNROLLED for (int half = 0; half < 2 * WIDTH; half += WIDTH) {
        double *out = job->sums + (size_t)(first + k) * 2 * BLOCK + lane + half;
        const vec sum = load_floats(found[k] + half) +
                        job->patch->origin[first + k] * load_floats(totals + half);
        store(out, load(out) + lowering * sum);
      }
    }
  }
}

KERNEL void add_patch(const patch_job *job) {
  for (int lane = 0; lane < 2 * BLOCK; lane += 2 * WIDTH) {
    add_patch_lanes(job, lane);
  }
}
