#include "candidates.h"

candidate_lists candidate_lists_new(host *h, size_t count, int length, double bound) {
  const candidate_lists lists = {NEW(h, candidate, count * length), length};
  for (size_t k = 0; k < count * length; k++) {
    lists.candidates[k] = (candidate){bound, 0, -1};
  }
  return lists;
}
