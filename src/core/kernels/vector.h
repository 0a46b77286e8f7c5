// Vectors of WIDTH doubles. The including file adds the few operations that differ by level.
#include <math.h>
#include <string.h>

#define INLINE static inline __attribute__((always_inline)) TARGET
#define KERNEL static TARGET

typedef double vec __attribute__((vector_size(WIDTH * sizeof(double))));
typedef uint64_t bits __attribute__((vector_size(WIDTH * sizeof(double))));

INLINE vec splat(double value) {
  return value - (vec){0};
}

INLINE vec load(const double *from) {
  vec a;
  memcpy(&a, from, sizeof a);
  return a;
}

INLINE void store(double *to, vec a) {
  memcpy(to, &a, sizeof a);
}

// The first `count` lanes, which are fewer than all and may be fewer than none.
INLINE vec load_some(const double *from, int count, double filler);
INLINE void store_some(double *to, int count, vec a);

// The entries from[i], from[i + 1], ... of an array of n, and `filler` past its end.
INLINE vec load_within(const double *from, int i, int n, double filler) {
  return __builtin_expect(i + WIDTH <= n, 1) ? load(from + i) : load_some(from + i, n - i, filler);
}

INLINE void store_within(double *to, int i, int n, vec a) {
  if (__builtin_expect(i + WIDTH <= n, 1)) {
    store(to + i, a);
  } else {
    store_some(to + i, n - i, a);
  }
}

INLINE vec vec_select(bits mask, vec yes, vec no) {
  return (vec)((mask & (bits)yes) | (~mask & (bits)no));
}

INLINE vec vec_abs(vec a) {
  return (vec)((bits)a & (UINT64_MAX >> 1));
}

INLINE double lane_sum(vec a) {
  UNROLLED for (int half = WIDTH / 2; half > 0; half /= 2) {
    UNROLLED for (int lane = 0; lane < half; lane++) {
      a[lane] += a[lane + half];
    }
  }
  return a[0];
}

INLINE double lane_min(vec a) {
  double least = a[0];
  UNROLLED for (int lane = 1; lane < WIDTH; lane++) {
    least = lesser(a[lane], least);
  }
  return least;
}

INLINE double lane_max(vec a) {
  return -lane_min(-a);
}
