#include "entropic-plan.h"

#include <math.h>
#include <string.h>

#include "../cost/kd-near.h"
#include "../cost/products.h"
#include "entropic-map.h"

// Up to this many columns of values, dot products beat the tile kernel.
enum { NARROW = 4, WIDE = 256 };

typedef struct {
  entropic_plan plan;
  size_t stride;
  double *weights; // A tile for each thread
  const double *column_mass, *values;
  int width;
  bool normalise;
  packed_points packed_values;
  double *products, *out;
} reader;

static reader reader_new(host *h, entropic_plan plan, double *out) {
  const cost *c = plan.cost;
  const size_t stride = (size_t)padded(c->n);
  plan.f = memcpy(ZEROS(h, double, stride), plan.f, (size_t)c->n * sizeof(double));
  plan.shift = memcpy(ZEROS(h, double, stride), plan.shift, (size_t)c->n * sizeof(double));
  return (reader){.plan = plan,
                  .stride = stride,
                  .weights = ZEROS(h, double, cost_threads(c) * stride * c->tile_width),
                  .normalise = true,
                  .out = out};
}

static double *tile_weights(const reader *r, const cost_tile *tile, int j) {
  return r->weights + (tile->thread * r->plan.cost->tile_width + j - tile->first) * r->stride;
}

// Returns what the weights must be divided by, which is 0 if the column can reach no row.
static double weigh_column(const reader *r, const cost_tile *tile, int j) {
  const entropic_plan *plan = &r->plan;
  const int n = plan->cost->n;
  const double *column = tile_column(tile, n, j);
  const double g = plan->g != NULL ? plan->g[j] : simd->column_min(column, n, plan->f);
  const softmax_sums found =
      simd->softmax(column, n, plan->f, g, plan->entropy, plan->shift, 0, tile_weights(r, tile, j));
  return r->normalise ? found.sum : exp(g / plan->entropy - found.peak);
}

static void write_weights(const reader *r, const cost_tile *tile, int j, double mass, double *to) {
  simd->rescale(r->plan.cost->n, tile_weights(r, tile, j), 0, mass / weigh_column(r, tile, j), 0,
                to);
}

static void write_columns(void *context, const cost_tile *tile) {
  const reader *r = context;
  const int n = r->plan.cost->n;
  for (int j = tile->first; j < tile->first + tile->count; j++) {
    double *column = r->out + (size_t)j * n;
    if (r->column_mass[j] > 0) {
      write_weights(r, tile, j, r->column_mass[j], column);
    } else {
      memset(column, 0, (size_t)n * sizeof(double));
    }
  }
}

void entropic_matrix(host *h, entropic_plan plan, const double *column_mass, double *matrix) {
  const scratch_block *mark = h->scratch;
  reader r = reader_new(h, plan, matrix);
  r.column_mass = column_mass;
  cost_scan(h, plan.cost, cost_threads(plan.cost), 4, write_columns, &r);
  scratch_release(h, mark);
}

// products[k + j * width] is column k of the values times column j of the tile's weights.
static void multiply_tile(const reader *r, const cost_tile *tile, double *products) {
  const int n = r->plan.cost->n;
  const double *weights = tile_weights(r, tile, tile->first);
  if (r->width <= NARROW) {
    for (int k = 0; k < r->width * tile->count; k++) {
      products[k] =
          simd->dot(n, r->values + (size_t)(k % r->width) * n, weights + k / r->width * r->stride);
    }
    return;
  }
  // The tile's room is a whole number of strips, so all of it can be read in place.
  const packed_points columns = {
      .count = tile->count, .dim = n, .in_place = {weights, padded(tile->count), n, r->stride, 1}};
  simd->tile(&(tile_job){.x = &r->packed_values,
                         .y = &columns,
                         .function = PAIR_PRODUCT,
                         .factor = 1,
                         .count_x = r->width,
                         .count_y = tile->count,
                         .out = products,
                         .stride = (size_t)r->width});
}

static void average_columns(void *context, const cost_tile *tile) {
  const reader *r = context;
  const cost *c = r->plan.cost;
  double *products = r->products + (size_t)tile->thread * r->width * c->tile_width;
  for (int j = tile->first; j < tile->first + tile->count; j++) {
    write_weights(r, tile, j, 1, tile_weights(r, tile, j));
  }
  multiply_tile(r, tile, products);
  for (size_t k = 0; k < (size_t)r->width; k++) {
    for (int j = 0; j < tile->count; j++) {
      r->out[k * c->m + tile->first + j] = products[k + (size_t)j * r->width];
    }
  }
}

void entropic_means(host *h, entropic_plan plan, const double *values, int width, bool normalise,
                    double *means) {
  if (normalise && has_near_leaves(plan.cost)) {
    entropic_near_means(h, plan.cost, plan.entropy, plan.f, plan.shift, values, width, means);
    return;
  }
  const scratch_block *mark = h->scratch;
  const cost *c = plan.cost;
  const int threads = cost_threads(c);
  reader r = reader_new(h, plan, means);
  r.normalise = normalise;
  // Then the whole plan is smaller than the values, and one product reads them only once.
  if (width >= greater(c->m, WIDE)) {
    r.out = NEW(h, double, (size_t)c->n * c->m);
    r.column_mass = scratch_filled(h, (size_t)c->m, 1);
    cost_scan(h, c, threads, 4, write_columns, &r);
    packed_products(h, points_pack(h, matrix_columns(r.out, c->n, c->m)),
                    matrix_columns(values, c->n, width), means);
  } else {
    r.values = values;
    r.width = width;
    r.products = NEW(h, double, (size_t)threads *width * c->tile_width);
    if (width > NARROW) {
      r.packed_values = points_pack(h, matrix_columns(values, c->n, width));
    }
    cost_scan(h, c, threads, 4 + width / 4.0, average_columns, &r);
  }
  scratch_release(h, mark);
}
