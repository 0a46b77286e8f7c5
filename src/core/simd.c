#include "simd.h"

extern const simd_kernels kernels_128, kernels_avx2, kernels_avx512;

const simd_kernels *simd = &kernels_128;

int simd_level_count(void) {
#ifdef HAVE_AVX512
  if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq")) {
    return 3;
  }
#endif
#ifdef HAVE_AVX2
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
    return 2;
  }
#endif
  return 1;
}

const simd_kernels *simd_level(int level) {
  switch (level) {
#ifdef HAVE_AVX512
  case 2:
    return &kernels_avx512;
#endif
#ifdef HAVE_AVX2
  case 1:
    return &kernels_avx2;
#endif
  default:
    return &kernels_128;
  }
}
