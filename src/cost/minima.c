#include "minima.h"

#include <math.h>

// Plain values are read as columns of this length.
enum { STRETCH = 1024 };

typedef struct {
  int n;
  const double *given;
  double *minima;
  cost_range *ranges;
} minima_job;

static void lower_rows(void *context, const cost_tile *tile) {
  const minima_job *job = context;
  cost_range range = job->ranges[tile->slice];
  for (int j = tile->first; j < tile->first + tile->count; j++) {
    simd->survey(tile_column(tile, job->n, j), job->n, job->given == NULL ? 0 : job->given[j],
                 job->minima + (size_t)tile->slice * padded(job->n), &range);
  }
  job->ranges[tile->slice] = range;
}

cost_range cost_row_minima(host *h, const cost *c, const double *g, double *f) {
  const scratch_block *mark = h->scratch;
  const int slices = cost_threads(c);
  const size_t stride = (size_t)padded(c->n);
  minima_job job = {c->n, g, scratch_filled(h, slices * stride, INFINITY),
                    NEW(h, cost_range, slices)};
  cost_range range = {INFINITY, -INFINITY, false, false};
  for (int slice = 0; slice < slices; slice++) {
    job.ranges[slice] = range;
  }
  cost_scan(h, c, slices, 1, lower_rows, &job);
  for (int slice = 0; slice < slices; slice++) {
    for (int i = 0; i < c->n; i++) {
      f[i] = lesser(job.minima[i], job.minima[slice * stride + i]);
      job.minima[i] = f[i];
    }
    range.min = lesser(range.min, job.ranges[slice].min);
    range.max = greater(range.max, job.ranges[slice].max);
    range.forbidden |= job.ranges[slice].forbidden;
    range.missing |= job.ranges[slice].missing;
  }
  scratch_release(h, mark);
  return range;
}

cost_range range_of_values(host *h, const double *values, size_t count) {
  const scratch_block *mark = h->scratch;
  const size_t columns = count / STRETCH, rest = count % STRETCH;
  double *minima = scratch_filled(h, STRETCH, INFINITY);
  cost_range range = {INFINITY, -INFINITY, false, false};
  if (columns > 0) {
    range = cost_row_minima(h, cost_dense(h, values, STRETCH, (int)columns), NULL, minima);
  }
  if (rest > 0) {
    simd->survey(values + count - rest, (int)rest, 0, minima, &range);
  }
  scratch_release(h, mark);
  return range;
}

static void lower_columns(void *context, const cost_tile *tile) {
  const minima_job *job = context;
  for (int j = tile->first; j < tile->first + tile->count; j++) {
    job->minima[j] = simd->column_min(tile_column(tile, job->n, j), job->n, job->given);
  }
}

void cost_column_minima(host *h, const cost *c, const double *f, double *g) {
  const scratch_block *mark = h->scratch;
  minima_job job = {c->n, COPY(h, double, f, c->n), g, NULL};
  cost_scan(h, c, cost_threads(c), 1, lower_columns, &job);
  scratch_release(h, mark);
}
