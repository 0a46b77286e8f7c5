// The unknown is the change to the target, which is zero outside the mask. Each link between two
// pixels asks it to differ by as much as the wanted gradient differs from the target's own.
#include "blend.h"

#include "grid.h"

// A twentieth of a grey level, which leaves room for the estimate of the error to be low.
static const double TOLERANCE = 0.05 / 255;

static size_t plane(const picture *p) {
  return (size_t)p->rows * (size_t)p->columns;
}

static bool inside(const picture *p, int row, int column) {
  return row >= 0 && row < p->rows && column >= 0 && column < p->columns;
}

void picture_gradient(const picture *p, int row, int column, double *gradient) {
  const double *at = p->values + row + (size_t)column * p->rows;
  const size_t down = row + 1 < p->rows, right = column + 1 < p->columns ? (size_t)p->rows : 0;
  for (int k = 0; k < p->colours; k++, at += plane(p)) {
    gradient[k] = at[down] - at[0];
    gradient[p->colours + k] = at[right] - at[0];
  }
}

// The grid covers the mask's bounding box, which starts at `first` in the source.
typedef struct {
  blend_job job;
  int first[2];
  grid *grid;
  pixel *down, *right; // What each link asks for
  const pixel *change;
  double *out;
} canvas;

static bool is_unknown(const blend_job *job, int row, int column) {
  return inside(&job->source, row, column) &&
         inside(&job->target, row + job->offset[0], column + job->offset[1]) &&
         job->mask[row + (size_t)column * job->source.rows];
}

static void wanted_gradient(const blend_job *job, int row, int column, double *wanted) {
  const int width = 2 * job->source.colours;
  double own[2 * MOST_COLOURS] = {0};
  picture_gradient(&job->source, row, column, job->affine == NULL ? wanted : own);
  for (int k = 0; job->affine != NULL && k < width; k++) {
    const double *slopes = job->affine + (size_t)k * (width + 1);
    double sum = slopes[width];
    for (int l = 0; l < width; l++) {
      sum += own[l] * slopes[l];
    }
    wanted[k] = sum;
  }
  for (int k = 0; job->mapped != NULL && k < width; k++) {
    wanted[k] = job->mapped[row + (size_t)column * job->source.rows + k * plane(&job->source)];
  }
}

// A link that leaves either picture asks for nothing. Item 0 is the column before the box.
static void guide_column(void *context, int item, int thread) {
  (void)thread;
  const canvas *c = context;
  const blend_job *job = &c->job;
  const int column = c->first[1] + item - 1, colours = job->source.colours;
  for (int place = -1; place < c->grid->rows; place++) {
    const int row = c->first[0] + place, to[] = {row + job->offset[0], column + job->offset[1]};
    if (!inside(&job->source, row, column) || !inside(&job->target, to[0], to[1])) {
      continue;
    }
    double wanted[2 * MOST_COLOURS] = {0}, present[2 * MOST_COLOURS] = {0};
    wanted_gradient(job, row, column, wanted);
    picture_gradient(&job->target, to[0], to[1], present);
    const bool down = row + 1 < job->source.rows && to[0] + 1 < job->target.rows;
    const bool right = column + 1 < job->source.columns && to[1] + 1 < job->target.columns;
    const size_t cell = grid_cell(c->grid, place, item - 1);
    for (int k = 0; k < colours; k++) {
      c->down[cell][k] = down ? (float)(wanted[k] - present[k]) : 0;
      c->right[cell][k] = right ? (float)(wanted[colours + k] - present[colours + k]) : 0;
    }
  }
}

static void link_column(void *context, int item, int thread) {
  (void)thread;
  const canvas *c = context;
  const blend_job *job = &c->job;
  const grid *g = c->grid;
  const int column = c->first[1] + item, to_column = column + job->offset[1];
  for (int place = 0; place < g->rows; place++) {
    const int row = c->first[0] + place, to_row = row + job->offset[0];
    if (is_unknown(job, row, column)) {
      const size_t cell = grid_cell(g, place, item);
      const float links = (float)((to_row > 0) + (to_row + 1 < job->target.rows) + (to_column > 0) +
                                  (to_column + 1 < job->target.columns));
      g->stencils[cell] = (stencil){is_unknown(job, row + 1, column),
                                    is_unknown(job, row, column + 1), links, 1 / links};
      g->rhs[cell] =
          c->down[cell - 1] - c->down[cell] + c->right[cell - g->stride] - c->right[cell];
    }
  }
}

static void paint_column(void *context, int item, int thread) {
  (void)thread;
  const canvas *c = context;
  const picture *target = &c->job.target;
  const size_t to_column = (size_t)c->first[1] + item + c->job.offset[1];
  for (int k = 0; k < target->colours; k++) {
    double *to =
        c->out + k * plane(target) + to_column * target->rows + (c->first[0] + c->job.offset[0]);
    for (int place = 0; place < c->grid->rows; place++) {
      const size_t cell = grid_cell(c->grid, place, item);
      if (c->grid->stencils[cell].diagonal > 0) {
        const double value = to[place] + c->change[cell][k];
        to[place] = c->job.clip ? greater(0, lesser(value, 1)) : value;
      }
    }
  }
}

void blend(host *h, const blend_job *job, double *out) {
  const scratch_block *mark = h->scratch;
  canvas c = {.job = *job, .first = {job->source.rows, job->source.columns}, .out = out};
  int end[] = {0, 0};
  for (int column = 0; column < job->source.columns; column++) {
    int top = 0, bottom = job->source.rows;
    for (; top < bottom && !is_unknown(job, top, column); top++) {
    }
    for (; top < bottom && !is_unknown(job, bottom - 1, column); bottom--) {
    }
    if (top < bottom) {
      c.first[0] = min_int(c.first[0], top);
      c.first[1] = min_int(c.first[1], column);
      end[0] = max_int(end[0], bottom);
      end[1] = column + 1;
    }
  }
  if (end[0] > 0) {
    grid *g = c.grid = grid_new(h, end[0] - c.first[0], end[1] - c.first[1]);
    const scratch_block *before_links = h->scratch;
    c.down = grid_field(h, g);
    c.right = grid_field(h, g);
    parallel_each(h, g->columns + 1, 60.0 * g->rows, guide_column, &c);
    parallel_each(h, g->columns, 20.0 * g->rows, link_column, &c);
    scratch_release(h, before_links);
    c.change = grid_solve(h, g, TOLERANCE);
    parallel_each(h, g->columns, 10.0 * g->rows, paint_column, &c);
  }
  scratch_release(h, mark);
}
