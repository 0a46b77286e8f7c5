#include "groups.h"

row_groups row_groups_new(host *h, int n, int m, const int *class_of, int classes) {
  row_groups g = {n,
                  m,
                  classes,
                  class_of,
                  NEW(h, int, n),
                  ZEROS(h, int, classes + 2),
                  NEW(h, double, 2 * ((size_t)n + 1) * threads_get()),
                  NEW(h, curve_point, m),
                  true};
  for (int i = 0; i < n; i++) {
    g.start[class_of[i] + 1] += class_of[i] > 0;
  }
  for (int c = 1; c <= classes; c++) {
    g.start[c + 1] += g.start[c];
  }
  for (int i = 0; i < n; i++) {
    if (class_of[i] > 0) {
      g.in_order &= g.start[class_of[i]] == i;
      g.order[g.start[class_of[i]]++] = i;
    }
  }
  return g;
}

const double *grouped_column(const row_groups *g, const double *plan, int j, int thread, int slot) {
  double *buffer = g->buffers + (size_t)(2 * thread + slot) * (g->n + 1);
  const double *column = plan + (size_t)j * g->n;
  if (g->in_order) {
    return column;
  }
  for (int k = 0, labelled = g->start[g->classes]; k < labelled; k++) {
    buffer[k] = column[g->order[k]];
  }
  return buffer;
}
