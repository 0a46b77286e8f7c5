// The baseline, in the compiler's portable vectors: SSE2 on x86-64 and NEON on Arm.
#include "simd.h"

#include <math.h>

#define WIDTH 2
#ifdef __aarch64__
// Arm has a fused multiply-add, which compilers use unasked only in some modes, and twice the
// registers, which it needs to keep four of them in flight.
#define TILE_COLUMNS 8
#ifdef __clang__
#pragma STDC FP_CONTRACT ON
#else
#pragma GCC optimize("fp-contract=fast")
#endif
#else
#define TILE_COLUMNS 4
#endif
#define TARGET
#define KERNELS kernels_128
#define LEVEL_NAME "128-bit"
#include "kernels/vector.h"

INLINE vec vec_min(vec a, vec b) {
  return vec_select((bits)(a < b), a, b);
}

INLINE vec vec_max(vec a, vec b) {
  return vec_select((bits)(a > b), a, b);
}

INLINE unsigned lanes_below(vec a, vec b) {
  const bits below = (bits)(a < b);
  return (unsigned)((below[0] & 1U) | (below[1] & 2U));
}

INLINE vec load_some(const double *from, int count, double filler) {
  return (vec){count > 0 ? from[0] : filler, filler};
}

INLINE void store_some(double *to, int count, vec a) {
  if (count > 0) {
    to[0] = a[0];
  }
}

INLINE vec vec_sqrt(vec a) {
  return (vec){sqrt(a[0]), sqrt(a[1])};
}

INLINE vec load_floats(const float *from) {
  return (vec){from[0], from[1]};
}

INLINE void store_floats(float *to, vec a) {
  to[0] = (float)a[0];
  to[1] = (float)a[1];
}

#include "kernels/table.h"
