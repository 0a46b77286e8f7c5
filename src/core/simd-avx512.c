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

#include "kernels/table.h"
#endif
