#include "vertex.h"

exact_plan exact_plan_alloc(host *h, int n, int m) {
  const size_t most = (size_t)n + (size_t)m;
  return (exact_plan){
      {NEW(h, arc, most), 0, most}, NEW(h, double, most), NEW(h, double, n), NEW(h, double, m), 0};
}
