// A coarse cell is a 2 x 2 block of fine ones, and inherits their links, whatever the mask's shape.
// Summed links would make the coarse problem twice too stiff, so they are halved. Smoothing is
// red-black Gauss-Seidel, whose result does not depend on the threads.
#include "grid.h"

#include <string.h>

// A fixed pixel stays nearer than half a coarse cell, so its links weaken less.
static const float LINK_SHARE = 0.5F, FIXED_SHARE = 0.58F;
// A diagonal that exceeds its links by less than this share has no fixed neighbour.
static const float ROUNDING = 1e-6F;
// Coarse grids are cheap, and their links approximate, so they get more smoothing.
enum { FINE_SWEEPS = 2, COARSE_SWEEPS = 4 };

typedef struct {
  char *start;
  size_t bytes;
} clear_job;

static void clear_column(void *context, int column, int thread) {
  (void)thread;
  const clear_job *job = context;
  memset(job->start + column * job->bytes, 0, job->bytes);
}

static void *empty_cells(host *h, const grid *g, size_t size) {
  const int columns = g->columns + 3;
  clear_job job = {scratch_alloc(h, g->stride * columns, size), g->stride * size};
  parallel_each(h, columns, 4.0 * g->rows, clear_column, &job);
  return job.start;
}

pixel *grid_field(host *h, const grid *g) {
  return empty_cells(h, g, sizeof(pixel));
}

grid *grid_new(host *h, int rows, int columns) {
  grid *g = NEW(h, grid, 1);
  *g = (grid){.rows = rows, .columns = columns, .stride = (size_t)rows + 3};
  g->stencils = empty_cells(h, g, sizeof(stencil));
  g->rhs = grid_field(h, g);
  g->solution = grid_field(h, g);
  return g;
}

static void coarsen_column(void *context, int column, int thread) {
  (void)thread;
  const grid *fine = context, *coarse = fine->coarser;
  const ptrdiff_t across = (ptrdiff_t)fine->stride;
  for (int row = 0; row < coarse->rows; row++) {
    const stencil *s = fine->stencils + grid_cell(fine, 2 * row, 2 * column);
    float fixed = 0;
    for (int k = 0; k < 4; k++) {
      const stencil *t = s + k % 2 + k / 2 * across;
      const float rest = t->diagonal - (t->down + t->right + t[-1].down + t[-across].right);
      fixed += rest > ROUNDING * t->diagonal ? rest : 0;
    }
    const float down = s[1].down + s[across + 1].down,
                right = s[across].right + s[across + 1].right;
    const float before = s[-1].down + s[across - 1].down + s[-across].right + s[1 - across].right;
    const float diagonal = LINK_SHARE * (down + right + before) + FIXED_SHARE * fixed;
    coarse->stencils[grid_cell(coarse, row, column)] =
        (stencil){LINK_SHARE * down, LINK_SHARE * right, diagonal, diagonal > 0 ? 1 / diagonal : 0};
  }
}

void grid_coarsen(host *h, grid *g) {
  for (; g->rows > 1 || g->columns > 1; g = g->coarser) {
    g->coarser = grid_new(h, divide_up(g->rows, 2), divide_up(g->columns, 2));
    parallel_each(h, g->coarser->columns, 20.0 * g->rows, coarsen_column, g);
  }
}

typedef struct {
  const grid *grid;
  int colour;
} sweep;

static void relax_column(void *context, int column, int thread) {
  (void)thread;
  const sweep *job = context;
  const grid g = *job->grid;
  const size_t end = grid_cell(&g, g.rows, column);
  for (size_t cell = grid_cell(&g, (column + job->colour) % 2, column); cell < end; cell += 2) {
    g.solution[cell] =
        (g.rhs[cell] + grid_neighbours(&g, g.solution, cell)) * g.stencils[cell].inverse;
  }
}

// The first red sweep, whose neighbours are all zero.
static void start_column(void *context, int column, int thread) {
  (void)thread;
  const grid g = *(const grid *)context;
  const size_t end = grid_cell(&g, g.rows, column);
  for (size_t cell = grid_cell(&g, column % 2, column); cell < end; cell += 2) {
    g.solution[cell] = g.rhs[cell] * g.stencils[cell].inverse;
  }
}

// A black sweep has just left residuals in the red cells alone.
static void restrict_column(void *context, int column, int thread) {
  (void)thread;
  const grid g = *(const grid *)context;
  pixel *coarse = g.coarser->rhs + grid_cell(g.coarser, 0, column);
  for (int row = 0; row < g.coarser->rows; row++) {
    pixel sum = {0};
    for (int k = 0; k < 2; k++) {
      const size_t cell = grid_cell(&g, 2 * row + k, 2 * column + k);
      sum += g.rhs[cell] + grid_neighbours(&g, g.solution, cell) -
             g.stencils[cell].diagonal * g.solution[cell];
    }
    coarse[row] = sum;
  }
}

// Likewise a black sweep follows, and reads only red cells.
static void prolong_column(void *context, int column, int thread) {
  (void)thread;
  const grid g = *(const grid *)context;
  const pixel *coarse = g.coarser->solution + grid_cell(g.coarser, 0, column / 2);
  for (int row = column % 2; row < g.rows; row += 2) {
    g.solution[grid_cell(&g, row, column)] += coarse[row / 2];
  }
}

static void relax(host *h, const grid *g, int first_colour, int sweeps) {
  for (int k = 0; k < sweeps; k++) {
    parallel_each(h, g->columns, 4.0 * g->rows, relax_column, &(sweep){g, (first_colour + k) % 2});
  }
}

static void cycle(host *h, const grid *g, int sweeps) {
  void *context = (void *)g;
  parallel_each(h, g->columns, 2.0 * g->rows, start_column, context);
  if (g->coarser != NULL) {
    relax(h, g, 1, sweeps - 1);
    parallel_each(h, g->coarser->columns, 8.0 * g->rows, restrict_column, context);
    cycle(h, g->coarser, COARSE_SWEEPS);
    parallel_each(h, g->columns, 2.0 * g->rows, prolong_column, context);
    relax(h, g, 1, sweeps);
  }
}

void grid_cycle(host *h, const grid *g) {
  cycle(h, g, FINE_SWEEPS);
}
