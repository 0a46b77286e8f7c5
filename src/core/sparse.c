#include "sparse.h"

#include <string.h>

#include "simd.h"
#include "threads.h"

// Results are written this many rows at a time, which fills whole cache lines of each column.
enum { BAND = 16 };

typedef struct {
  sparse_columns sparse;
  const double *turned, *addend;
  int width, stride;
  double *sums, *out;
} crossprod_job;

static void multiply_band(void *context, int band, int thread) {
  const crossprod_job *job = context;
  const sparse_columns sparse = job->sparse;
  const size_t stride = (size_t)job->stride;
  const int first = band * BAND, count = min_int(BAND, sparse.columns - first);
  double *sums =
      memset(job->sums + (size_t)thread * BAND * stride, 0, BAND * stride * sizeof *sums);
  for (int j = 0; j < count; j++) {
    for (int e = sparse.starts[first + j]; e < sparse.starts[first + j + 1]; e++) {
      simd->axpy(job->stride, sparse.values[e], job->turned + sparse.rows[e] * stride,
                 sums + j * stride);
    }
  }
  for (int k = 0; k < job->width; k++) {
    double *column = job->out + (size_t)k * sparse.columns + first;
    for (int j = 0; j < count; j++) {
      column[j] = sums[j * stride + k] + job->addend[k];
    }
  }
}

void sparse_crossprod(host *h, sparse_columns sparse, matrix_view turned, const double *addend,
                      double *out) {
  const int stride = padded(turned.rows), bands = divide_up(sparse.columns, BAND);
  double *aligned = ZEROS(h, double, (size_t)stride *turned.columns);
  for (size_t i = 0; i < (size_t)turned.columns; i++) {
    memcpy(aligned + i * stride, turned.values + i * turned.rows, turned.rows * sizeof(double));
  }
  const double work = stride * (BAND + (double)sparse.starts[sparse.columns] / max_int(bands, 1));
  double *sums = NEW(h, double, (size_t)threads_for(bands * work) * BAND * stride);
  parallel_each(h, bands, work, multiply_band,
                &(crossprod_job){sparse, aligned, addend, turned.rows, stride, sums, out});
}
