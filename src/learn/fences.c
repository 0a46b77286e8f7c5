#include "fences.h"

#include <math.h>

#include "../core/threads.h"

enum { LEAST_ROWS_INSIDE = 8 };

typedef struct {
  matrix_view x;
  int count;
  double *lists; // Room for count + 1 values for each thread
  double *out;
} fence_job;

// The value of this `rank` from the top, counted from 0, among sign * column[i]. Few values enter
// the list of the largest, so the pass costs about one comparison a cell.
static double from_the_top(const double *column, int n, double sign, int rank, double *largest) {
  for (int k = 0; k <= rank; k++) {
    largest[k] = -INFINITY;
  }
  double bar = -INFINITY;
  for (int i = 0; i < n; i++) {
    const double value = sign * column[i];
    if (value > bar) {
      int place = rank;
      for (; place > 0 && largest[place - 1] < value; place--) {
        largest[place] = largest[place - 1];
      }
      largest[place] = value;
      bar = largest[rank];
    }
  }
  return bar;
}

static void fence_column(void *context, int k, int thread) {
  const fence_job *job = context;
  const int n = job->x.rows;
  const double *column = job->x.values + (size_t)k * n;
  double *list = job->lists + (size_t)thread * (job->count + 1), *out = job->out + (size_t)k * n;
  double low = -INFINITY, high = INFINITY;
  if (n - 2 * job->count >= LEAST_ROWS_INSIDE) {
    const double top = from_the_top(column, n, 1, job->count, list);
    const double bottom = -from_the_top(column, n, -1, job->count, list);
    if (top > bottom) {
      low = bottom - (top - bottom) / 2;
      high = top + (top - bottom) / 2;
    }
  }
  for (int i = 0; i < n; i++) {
    out[i] = lesser(greater(column[i], low), high);
  }
}

void fence_columns(host *h, matrix_view x, int count, double *out) {
  const double work = 6.0 * x.rows;
  double *lists = NEW(h, double, (size_t)threads_for(work * x.columns) * (count + 1));
  parallel_each(h, x.columns, work, fence_column, &(fence_job){x, count, lists, out});
}
