// A column kept as those of its blocks of BLOCK rows that matter. Values are stored in single
// precision, to halve the memory traffic, and are always combined in double precision.

INLINE int pack(int n, double factor, const double *x, const double *row_factor, block_sieve sieve,
                bool by_lot, float *values, int32_t *rows) {
  const vec smallest_float = splat(1e-37);
  int count = 0, passed = 0;
  for (int i = 0; i < n; i += BLOCK, sieve.lot += LOT_STEP) {
    vec value[BLOCK / WIDTH], most = splat(0);
    UNROLLED for (int k = 0; k < BLOCK / WIDTH; k++) {
      value[k] = factor * load(x + i + k * WIDTH) * load(row_factor + i + k * WIDTH);
      most = vec_max(value[k], most);
    }
    const double lot = by_lot ? 0x1p-32 * sieve.lot : 0;
    const bool wanted = lanes_below(splat(sieve.least + sieve.certain * lot), most) != 0;
    if (by_lot && !wanted) {
      continue;
    }
    const double weight = by_lot ? greater(1, sieve.certain / lane_max(most)) : 1;
    UNROLLED for (int k = 0; k < BLOCK / WIDTH; k++) {
      store_floats(values + (size_t)count * BLOCK + k * WIDTH,
                   vec_select((bits)(value[k] > smallest_float), weight * value[k], splat(0)));
    }
    rows[count] = i;
    count += wanted | sieve.whole;
    passed += wanted;
  }
  return passed;
}

KERNEL int blocks_pack(int n, double factor, const double *x, const double *row_factor,
                       block_sieve sieve, float *values, int32_t *rows) {
  return sieve.certain > 0 ? pack(n, factor, x, row_factor, sieve, true, values, rows)
                           : pack(n, factor, x, row_factor, sieve, false, values, rows);
}

INLINE vec block_product(vec sum, const float *values, const double *x) {
  UNROLLED for (int k = 0; k < BLOCK; k += WIDTH) {
    sum += load_floats(values + k) * load(x + k);
  }
  return sum;
}

KERNEL double blocks_dot(int count, const float *values, const int32_t *rows, const double *x) {
  vec sums[4] = {{0}, {0}, {0}, {0}};
  int block = 0;
  for (; block + 4 <= count; block += 4) {
    UNROLLED for (int k = 0; k < 4; k++) {
      sums[k] = block_product(sums[k], values + (size_t)(block + k) * BLOCK, x + rows[block + k]);
    }
  }
  for (; block < count; block++) {
    sums[0] = block_product(sums[0], values + (size_t)block * BLOCK, x + rows[block]);
  }
  return lane_sum((sums[0] + sums[1]) + (sums[2] + sums[3]));
}

INLINE void add_blocks(int count, const float *values, const int32_t *rows, double factor,
                       bool squared, double *y) {
  for (int block = 0; block < count; block++) {
    // The next column follows this one, which the dot product left in the cache.
    __builtin_prefetch(values + (size_t)(count + block) * BLOCK);
    UNROLLED for (int k = 0; k < BLOCK; k += WIDTH) {
      double *to = y + rows[block] + k;
      const vec value = load_floats(values + (size_t)block * BLOCK + k);
      store(to, load(to) + factor * (squared ? value * value : value));
    }
  }
}

KERNEL void blocks_axpy(int count, const float *values, const int32_t *rows, double factor,
                        bool squared, double *y) {
  if (squared) {
    add_blocks(count, values, rows, factor, true, y);
  } else {
    add_blocks(count, values, rows, factor, false, y);
  }
}

// Whole columns, a PANEL at a time, share each load of `x` and each store to `y`.
KERNEL void panel_dot(int n, const float *values, const double *x, double *sums) {
  vec sum[PANEL] = {{0}};
  for (int i = 0; i < n; i += BLOCK) {
    UNROLLED for (int column = 0; column < PANEL; column++) {
      sum[column] = block_product(sum[column], values + (size_t)column * n + i, x + i);
    }
  }
  UNROLLED for (int column = 0; column < PANEL; column++) {
    sums[column] = lane_sum(sum[column]);
  }
}

KERNEL void panel_axpy(int n, const float *values, const double *factors, double *y) {
  vec factor[PANEL];
  UNROLLED for (int column = 0; column < PANEL; column++) {
    factor[column] = splat(factors[column]);
  }
  for (int i = 0; i < n; i += WIDTH) {
    // The panel is in the cache by now, so the memory is free to fetch half of the next one.
    __builtin_prefetch(values + (size_t)PANEL * n + 2 * i, 0, 2);
    vec sum = load(y + i);
    UNROLLED for (int column = 0; column < PANEL; column++) {
      sum += factor[column] * load_floats(values + (size_t)column * n + i);
    }
    store(y + i, sum);
  }
}
