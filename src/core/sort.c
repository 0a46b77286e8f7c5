// Values are dealt to buckets of equal width, and so again within each crowded bucket. They are
// then so nearly in order that an insertion sort finishes in one pass.
#include "sort.h"

#include <math.h>
#include <string.h>

#include "simd.h"

// Most buckets should hold at most one value, but their counts should stay in the cache. Beyond
// that size, a first deal to few buckets makes runs that fit in it.
enum { BUCKETS_PER_VALUE = 3, MOST_IN_CACHE = 1 << 15, FEW_BUCKETS = 1 << 10, CROWD = 16 };

// Up to this length a sorting network is quicker, on vectors wider than the baseline's.
enum { MOST_TOGETHER = 2048 };

static int bucket_count(int count) {
  return count > MOST_IN_CACHE ? FEW_BUCKETS : BUCKETS_PER_VALUE * count;
}

sort_space sort_space_new(host *h, int capacity) {
  const int together = BLOCK * padded(min_int(capacity, MOST_TOGETHER));
  return (sort_space){NEW(h, double, max_int(capacity, together)), NEW(h, int, capacity),
                      NEW(h, int, BUCKETS_PER_VALUE *min_int(capacity, MOST_IN_CACHE) + 1),
                      NEW(h, int, 2 * (capacity / CROWD + 1))};
}

typedef struct {
  double least, most;
} extent;

// Two chains of comparisons run faster than one.
static extent extent_of(const double *values, int count) {
  extent even = {values[count - 1], values[count - 1]}, odd = even;
  for (int k = 0; k + 1 < count; k += 2) {
    even = (extent){lesser(even.least, values[k]), greater(even.most, values[k])};
    odd = (extent){lesser(odd.least, values[k + 1]), greater(odd.most, values[k + 1])};
  }
  return (extent){lesser(even.least, odd.least), greater(even.most, odd.most)};
}

// Deals the run from `first` to `end`, and adds its crowded buckets to the `pending` ones.
static int deal(sort_space space, double *values, int *order, int first, int end, int pending) {
  const extent run = extent_of(values + first, end - first);
  if (run.least == run.most) {
    return pending;
  }
  const int buckets = bucket_count(end - first);
  // A power of two keeps the buckets of the narrowest run from being infinitely many to a unit,
  // and the width of the widest from overflowing.
  const double width = run.most - run.least;
  const double zoom = width < TINY ? 0x1p100 : (isinf(width) ? 0.25 : 1);
  const double origin = run.least * zoom, per_unit = buckets / (run.most * zoom - origin);
  int *next = memset(space.bucket_ends, 0, (size_t)(buckets + 1) * sizeof(int));
  for (int k = first; k < end; k++) {
    next[(int)((values[k] * zoom - origin) * per_unit)]++;
  }
  for (int bucket = 0, start = first; bucket <= buckets; bucket++) {
    const int size = next[bucket];
    if (size > CROWD) {
      space.pending[pending++] = start;
      space.pending[pending++] = start + size;
    }
    next[bucket] = start;
    start += size;
  }
  for (int k = first; k < end; k++) {
    const int place = next[(int)((values[k] * zoom - origin) * per_unit)]++;
    space.values[place] = values[k];
    if (order != NULL) {
      space.order[place] = order[k];
    }
  }
  memcpy(values + first, space.values + first, (size_t)(end - first) * sizeof(double));
  if (order != NULL) {
    memcpy(order + first, space.order + first, (size_t)(end - first) * sizeof(int));
  }
  return pending;
}

// Most disorder is between neighbours, and a swap without a branch removes that.
static void swap_neighbours(double *values, int count) {
  double held = values[0];
  for (int k = 1; k < count; k++) {
    const double value = values[k];
    values[k - 1] = lesser(held, value);
    held = greater(held, value);
  }
  values[count - 1] = held;
}

static void insert_each(double *values, int *order, int count) {
  for (int k = 1; k < count; k++) {
    const double value = values[k];
    for (int place = k; place > 0 && value < values[place - 1]; place--) {
      values[place] = values[place - 1];
      values[place - 1] = value;
      if (order != NULL) {
        const int moved = order[place];
        order[place] = order[place - 1];
        order[place - 1] = moved;
      }
    }
  }
}

void sort_values(sort_space space, double *values, int *order, int count) {
  for (int k = 0; order != NULL && k < count; k++) {
    order[k] = k;
  }
  for (int pending = deal(space, values, order, 0, count, 0); pending > 0;) {
    pending -= 2;
    pending =
        deal(space, values, order, space.pending[pending], space.pending[pending + 1], pending);
  }
  if (order == NULL) {
    swap_neighbours(values, count);
  }
  insert_each(values, order, count);
}

bool sorts_together(int count) {
  return count <= MOST_TOGETHER && simd != simd_level(0);
}

void sort_lists(sort_space space, double *values, int count, int lists) {
  // Spare lanes sort the last list again, and write it again.
  double *list[BLOCK];
  for (int k = 0; k < BLOCK; k++) {
    list[k] = values + (size_t)min_int(k, lists - 1) * count;
  }
  double *lanes = space.values;
  for (int i = 0; i < count; i++) {
    _Pragma("GCC unroll 8") for (int k = 0; k < BLOCK; k++) {
      *lanes++ = list[k][i];
    }
  }
  for (int place = count * BLOCK; place < padded(count) * BLOCK; place++) {
    space.values[place] = INFINITY;
  }
  simd->sort_lanes(padded(count), space.values);
  for (int i = 0; i < count; i++) {
    _Pragma("GCC unroll 8") for (int k = 0; k < BLOCK; k++) {
      list[k][i] = space.values[i * BLOCK + k];
    }
  }
}
