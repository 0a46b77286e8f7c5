#include "survey.h"

#include <math.h>
#include <string.h>

#include "threads.h"

enum { BAND = 256 };

static const double *column_of(matrix_view x, int k) {
  return x.values + (size_t)k * (size_t)x.rows;
}

// Every double from here on is whole, and only smaller ones convert to an integer safely.
static const double ALL_WHOLE = 0x1p53;

typedef struct {
  matrix_view x;
  column_survey found;
} survey_job;

static void survey_column(void *context, int k, int thread) {
  (void)thread;
  const survey_job *job = context;
  const double *column = column_of(job->x, k);
  double min = INFINITY, max = -INFINITY;
  int zeros = 0, fractions = 0, odd = 0;
  for (int i = 0; i < job->x.rows; i++) {
    min = lesser(column[i], min);
    max = greater(column[i], max);
    zeros += column[i] == 0;
  }
  for (int i = 0; i < job->x.rows && fractions == 0; i++) {
    const double size = lesser(fabs(column[i]), ALL_WHOLE);
    const int64_t whole = (int64_t)size;
    fractions |= (double)whole != size;
    odd |= (int)(whole & 1);
  }
  job->found.min[k] = min;
  job->found.max[k] = max;
  job->found.zeros[k] = zeros;
  job->found.fractions[k] = fractions;
  job->found.odd[k] = odd;
}

column_survey survey_columns(host *h, matrix_view x) {
  const int d = x.columns;
  survey_job job = {x,
                    {NEW(h, double, d), NEW(h, double, d), NEW(h, double, d), NEW(h, double, d),
                     NEW(h, double, d)}};
  parallel_each(h, d, 10 + 8.0 * x.rows, survey_column, &job);
  return job.found;
}

typedef struct {
  matrix_view x;
  row_pairs pairs;
  double *counts, *sums;
} gap_job;

// A product, with a log only when it nears the end of the range, costs far less than a log each.
static void gaps_of_column(void *context, int k, int thread) {
  (void)thread;
  const gap_job *job = context;
  const double *column = column_of(job->x, k);
  double product = 1, sum = 0;
  int count = 0;
  for (int p = 0; p < job->pairs.count; p++) {
    const double gap = fabs(column[job->pairs.first[p] - 1] - column[job->pairs.second[p] - 1]);
    count += gap > 0;
    product *= gap + (gap == 0);
    if (product < 1e-100 || product > 1e100) {
      sum += log(product);
      product = 1;
    }
  }
  job->counts[k] = count;
  job->sums[k] = sum + log(product);
}

void log_gaps(host *h, matrix_view x, row_pairs pairs, double *counts, double *sums) {
  parallel_each(h, x.columns, 40 + 10.0 * pairs.count, gaps_of_column,
                &(gap_job){x, pairs, counts, sums});
}

typedef struct {
  matrix_view x;
  const double *centre, *multiplier;
  double *out;
} extremes_job;

static void extremes_of_band(void *context, int band, int thread) {
  (void)thread;
  const extremes_job *job = context;
  const int first = band * BAND, count = min_int(BAND, job->x.rows - first);
  double largest[BAND] = {0};
  for (int k = 0; k < job->x.columns; k++) {
    const double *column = column_of(job->x, k) + first;
    const double centre = job->centre[k], multiplier = job->multiplier[k];
    for (int i = 0; i < count; i++) {
      largest[i] = greater(fabs(column[i] - centre) * multiplier, largest[i]);
    }
  }
  memcpy(job->out + first, largest, (size_t)count * sizeof(double));
}

void row_extremes(host *h, matrix_view x, const double *centre, const double *multiplier,
                  double *out) {
  parallel_each(h, divide_up(x.rows, BAND), 6.0 * BAND * x.columns, extremes_of_band,
                &(extremes_job){x, centre, multiplier, out});
}

typedef struct {
  matrix_view given;
  const double *moved, *keys;
  column_support support;
  double *out;
} support_job;

// Uniform on [0, 1). The key is cut to single precision, so that its last digits do not matter.
static double dither(double key, int column) {
  const float short_key = (float)key;
  uint32_t bits = 0;
  memcpy(&bits, &short_key, sizeof bits);
  uint64_t state = ((uint64_t)bits << 32U) + (uint64_t)column + 1;
  for (int round = 0; round < 3; round++) {
    state = (state ^ (state >> 29U)) * UINT64_C(0x9E3779B97F4A7C15);
  }
  return (double)(state >> 11U) / ALL_WHOLE;
}

static void restore_column(void *context, int k, int thread) {
  (void)thread;
  const support_job *job = context;
  const size_t at = (size_t)k * (size_t)job->given.rows;
  const double *given = job->given.values + at, *moved = job->moved + at;
  const double lower = job->support.lower[k], upper = job->support.upper[k];
  const bool fixed = job->support.fixed[k], zeros = job->support.zeros[k];
  const bool whole = job->support.whole[k];
  double *out = job->out + at;
  for (int i = 0; i < job->given.rows; i++) {
    double value = moved[i];
    if (fixed || (zeros && given[i] == 0)) {
      value = given[i];
    } else if (given[i] >= lower && given[i] <= upper) {
      value = lesser(greater(value, lower), upper);
      if (whole && given[i] == floor(given[i])) {
        value = floor(value + dither(job->keys[i], k));
      }
    }
    out[i] = value;
  }
}

void restore_support(host *h, matrix_view given, const double *moved, column_support support,
                     const double *keys, double *out) {
  parallel_each(h, given.columns, 10 + 8.0 * given.rows, restore_column,
                &(support_job){given, moved, keys, support, out});
}
