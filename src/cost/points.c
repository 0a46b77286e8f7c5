#include "points.h"

#include <string.h>

#include "../core/threads.h"

enum { CHUNK = 4 * BLOCK };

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
  return (packed_points){NEW(h, double, (size_t)strip_count(count) * BLOCK * dim), count, dim};
}

static void fill_strips(const packed_points *into, point_view from, int first_strip,
                        int end_strip) {
  // Coordinates go in runs, so that both sides of the copy use whole cache lines.
  for (int run = 0; run < from.dim; run += BLOCK) {
    for (int strip = first_strip; strip < end_strip; strip++) {
      const int first = strip * BLOCK, count = min_int(BLOCK, from.count - first);
      double *to = first_coordinate(into, first) + (size_t)run * BLOCK;
      for (int k = run; k < min_int(from.dim, run + BLOCK); k++, to += BLOCK) {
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
  }
}

void points_fill(packed_points *into, point_view from) {
  into->count = from.count;
  fill_strips(into, from, 0, strip_count(from.count));
}

typedef struct {
  packed_points into;
  point_view from;
} pack_job;

static void pack_strips(void *context, int item, int thread) {
  (void)thread;
  const pack_job *job = context;
  fill_strips(&job->into, job->from, item * BLOCK,
              min_int((item + 1) * BLOCK, strip_count(job->from.count)));
}

packed_points points_pack(host *h, point_view from) {
  pack_job job = {points_alloc(h, from.count, from.dim), from};
  const bool single_pass = h->single_pass;
  h->single_pass = false;
  parallel_each(h, divide_up(strip_count(from.count), BLOCK), (double)BLOCK * BLOCK * from.dim,
                pack_strips, &job);
  h->single_pass = single_pass;
  return job.into;
}

packed_points points_subset(host *h, const packed_points *from, const int *index, int count) {
  const packed_points subset = points_alloc(h, count, from->dim);
  for (int i = 0; i < strip_count(count) * BLOCK; i++) {
    double *to = first_coordinate(&subset, i);
    for (size_t k = 0; k < (size_t)from->dim * BLOCK; k += BLOCK) {
      to[k] = i < count ? point_coordinate(from, index[i], (int)(k / BLOCK)) : 0;
    }
  }
  return subset;
}

typedef struct {
  const packed_points *x;
  point_view y;
  packed_points *chunks;
  bool y_first;
  double *out;
} product_job;

static void multiply_chunk(void *context, int item, int thread) {
  const product_job *job = context;
  point_view part = job->y;
  part.values += (size_t)item * CHUNK * part.point_step;
  part.count = min_int(CHUNK, part.count - item * CHUNK);
  points_fill(job->chunks + thread, part);
  const packed_points *rows = job->y_first ? job->chunks + thread : job->x;
  const packed_points *columns = job->y_first ? job->x : job->chunks + thread;
  const size_t stride = (size_t)(job->y_first ? job->y.count : job->x->count);
  simd->tile(&(tile_job){.x = rows,
                         .y = columns,
                         .function = PAIR_PRODUCT,
                         .factor = 1,
                         .count_x = rows->count,
                         .count_y = columns->count,
                         .out = job->out + (size_t)item * CHUNK * (job->y_first ? 1 : stride),
                         .stride = stride});
}

void points_products(host *h, const packed_points *x, point_view y, bool y_first, double *out) {
  const scratch_block *mark = h->scratch;
  const int chunks = divide_up(y.count, CHUNK);
  const double work = CHUNK * (double)y.dim * (1 + x->count / 4.0);
  product_job job = {x, y, NEW(h, packed_points, threads_for(chunks * work)), y_first, out};
  for (int thread = 0; thread < threads_for(chunks * work); thread++) {
    job.chunks[thread] = points_alloc(h, CHUNK, y.dim);
  }
  parallel_each(h, chunks, work, multiply_chunk, &job);
  scratch_release(h, mark);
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
