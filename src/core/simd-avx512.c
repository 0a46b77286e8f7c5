#include "simd.h"

#ifdef HAVE_AVX512
#include <immintrin.h>

#define WIDTH 8
#define TILE_COLUMNS 8
#define TARGET __attribute__((target("avx512f,avx512dq,fma")))
#define KERNELS kernels_avx512
#define LEVEL_NAME "avx512"
#define INTRINSIC(name) _mm512_##name
#include "kernels/vector.h"
#include "kernels/x86.h"

INLINE unsigned lanes_below(vec a, vec b) {
  return _mm512_cmp_pd_mask(a, b, _CMP_LT_OQ);
}

INLINE __mmask8 first_lanes(int count) {
  return (__mmask8)((1U << max_int(count, 0)) - 1);
}

INLINE vec load_some(const double *from, int count, double filler) {
  return _mm512_mask_loadu_pd(splat(filler), first_lanes(count), from);
}

INLINE void store_some(double *to, int count, vec a) {
  _mm512_mask_storeu_pd(to, first_lanes(count), a);
}

#include "kernels/table.h"
#endif
