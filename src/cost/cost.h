// A cost between n sources (rows) and m targets (columns). Solvers read it in tiles of whole
// columns, and never learn whether the entries are stored or computed.
#ifndef OTADAPT_COST_H
#define OTADAPT_COST_H

#include "../core/threads.h"
#include "points.h"

typedef struct cost cost;
struct cost {
  int n, m;
  int tile_width; // A multiple of BLOCK
  double work;    // Operations that one entry takes
  bool stored;    // Tiles are the matrix itself, and need no buffer
  // Columns [first, first + count), one after another. Runs inside threads.
  const double *(*tile)(const cost *self, int first, int count, double *buffer);
  // The cost between some rows and some columns.
  const cost *(*subset)(host *h, const cost *self, const int *rows, int n, const int *columns,
                        int m);
};

const cost *cost_dense(host *h, const double *values, int n, int m);
const cost *cost_between(host *h, packed_points x, packed_points y, pair_function function,
                         double factor);
// What a cost between points is made of.
typedef struct {
  packed_points x, y;
  pair_function function;
  double factor;
} cost_geometry;

// Null for any other kind of cost.
const cost_geometry *geometry_of(const cost *c);
double geometry_entry(const cost_geometry *geometry, int i, int j);

// Forbids the pairs whose classes are both known (above 0) and differ.
const cost *cost_with_classes(host *h, const cost *base, const int *row_class,
                              const int *column_class);

// Puts a tile in `to`, wherever the cost itself keeps it.
void cost_write_tile(const cost *c, int first, int count, double *to);

typedef struct {
  const double *values;
  int first, count; // Its columns
  int slice, thread;
} cost_tile;

// Visits every tile once, dealt to `slices` as parallel_items() does. `work` is what the visit
// spends on an entry.
typedef void (*tile_visit)(void *context, const cost_tile *tile);
void cost_scan(host *h, const cost *c, int slices, double work, tile_visit visit, void *context);

// The number of threads that a scan can keep busy.
int cost_threads(const cost *c);

static inline const double *tile_column(const cost_tile *tile, int n, int j) {
  return tile->values + (size_t)(j - tile->first) * (size_t)n;
}

void cost_write(host *h, const cost *c, double *matrix);

int *spaced_indices(host *h, int count, int among);
// The n x m matrix between some rows and some columns.
double *cost_part(host *h, const cost *c, const int *rows, int n, const int *columns, int m);
// The same, for `side` evenly spaced rows and as many columns.
double *cost_sample(host *h, const cost *c, int side);

#endif
