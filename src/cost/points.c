#include "points.h"

#include <string.h>

#include "../core/threads.h"

point_view matrix_rows(const double *values, int rows, int columns) {
  return (point_view){values, rows, columns, 1, (size_t)rows};
}

point_view matrix_columns(const double *values, int rows, int columns) {
  return (point_view){values, columns, rows, (size_t)rows, 1};
}

static int strip_count(int count) {
  return 2 * divide_up(count, 2 * BLOCK);
}

static double *first_coordinate(const packed_points *points, int i) {
  return points->values + (size_t)(i / BLOCK) * (size_t)points->dim * BLOCK + i % BLOCK;
}

packed_points points_alloc(host *h, int count, int dim) {
  double *values = NEW(h, double, (size_t)strip_count(count) * BLOCK * dim);
  return (packed_points){.values = values, .count = count, .dim = dim};
}

// Writes `width` coordinates of the strip that starts at point `first`, from coordinate `run` on.
static inline void fill_run(point_view from, int first, int run, int width, double *to) {
  const int count = min_int(BLOCK, from.count - first);
  for (int k = run; k < run + width; k++, to += BLOCK) {
    const size_t at = first * from.point_step + k * from.coordinate_step;
    if (count == BLOCK && from.point_step == 1) {
      memcpy(to, from.values + at, BLOCK * sizeof(double));
      continue;
    }
    for (int i = 0; i < BLOCK; i++) {
      to[i] = i < count ? from.values[at + i * from.point_step] : 0;
    }
  }
}

// Strips from `first_strip` up to `end_strip`, and likewise for coordinates.
typedef struct {
  int first_strip, end_strip, first, end;
} strip_range;

static void narrow_run(point_view from, int first, int run, int width, double factor, double *to) {
  if (from.point_step == 1 && first + BLOCK <= from.count) {
    simd->narrow(width, from.values + first + run * from.coordinate_step, from.coordinate_step,
                 factor, to);
    return;
  }
  double wide[BLOCK * BLOCK];
  fill_run(from, first, run, width, wide);
  simd->narrow(width, wide, BLOCK, factor, to);
}

static void fill_strips(const packed_points *into, point_view from, strip_range p) {
  // Coordinates go in runs, so that both sides of the copy use whole cache lines.
  for (int run = p.first; run < p.end; run += BLOCK) {
    const int width = min_int(BLOCK, from.dim - run);
    for (int first = p.first_strip * BLOCK; first < p.end_strip * BLOCK; first += BLOCK) {
      double *strip = first_coordinate(into, first);
      if (into->narrowing == 0) {
        fill_run(from, first, run, width, strip + (size_t)run * BLOCK);
      } else {
        narrow_run(from, first, run, width, into->narrowing, strip + (size_t)run / 2 * BLOCK);
      }
    }
  }
}

void points_fill(packed_points *into, point_view from) {
  into->count = from.count;
  fill_strips(into, from, (strip_range){0, strip_count(from.count), 0, from.dim});
}

typedef struct {
  packed_points into;
  point_view from;
} pack_job;

static void pack_strips(void *context, int item, int thread) {
  (void)thread;
  const pack_job *job = context;
  const int end = min_int((item + 1) * BLOCK, strip_count(job->from.count));
  fill_strips(&job->into, job->from, (strip_range){item * BLOCK, end, 0, job->from.dim});
}

static void pack_coordinates(void *context, int item, int thread) {
  (void)thread;
  const pack_job *job = context;
  const int end = min_int((item + 1) * BLOCK, job->from.dim);
  fill_strips(&job->into, job->from,
              (strip_range){0, strip_count(job->from.count), item * BLOCK, end});
}

void points_refresh(host *h, const packed_points *points, point_view from) {
  pack_job job = {*points, view_part(from, points->in_place.count, from.count)};
  const bool single_pass = h->single_pass;
  h->single_pass = false;
  // Each thread reads its part of the memory in order.
  if (from.point_step == 1 && from.dim >= BLOCK * BLOCK) {
    parallel_each(h, divide_up(from.dim, BLOCK), (double)BLOCK * job.from.count, pack_coordinates,
                  &job);
  } else {
    parallel_each(h, divide_up(strip_count(job.from.count), BLOCK),
                  (double)BLOCK * BLOCK * from.dim, pack_strips, &job);
  }
  h->single_pass = single_pass;
}

packed_points points_pack(host *h, point_view from) {
  const packed_points points = points_alloc(h, from.count, from.dim);
  points_refresh(h, &points, from);
  return points;
}

packed_points points_narrowed(host *h, point_view from, double factor) {
  packed_points points = points_alloc(h, from.count, divide_up(from.dim, 2));
  points.narrowing = factor;
  points_refresh(h, &points, from);
  return points;
}

point_view view_part(point_view all, int first, int count) {
  all.values += (size_t)first * all.point_step;
  all.count = min_int(count, all.count - first);
  return all;
}

packed_points points_in_place(host *h, point_view from) {
  const int whole = from.count - from.count % (2 * BLOCK);
  packed_points points = points_pack(h, view_part(from, whole, from.count));
  points.count = from.count;
  points.in_place = view_part(from, 0, whole);
  return points;
}

packed_points points_against(host *h, point_view from, int partners) {
  const bool few_and_long = from.count <= FEW_POINTS && from.dim >= MANY_COORDINATES;
  const bool in_place = from.point_step == 1 && (partners <= BLOCK || few_and_long);
  return (in_place ? points_in_place : points_pack)(h, from);
}

packed_points points_subset(host *h, const packed_points *from, const int *index, int count) {
  const packed_points subset = points_alloc(h, count, from->dim);
  for (int i = 0; i < strip_count(count) * BLOCK; i++) {
    double *to = first_coordinate(&subset, i);
    const point_view point = points_from(from, index[i < count ? i : 0]);
    for (size_t k = 0; k < (size_t)from->dim; k++) {
      to[k * BLOCK] = i < count ? point.values[k * point.coordinate_step] : 0;
    }
  }
  return subset;
}

double *transposed(host *h, const double *matrix, int rows, int columns) {
  double *result = NEW(h, double, (size_t)rows *columns);
  for (int first = 0; first < rows; first += BLOCK) {
    for (size_t k = 0; k < (size_t)columns; k++) {
      for (int i = first; i < min_int(rows, first + BLOCK); i++) {
        result[k + (size_t)i * columns] = matrix[i + k * rows];
      }
    }
  }
  return result;
}
