// Points laid out for the tile kernel.
#ifndef OTADAPT_POINTS_H
#define OTADAPT_POINTS_H

#include "../core/simd.h"

// So few points, or so long, that a packed copy would not stay in the cache and does not pay.
enum { FEW_POINTS = 500, MANY_COORDINATES = 2048 };

// The rows, or the columns, of a column-major matrix.
point_view matrix_rows(const double *values, int rows, int columns);
point_view matrix_columns(const double *values, int rows, int columns);
// Up to `count` points, from `first` on.
point_view view_part(point_view all, int first, int count);

static inline double point_coordinate(const packed_points *points, int i, int k) {
  const point_view view = points_from(points, i);
  return view.values[(size_t)k * view.coordinate_step];
}

packed_points points_alloc(host *h, int count, int dim);
// `into` must have room; its count is set. Safe inside a thread.
void points_fill(packed_points *into, point_view from);
packed_points points_pack(host *h, point_view from);
// The points times `factor`, which should bring the largest near 1, for PAIR_NARROW_PRODUCT.
packed_points points_narrowed(host *h, point_view from, double factor);
// Such a product is off by at most this share of the product of the two lengths.
static inline double narrow_rounding(const packed_points *points) {
  return (min_int(points->dim, TILE_DEPTH) + 4) * 0x1p-24;
}
// Copies the packed points again, after their values have changed.
void points_refresh(host *h, const packed_points *points, point_view from);
// Copies only the last few points, so `from` must outlive the result. The kernel reads such points
// as quickly if their coordinates are adjacent, or close together.
packed_points points_in_place(host *h, point_view from);
// Packs the points unless the copy would cost more than it saves, against this many `partners`.
packed_points points_against(host *h, point_view from, int partners);
packed_points points_subset(host *h, const packed_points *from, const int *index, int count);

double *transposed(host *h, const double *matrix, int rows, int columns);

#endif
