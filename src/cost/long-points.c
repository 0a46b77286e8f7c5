#include "long-points.h"

#include <math.h>
#include <string.h>

#include "../core/threads.h"

// A run of coordinates of two blocks of points, and the sums between them, stay in the cache.
enum { RUN = 128, BLOCK_POINTS = 192, SLICES = 16 };

bool are_few_and_long(point_view fixed) {
  return fixed.count <= FEW_POINTS && fixed.dim >= 2 * RUN * SLICES;
}

typedef struct {
  point_view x, y;
  pair_function function;
  packed_points *packed; // Two for each thread
  double *slice_sums;
} pairing;

static packed_points *pack_run(packed_points *into, point_view from, int run) {
  from.values += (size_t)run * RUN * from.coordinate_step;
  into->dim = from.dim = min_int(RUN, from.dim - run * RUN);
  points_fill(into, from);
  return into;
}

static void add_run(void *context, int run, int slice, int thread) {
  const pairing *job = context;
  const int n = job->x.count, m = job->y.count;
  simd->tile(&(tile_job){
      .x = pack_run(job->packed + 2 * thread, job->x, run),
      .y = pack_run(job->packed + 2 * thread + 1, job->y, run),
      .function = job->function,
      .factor = 1,
      .accumulate = true,
      .count_x = n,
      .count_y = m,
      .out = own_sums(job->slice_sums, n * m, divide_up(job->x.dim, RUN), SLICES, slice, run),
      .stride = (size_t)n});
}

void pair_long_points(host *h, point_view x, point_view y, pair_function function, double factor,
                      double *out) {
  const scratch_block *mark = h->scratch;
  const int most[] = {min_int(x.count, BLOCK_POINTS), min_int(y.count, BLOCK_POINTS)};
  const bool root = function == PAIR_EUCLIDEAN, single_pass = h->single_pass;
  pairing job = {.function = root ? PAIR_SQUARED : function,
                 .packed = NEW(h, packed_points, 2 * threads_get()),
                 .slice_sums = NEW(h, double, (size_t)SLICES *padded(most[0] * most[1]))};
  for (int k = 0; k < 2 * threads_get(); k++) {
    job.packed[k] = points_alloc(h, most[k % 2], RUN);
  }
  h->single_pass = false;
  for (int j = 0; j < y.count; j += BLOCK_POINTS) {
    for (int i = 0; i < x.count; i += BLOCK_POINTS) {
      job.x = view_part(x, i, BLOCK_POINTS);
      job.y = view_part(y, j, BLOCK_POINTS);
      const int n = job.x.count, m = job.y.count;
      parallel_items(h, divide_up(x.dim, RUN), SLICES, RUN * (n + m + n * m / 4.0), add_run, &job);
      add_slices(job.slice_sums, SLICES, n * m, job.slice_sums);
      for (int k = 0; k < n * m; k++) {
        const double sum = job.slice_sums[k];
        out[i + k % n + (size_t)(j + k / n) * x.count] = factor * (root ? sqrt(sum) : sum);
      }
    }
    if (single_pass) {
      host_progress(h, (double)(j + BLOCK_POINTS) / y.count);
    }
  }
  h->single_pass = single_pass;
  scratch_release(h, mark);
}
