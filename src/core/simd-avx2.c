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

#include "kernels/table.h"
#endif
