// Conjugate gradients on the grid, with step lengths of their own for each channel.
#include "grid.h"

#include <math.h>

enum { CHANNELS = 4, MOST_STEPS = 500 };
// A smaller sum of squares is about to underflow in single precision.
static const float SOLVED_SIZE = 1e-30F;

typedef struct {
  pixel sum, largest;
} column_total;

typedef struct {
  const grid *grid; // Its `rhs` is the residual, and its `solution` the preconditioned one
  pixel *answer, *search, *product;
  pixel factor;
  column_total *totals;
} iteration;

static pixel larger(pixel a, pixel b) {
  typedef int32_t lanes __attribute__((vector_size(sizeof(pixel))));
  const lanes first = a > b;
  return (pixel)((first & (lanes)a) | (~first & (lanes)b));
}

static void measure_column(void *context, int column, int thread) {
  (void)thread;
  const iteration *it = context;
  const grid g = *it->grid;
  column_total total = {{0}, {0}};
  for (size_t cell = grid_cell(&g, 0, column); cell < grid_cell(&g, g.rows, column); cell++) {
    total.sum += g.rhs[cell] * g.solution[cell];
    total.largest = larger(g.solution[cell] * g.solution[cell], total.largest);
  }
  it->totals[column] = total;
}

static void turn_column(void *context, int column, int thread) {
  (void)thread;
  const iteration it = *(const iteration *)context;
  const grid g = *it.grid;
  for (size_t cell = grid_cell(&g, 0, column); cell < grid_cell(&g, g.rows, column); cell++) {
    it.search[cell] = g.solution[cell] + it.factor * it.search[cell];
  }
}

static void multiply_column(void *context, int column, int thread) {
  (void)thread;
  const iteration it = *(const iteration *)context;
  const grid g = *it.grid;
  pixel sum = {0};
  for (size_t cell = grid_cell(&g, 0, column); cell < grid_cell(&g, g.rows, column); cell++) {
    it.product[cell] =
        g.stencils[cell].diagonal * it.search[cell] - grid_neighbours(&g, it.search, cell);
    sum += it.product[cell] * it.search[cell];
  }
  it.totals[column].sum = sum;
}

static void advance_column(void *context, int column, int thread) {
  (void)thread;
  const iteration it = *(const iteration *)context;
  const grid g = *it.grid;
  for (size_t cell = grid_cell(&g, 0, column); cell < grid_cell(&g, g.rows, column); cell++) {
    it.answer[cell] += it.factor * it.search[cell];
    g.rhs[cell] -= it.factor * it.product[cell];
  }
}

static column_total run(host *h, iteration *it, plain_task task) {
  parallel_each(h, it->grid->columns, 6.0 * it->grid->rows, task, it);
  column_total total = {{0}, {0}};
  for (int column = 0; column < it->grid->columns; column++) {
    total.sum += it->totals[column].sum;
    total.largest = larger(it->totals[column].largest, total.largest);
  }
  return total;
}

// A channel that is already solved stays put.
static pixel ratio(pixel above, pixel below) {
  for (int k = 0; k < CHANNELS; k++) {
    above[k] = below[k] > SOLVED_SIZE ? above[k] / below[k] : 0;
  }
  return above;
}

pixel *grid_solve(host *h, grid *g, double tolerance) {
  grid_coarsen(h, g);
  iteration it = {g,
                  grid_field(h, g),
                  grid_field(h, g),
                  grid_field(h, g),
                  {0},
                  ZEROS(h, column_total, g->columns)};
  pixel previous = {0};
  for (int step = 0; step < MOST_STEPS; step++) {
    // The preconditioned residual estimates the error itself.
    grid_cycle(h, g);
    const column_total now = run(h, &it, measure_column);
    const double error = sqrt(greater(greater(now.largest[0], now.largest[1]), now.largest[2]));
    if (error <= tolerance) {
      return it.answer;
    }
    host_progress_toward(h, 1, error, tolerance);
    it.factor = ratio(now.sum, previous);
    previous = now.sum;
    run(h, &it, turn_column);
    it.factor = ratio(now.sum, run(h, &it, multiply_column).sum);
    run(h, &it, advance_column);
  }
  h->fail(h, "The Poisson solver did not converge.");
  return NULL;
}
