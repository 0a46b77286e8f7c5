// Points laid out for the tile kernel.
#ifndef OTADAPT_POINTS_H
#define OTADAPT_POINTS_H

#include "../core/simd.h"

// Coordinate k of point i is values[i * point_step + k * coordinate_step].
typedef struct {
  const double *values;
  int count, dim;
  size_t point_step, coordinate_step;
} point_view;

// The rows, or the columns, of a column-major matrix.
point_view matrix_rows(const double *values, int rows, int columns);
point_view matrix_columns(const double *values, int rows, int columns);

static inline double point_coordinate(const packed_points *points, int i, int k) {
  return points
      ->values[((size_t)(i / BLOCK) * (size_t)points->dim + (size_t)k) * BLOCK + i % BLOCK];
}

packed_points points_alloc(host *h, int count, int dim);
// `into` must have room; its count is set. Safe inside a thread.
void points_fill(packed_points *into, point_view from);
packed_points points_pack(host *h, point_view from);
packed_points points_subset(host *h, const packed_points *from, const int *index, int count);

// out[i + j * x->count] = <x[i], y[j]>, or with `y_first` its transpose, on several threads. Only a
// few points of `y` are packed at a time.
void points_products(host *h, const packed_points *x, point_view y, bool y_first, double *out);

double *transposed(host *h, const double *matrix, int rows, int columns);

#endif
