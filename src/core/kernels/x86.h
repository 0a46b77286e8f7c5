// What portable vectors cannot say in one instruction.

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
