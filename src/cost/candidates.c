#include "candidates.h"

candidate_lists candidate_lists_new(host *h, size_t count, int length, double bound,
                                    const double *scales) {
  const candidate_lists lists = {NEW(h, candidate, count * length), length};
  for (size_t owner = 0; owner < count; owner++) {
    for (int k = 0; k < length; k++) {
      lists.candidates[owner * length + k] =
          (candidate){scales == NULL ? bound : bound * scales[owner], 0, -1};
    }
  }
  return lists;
}

double *discounts_new(host *h, int n) {
  double *table = NEW(h, double, n + DISCOUNT_STARTS);
  // Knuth's congruential generator, read by its top bits.
  uint64_t state = 1;
  for (int k = 0; k < n + DISCOUNT_STARTS; k++) {
    state = state * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    table[k] = 1 - (1 - LEAST_DISCOUNT) * 0x1p-32 * (uint32_t)(state >> 32);
  }
  return table;
}
