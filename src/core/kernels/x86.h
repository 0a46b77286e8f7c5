// What portable vectors cannot say in one instruction.

// R compiles with debugging information, and that on unrolled kernels would fill a tenth of the
// size that CRAN allows. The code is the same without it.
#ifndef __clang__
#pragma GCC optimize("no-var-tracking-assignments")
#endif

// GCC on Windows aligns the stack to 16 bytes, yet spills wide vectors with moves that need more
// (its bug 54412). These assembler macros make every such move an unaligned one, which is as quick.
#if defined(_WIN32) && !defined(__clang__)
#define UNALIGN(aligned, unaligned)                                                                \
  __asm__(".macro " aligned " operands:vararg\n" unaligned " \\operands\n.endm")
UNALIGN("vmovapd", "vmovupd");
UNALIGN("vmovaps", "vmovups");
UNALIGN("vmovdqa", "vmovdqu");
UNALIGN("vmovdqa32", "vmovdqu32");
UNALIGN("vmovdqa64", "vmovdqu64");
#endif

INLINE vec vec_min(vec a, vec b) {
  return INTRINSIC(min_pd)(a, b);
}

INLINE vec vec_max(vec a, vec b) {
  return INTRINSIC(max_pd)(a, b);
}

INLINE vec vec_sqrt(vec a) {
  return INTRINSIC(sqrt_pd)(a);
}

typedef float floats __attribute__((vector_size(WIDTH * sizeof(float))));

INLINE vec load_floats(const float *from) {
  floats narrow;
  memcpy(&narrow, from, sizeof narrow);
  return INTRINSIC(cvtps_pd)(narrow);
}

INLINE void store_floats(float *to, vec a) {
  const floats narrow = INTRINSIC(cvtpd_ps)(a);
  memcpy(to, &narrow, sizeof narrow);
}
