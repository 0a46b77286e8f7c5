// Two numbers in single precision share the place of one double, so that the tile kernel and its
// layouts serve both. Conversions work on the bits, which needs no instruction of any one level.

typedef float narrow_vec __attribute__((vector_size(WIDTH * sizeof(double))));

#define SIGN_BIT (UINT64_C(1) << 63)
#define UPPER_MAGNITUDE UINT64_C(0x7FFFFFFF00000000)
// The two formats' exponents differ by this factor, and by this many bits.
#define EXPONENT_BIAS 0x1p896
#define EXPONENT_BITS 3
// Smaller numbers become zero, since their products would be subnormal and slow.
#define LEAST_NARROW 1e-18

INLINE bits in_upper_half(vec a) {
  const vec kept = (vec)((bits)a & (bits)(vec_abs(a) > splat(LEAST_NARROW)));
  const bits wide = (bits)(kept * (1 / EXPONENT_BIAS));
  return (wide & SIGN_BIT) | (((wide << EXPONENT_BITS) + (UINT64_C(1) << 31)) & UPPER_MAGNITUDE);
}

INLINE vec sum_of_halves(vec a) {
  const bits sum = (bits)((narrow_vec)a + (narrow_vec)((bits)a << 32));
  return (vec)((sum & SIGN_BIT) | ((sum & UPPER_MAGNITUDE) >> EXPONENT_BITS)) * EXPONENT_BIAS;
}

KERNEL void narrow(int dim, const double *strip, size_t step, double factor, double *narrowed) {
  for (int k = 0; k < dim; k += 2, strip += 2 * step, narrowed += BLOCK) {
    UNROLLED for (int i = 0; i < BLOCK; i += WIDTH) {
      const vec second = k + 1 < dim ? load(strip + step + i) : splat(0);
      store(narrowed + i,
            (vec)(in_upper_half(factor * load(strip + i)) | in_upper_half(factor * second) >> 32));
    }
  }
}

typedef uint32_t narrow_bits __attribute__((vector_size(WIDTH * sizeof(double))));

INLINE narrow_vec load_narrow(const float *from) {
  narrow_vec a;
  memcpy(&a, from, sizeof a);
  return a;
}

// 2^x to 3e-7, by interpolation at Chebyshev's nodes, for x from -120 to 120.
INLINE narrow_vec narrow_exp2(narrow_vec x) {
  const float round_to_integer = 0x1.8p23F;
  const narrow_vec rounded = x + round_to_integer, r = x - (rounded - round_to_integer);
  narrow_vec series = r * 0.00133908634F + 0.00967603192F;
  series = series * r + 0.0555035711F;
  series = series * r + 0.240221075F;
  series = series * r + 0.693147188F;
  series = series * r + 1.00000008F;
  return (narrow_vec)((narrow_bits)series + ((narrow_bits)rounded << 23));
}

INLINE narrow_bits where_negative(narrow_bits a) {
  return 0 - (a >> 31);
}

INLINE bool any_narrow(narrow_bits mask) {
  return lanes_below(splat(0), (vec)(((bits)mask | (bits)mask << 32) & (bits)splat(1))) != 0;
}
