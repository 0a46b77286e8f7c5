#include "columns.h"

#include <math.h>
#include <string.h>

#include "simd.h"
#include "threads.h"

// Rows are taken this many at a time, so that they stay in the cache across the columns.
enum { BAND = 256 };

typedef struct {
  matrix_view x;
  double *out;
  const double *origin, *multiplier, *addend;
  double number;
} column_job;

static size_t column_start(matrix_view x, int k) {
  return (size_t)k * (size_t)x.rows;
}

static double entry_or(const double *values, int k, double absent) {
  return values == NULL ? absent : values[k];
}

static void map_column(void *context, int k, int thread) {
  (void)thread;
  const column_job *job = context;
  const size_t at = column_start(job->x, k);
  simd->rescale(job->x.rows, job->x.values + at, entry_or(job->origin, k, 0),
                entry_or(job->multiplier, k, 1), entry_or(job->addend, k, 0), job->out + at);
}

void map_columns(host *h, matrix_view x, const double *origin, const double *multiplier,
                 const double *addend, double *out) {
  parallel_each(h, x.columns, 10 + x.rows, map_column,
                &(column_job){x, out, origin, multiplier, addend, 0});
}

typedef struct {
  matrix_view x;
  const double *weights;
  int weighed_row;
  moments found;
} moments_job;

// Deviations are first taken from one of the column's own values, so an offset costs no accuracy.
static void measure_column(void *context, int k, int thread) {
  (void)thread;
  const moments_job *job = context;
  const double *column = job->x.values + column_start(job->x, k), first = column[job->weighed_row];
  const double shift = simd->powers(job->x.rows, column, first, 0, job->weights).first;
  const power_sums sums = simd->powers(job->x.rows, column, first, shift, job->weights);
  job->found.mean[k] = first + shift;
  job->found.variance[k] = sums.second;
  job->found.kurtosis[k] = sums.fourth / sums.second / sums.second;
}

moments column_moments(host *h, matrix_view x, const double *weights) {
  moments_job job = {
      x,
      weights,
      0,
      {NEW(h, double, x.columns), NEW(h, double, x.columns), NEW(h, double, x.columns)}};
  while (weights[job.weighed_row] == 0) {
    job.weighed_row++;
  }
  parallel_each(h, x.columns, 30 + 2.0 * x.rows, measure_column, &job);
  return job.found;
}

static void damp_column(void *context, int k, int thread) {
  (void)thread;
  const column_job *job = context;
  const size_t at = column_start(job->x, k);
  simd->damp(job->x.rows, job->x.values + at, job->origin + at, job->number, job->out + at);
}

void damp_columns(host *h, matrix_view x, const double *centre, double knee, double *out) {
  parallel_each(h, x.columns, 4.0 * x.rows, damp_column,
                &(column_job){.x = x, .out = out, .origin = centre, .number = knee});
}

static void shorten_band(void *context, int band, int thread) {
  (void)thread;
  const column_job *job = context;
  const int first = band * BAND, count = min_int(BAND, job->x.rows - first);
  double factors[BAND] = {0}, squares[BAND];
  for (int k = 0; k < job->x.columns; k++) {
    const double *from = job->x.values + column_start(job->x, k) + first;
    simd->times(count, from, from, squares);
    simd->axpy(count, 1, squares, factors);
  }
  for (int i = 0; i < count; i++) {
    factors[i] = 1 / sqrt(factors[i] + job->number + TINY);
  }
  for (int k = 0; k < job->x.columns; k++) {
    const size_t at = column_start(job->x, k) + first;
    simd->times(count, job->x.values + at, factors, job->out + at);
  }
}

void unit_rows(host *h, matrix_view x, double offset, double *out) {
  parallel_each(h, divide_up(x.rows, BAND), 2.0 * BAND * x.columns, shorten_band,
                &(column_job){.x = x, .out = out, .number = offset});
}

static void softmax_band(void *context, int band, int thread) {
  (void)thread;
  const column_job *job = context;
  const int first = band * BAND, count = min_int(BAND, job->x.rows - first);
  double peaks[BAND], sums[BAND] = {0};
  memcpy(peaks, job->x.values + first, (size_t)count * sizeof(double));
  for (int k = 1; k < job->x.columns; k++) {
    simd->maxima(count, job->x.values + column_start(job->x, k) + first, peaks);
  }
  for (int k = 0; k < job->x.columns; k++) {
    const size_t at = column_start(job->x, k) + first;
    double *weights = memmove(job->out + at, job->x.values + at, (size_t)count * sizeof(double));
    simd->axpy(count, -1, peaks, weights);
    simd->exponential(count, 1, weights, weights);
    simd->axpy(count, 1, weights, sums);
  }
  for (int i = 0; i < count; i++) {
    sums[i] = 1 / sums[i];
  }
  for (int k = 0; k < job->x.columns; k++) {
    double *weights = job->out + column_start(job->x, k) + first;
    simd->times(count, weights, sums, weights);
  }
}

void softmax_rows(host *h, matrix_view scores, double *out) {
  parallel_each(h, divide_up(scores.rows, BAND), 4.0 * BAND * scores.columns, softmax_band,
                &(column_job){.x = scores, .out = out});
}

typedef struct {
  sparse_entries shares;
  matrix_view x;
  const double *empty; // Zero for a row with entries, and NaN for one without
  size_t count;
  double *out;
} means_job;

static void average_column(void *context, int k, int thread) {
  (void)thread;
  const means_job *job = context;
  const sparse_entries shares = job->shares;
  const double *from = job->x.values + column_start(job->x, k);
  double *to = memcpy(job->out + k * job->count, job->empty, job->count * sizeof(double));
  for (size_t e = 0; e < shares.count; e++) {
    to[shares.row[e] - 1] += shares.mass[e] * from[shares.column[e] - 1];
  }
}

void sparse_means(host *h, sparse_entries weights, matrix_view x, int count, double *out) {
  double *shares = NEW(h, double, weights.count), *totals = ZEROS(h, double, count);
  for (size_t e = 0; e < weights.count; e++) {
    totals[weights.row[e] - 1] += weights.mass[e];
  }
  for (size_t e = 0; e < weights.count; e++) {
    shares[e] = weights.mass[e] / totals[weights.row[e] - 1];
  }
  for (int r = 0; r < count; r++) {
    totals[r] = totals[r] > 0 ? 0 : NAN;
  }
  weights.mass = shares;
  parallel_each(h, x.columns, 2.0 * (double)weights.count + count, average_column,
                &(means_job){weights, x, totals, (size_t)count, out});
}
