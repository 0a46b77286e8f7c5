// A five-point Laplacian on part of a grid, and its multigrid preconditioner.
#ifndef OTADAPT_GRID_H
#define OTADAPT_GRID_H

#include "../core/threads.h"

// All the channels of a pixel travel together.
typedef float pixel __attribute__((vector_size(4 * sizeof(float))));

// A cell's links to the next row and the next column, and the inverse of its diagonal, which also
// counts links to fixed pixels. All are zero for a cell that is not an unknown.
typedef struct {
  float down, right, diagonal, inverse;
} stencil;

// Column-major, with a border of empty cells all round.
typedef struct grid {
  int rows, columns;
  size_t stride;
  stencil *stencils;
  pixel *rhs, *solution;
  struct grid *coarser;
} grid;

static inline size_t grid_cell(const grid *g, int row, int column) {
  return (size_t)(row + 1) + (size_t)(column + 1) * g->stride;
}

static inline pixel grid_neighbours(const grid *g, const pixel *values, size_t cell) {
  const stencil *s = g->stencils + cell;
  const pixel *v = values + cell;
  const ptrdiff_t across = (ptrdiff_t)g->stride;
  return s[-1].down * v[-1] + s->down * v[1] + s[-across].right * v[-across] + s->right * v[across];
}

grid *grid_new(host *h, int rows, int columns);
pixel *grid_field(host *h, const grid *g);
// Builds the coarser grids, once the stencils are set.
void grid_coarsen(host *h, grid *g);
// One V-cycle from zero: a symmetric, positive definite approximation of the solution for `rhs`.
void grid_cycle(host *h, const grid *g);
// Solves for `rhs`, which it uses up, until no pixel is likely to be off by `tolerance`.
pixel *grid_solve(host *h, grid *g, double tolerance);

#endif
