#include "products.h"

#include "long-points.h"

// Rows packed at a time: few enough to stay in the cache.
enum { CHUNK = 4 * BLOCK };

typedef struct {
  point_view x;
  packed_points y, *chunks;
  double *out;
} product_job;

static void multiply_chunk(void *context, int item, int thread) {
  const product_job *job = context;
  packed_points *chunk = job->chunks + thread;
  points_fill(chunk, view_part(job->x, item * CHUNK, CHUNK));
  simd->tile(&(tile_job){.x = chunk,
                         .y = &job->y,
                         .function = PAIR_PRODUCT,
                         .factor = 1,
                         .count_x = chunk->count,
                         .count_y = job->y.count,
                         .out = job->out + (size_t)item * CHUNK,
                         .stride = (size_t)job->x.count});
}

// The kernel takes one coordinate of `y` at a time, so it needs no copy if those are adjacent.
static packed_points second_factor(host *h, point_view y, int partners) {
  return y.coordinate_step == 1 ? points_in_place(h, y) : points_against(h, y, partners);
}

void packed_products(host *h, packed_points x, point_view y, double *out) {
  const scratch_block *mark = h->scratch;
  cost_write(h, cost_between(h, x, second_factor(h, y, x.count), PAIR_PRODUCT, 1), out);
  scratch_release(h, mark);
}

const cost *narrow_products(host *h, point_view x, point_view y) {
  const packed_points rows = points_narrowed(h, x, 1), columns = points_narrowed(h, y, 1);
  return cost_between(h, rows, columns, PAIR_NARROW_PRODUCT, 1);
}

void view_products(host *h, point_view x, point_view y, double *out) {
  const scratch_block *mark = h->scratch;
  if (are_few_and_long(y)) {
    pair_long_points(h, x, y, PAIR_PRODUCT, 1, out);
  } else if (x.count <= FEW_POINTS && y.count > CHUNK) {
    packed_products(h, points_against(h, x, y.count), y, out);
  } else {
    const int chunks = divide_up(x.count, CHUNK);
    const double work = CHUNK * (double)x.dim * (1 + y.count / 4.0);
    const int threads = threads_for(chunks * work);
    product_job job = {x, second_factor(h, y, x.count), NEW(h, packed_points, threads), out};
    for (int thread = 0; thread < threads; thread++) {
      job.chunks[thread] = points_alloc(h, min_int(CHUNK, x.count), x.dim);
    }
    parallel_each(h, chunks, work, multiply_chunk, &job);
  }
  scratch_release(h, mark);
}
