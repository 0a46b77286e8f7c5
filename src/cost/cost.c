// The kinds of cost: a matrix, distances between points, and either with forbidden classes.
#include "cost.h"

#include <math.h>
#include <string.h>

// Narrow tiles stay in the cache. Each dozen coordinates calls for one more strip of columns, to
// repay the loading of a row, and a tile of few rows must be wide to repay its visit.
enum { COORDINATES_PER_STRIP = 12, MOST_STRIPS = 4, ROWS_PER_VISIT = 256, MOST_SHORT_STRIPS = 16 };
// Width costs a stored matrix nothing, and helps visits that compute a tile of their own, so long
// as the tiles are enough to share among threads.
enum { FEWEST_COLUMNS_TO_WIDEN = 512 };

static int tile_width(int n, int strips) {
  return BLOCK * max_int(strips, min_int(ROWS_PER_VISIT / n, MOST_SHORT_STRIPS));
}

static int strips_for(int dim) {
  return min_int(1 + dim / COORDINATES_PER_STRIP, MOST_STRIPS + (dim >= MANY_COORDINATES));
}

typedef struct {
  cost base;
  const double *values;
  size_t stride;
  const int *rows, *columns; // Null unless this is part of the matrix
} dense_cost;

static const double *dense_tile(const cost *self, int first, int count, double *buffer) {
  const dense_cost *dense = (const dense_cost *)self;
  if (self->stored) {
    return dense->values + first * dense->stride;
  }
  double *to = buffer;
  for (int j = first; j < first + count; j++) {
    const double *column = dense->values + dense->columns[j] * dense->stride;
    for (int i = 0; i < self->n; i++) {
      *to++ = column[dense->rows[i]];
    }
  }
  return buffer;
}

static const int *pick(host *h, const int *from, const int *index, int count) {
  int *picked = NEW(h, int, count);
  for (int k = 0; k < count; k++) {
    picked[k] = from == NULL ? index[k] : from[index[k]];
  }
  return picked;
}

static const cost *dense_subset(host *h, const cost *self, const int *rows, int n,
                                const int *columns, int m) {
  dense_cost *part = COPY(h, dense_cost, self, 1);
  part->base = (cost){n, m, tile_width(n, 1), 4, false, dense_tile, dense_subset};
  part->rows = pick(h, part->rows, rows, n);
  part->columns = pick(h, part->columns, columns, m);
  return &part->base;
}

const cost *cost_dense(host *h, const double *values, int n, int m) {
  const int strips = m >= FEWEST_COLUMNS_TO_WIDEN ? MOST_STRIPS : 1;
  dense_cost *dense = ZEROS(h, dense_cost, 1);
  dense->base = (cost){n, m, tile_width(n, strips), 0, true, dense_tile, dense_subset};
  dense->values = values;
  dense->stride = (size_t)n;
  return &dense->base;
}

typedef struct {
  cost base;
  cost_geometry geometry;
} point_cost;

static const double *point_tile(const cost *self, int first, int count, double *buffer) {
  const cost_geometry *points = geometry_of(self);
  simd->tile(&(tile_job){.x = &points->x,
                         .y = &points->y,
                         .function = points->function,
                         .factor = points->factor,
                         .count_x = self->n,
                         .first_y = first,
                         .count_y = count,
                         .out = buffer,
                         .stride = (size_t)self->n});
  return buffer;
}

const cost_geometry *geometry_of(const cost *c) {
  return c->tile == point_tile ? &((const point_cost *)c)->geometry : NULL;
}

double geometry_entry(const cost_geometry *geometry, int i, int j) {
  return geometry->factor *
         simd->pair(geometry->function, points_from(&geometry->x, i), points_from(&geometry->y, j));
}

static const cost *point_subset(host *h, const cost *self, const int *rows, int n,
                                const int *columns, int m) {
  const cost_geometry *points = geometry_of(self);
  return cost_between(h, points_subset(h, &points->x, rows, n),
                      points_subset(h, &points->y, columns, m), points->function, points->factor);
}

const cost *cost_between(host *h, packed_points x, packed_points y, pair_function function,
                         double factor) {
  const cost base = {x.count,         y.count, tile_width(x.count, strips_for(x.dim)),
                     1 + x.dim / 4.0, false,   point_tile,
                     point_subset};
  const point_cost points = {base, {x, y, function, factor}};
  return &COPY(h, point_cost, &points, 1)->base;
}

void cost_write_tile(const cost *c, int first, int count, double *to) {
  const double *values = c->tile(c, first, count, to);
  if (values != to) {
    memcpy(to, values, (size_t)count * (size_t)c->n * sizeof(double));
  }
}

typedef struct {
  cost base;
  const cost *inner;
  const int *row_class, *column_class;
} class_cost;

static const double *class_tile(const cost *self, int first, int count, double *buffer) {
  const class_cost *classes = (const class_cost *)self;
  cost_write_tile(classes->inner, first, count, buffer);
  for (int k = 0; k < count; k++) {
    const int wanted = classes->column_class[first + k];
    double *column = buffer + (size_t)k * (size_t)self->n;
    for (int i = 0; wanted > 0 && i < self->n; i++) {
      if (classes->row_class[i] > 0 && classes->row_class[i] != wanted) {
        column[i] = INFINITY;
      }
    }
  }
  return buffer;
}

static const cost *class_subset(host *h, const cost *self, const int *rows, int n,
                                const int *columns, int m) {
  const class_cost *classes = (const class_cost *)self;
  return cost_with_classes(h, classes->inner->subset(h, classes->inner, rows, n, columns, m),
                           pick(h, classes->row_class, rows, n),
                           pick(h, classes->column_class, columns, m));
}

const cost *cost_with_classes(host *h, const cost *base, const int *row_class,
                              const int *column_class) {
  const class_cost classes = {
      {base->n, base->m, base->tile_width, base->work + 1, false, class_tile, class_subset},
      base,
      row_class,
      column_class};
  return &COPY(h, class_cost, &classes, 1)->base;
}
