#include "simd.h"

#ifdef HAVE_AVX2
#include <immintrin.h>

#define WIDTH 4
#define TILE_COLUMNS 4
#define TARGET __attribute__((target("avx2,fma")))
#define KERNELS kernels_avx2
#define LEVEL_NAME "avx2"
#define INTRINSIC(name) _mm256_##name
#include "kernels/vector.h"
#include "kernels/x86.h"

INLINE unsigned lanes_below(vec a, vec b) {
  return (unsigned)_mm256_movemask_pd(_mm256_cmp_pd(a, b, _CMP_LT_OQ));
}

INLINE __m256i first_lanes(int count) {
  return _mm256_cmpgt_epi64(_mm256_set1_epi64x(count), _mm256_set_epi64x(3, 2, 1, 0));
}

INLINE vec load_some(const double *from, int count, double filler) {
  const __m256i mask = first_lanes(count);
  return vec_select((bits)mask, _mm256_maskload_pd(from, mask), splat(filler));
}

INLINE void store_some(double *to, int count, vec a) {
  _mm256_maskstore_pd(to, first_lanes(count), a);
}

#include "kernels/table.h"
#endif
