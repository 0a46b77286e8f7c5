// A transport potential slopes as steeply as the cost does, so its largest value in a box says
// little. Under the squared distance it is bounded by a plane instead, which only moves the query.
#include "kd-walk.h"

#include <math.h>
#include <string.h>

// Any plane gives a true bound, so least squares need not be solved exactly.
enum { FITTING_SWEEPS = 2 };
// Fitting the planes costs about as much as this many queries that prune nothing.
enum { FEWEST_FOR_PLANES = 64 };

// Node k has children 2 k and 2 k + 1.
static box_axis *box_of(const kd_bounds *b, int node) {
  return b->boxes + (size_t)node * (b->tree->points.dim + 1);
}

typedef struct {
  kd_bounds bounds;
  double *coordinates, *centred; // One axis after another
  double *residuals, *visible;   // The second is 1, or 0 for a point that its potential hides
  bool sloped;
} fitting;

static size_t axis_start(const fitting *job, int axis, int first) {
  return (size_t)axis * job->bounds.tree->points.count + first;
}

static void fit_plane(const fitting *job, box_axis *box, int first, int count) {
  const int dim = job->bounds.tree->points.dim;
  const double *f = job->bounds.f + first;
  double *residuals = job->residuals + first, level = box[dim].high;
  const double *visible = job->visible + first;
  const double seen = simd->dot(count, visible, visible);
  for (int i = 0; i < count; i++) {
    residuals[i] = visible[i] > 0 ? f[i] - level : 0;
  }
  for (int turn = 0; turn < FITTING_SWEEPS * dim; turn++) {
    const int k = turn % dim;
    double *centred = job->centred + axis_start(job, k, first);
    if (turn < dim) {
      const double *x = job->coordinates + axis_start(job, k, first);
      simd->rescale(count, x, simd->dot(count, x, visible) / seen, 1, 0, centred);
      simd->times(count, centred, visible, centred);
    }
    const double slope = simd->dot(count, centred, residuals) / simd->dot(count, centred, centred);
    const double shift = slope / (2 * job->bounds.factor);
    if (box[k].high > box[k].low && isfinite(shift)) {
      simd->axpy(count, -slope, centred, residuals);
      box[k].shift += shift;
    }
  }
}

// Raises the plane until no potential lies above it, even after rounding.
static void raise_plane(const fitting *job, box_axis *box, int first, int count) {
  const int dim = job->bounds.tree->points.dim;
  double *negated = job->residuals + first, *offsets = job->centred + first, size = 0;
  memset(negated, 0, (size_t)count * sizeof(double));
  for (int k = 0; k < dim; k++) {
    const double slope = 2 * job->bounds.factor * box[k].shift;
    simd->rescale(count, job->coordinates + axis_start(job, k, first), box[k].low, slope, 0,
                  offsets);
    simd->axpy(count, 1, offsets, negated);
    size += fabs(slope) * (box[k].high - box[k].low);
  }
  box[dim].low = -simd->column_min(negated, count, job->bounds.f + first) + BOX_ROUNDING * size;
}

// The entry after a box's axes holds its largest potential as `high`, and its plane's level as
// `low`.
static void fill_node(host *h, const fitting *job, int node, int first, int end) {
  const int dim = job->bounds.tree->points.dim, middle = split_point(first, end, LEAF);
  box_axis *box = box_of(&job->bounds, node);
  const bool is_leaf = end - first <= LEAF;
  if (!is_leaf) {
    fill_node(h, job, 2 * node, first, middle);
    fill_node(h, job, 2 * node + 1, middle, end);
  }
  for (int k = 0; k <= dim; k++) {
    const double *values = k < dim ? job->coordinates + axis_start(job, k, 0) : job->bounds.f;
    box_axis range = {INFINITY, -INFINITY, 0};
    for (int i = first; is_leaf && i < end; i++) {
      range = (box_axis){lesser(range.low, values[i]), greater(range.high, values[i]), 0};
    }
    for (int child = 2 * node; !is_leaf && child <= 2 * node + 1; child++) {
      const box_axis part = box_of(&job->bounds, child)[k];
      range = (box_axis){lesser(range.low, part.low), greater(range.high, part.high), 0};
    }
    box[k] = range;
  }
  box[dim].low = box[dim].high;
  if (job->sloped && isfinite(box[dim].high)) {
    fit_plane(job, box, first, end - first);
    raise_plane(job, box, first, end - first);
    box[dim].low += BOX_ROUNDING * fabs(box[dim].low);
    host_work(h, 4.0 * dim * (end - first));
  }
}

kd_bounds kd_bounds_new(host *h, const kd_tree *tree, pair_function function, double factor,
                        const double *f, int queries) {
  const int n = tree->points.count, dim = tree->points.dim;
  const size_t nodes = 4 * (size_t)divide_up(n, LEAF), size = (size_t)n * dim;
  const kd_bounds bounds = {tree,
                            function,
                            factor,
                            f != NULL,
                            ZEROS(h, double, padded(n)),
                            NEW(h, box_axis, nodes * (dim + 1))};
  const scratch_block *mark = h->scratch;
  const fitting job = {bounds,
                       NEW(h, double, size),
                       NEW(h, double, size),
                       NEW(h, double, n),
                       NEW(h, double, n),
                       f != NULL && function == PAIR_SQUARED && queries >= FEWEST_FOR_PLANES};
  for (int i = 0; i < n; i++) {
    bounds.f[i] = f == NULL ? 0 : f[tree->order[i]];
    job.visible[i] = isfinite(bounds.f[i]);
    for (int k = 0; k < dim; k++) {
      job.coordinates[axis_start(&job, k, i)] = point_coordinate(&tree->points, i, k);
    }
  }
  fill_node(h, &job, 1, 0, n);
  scratch_release(h, mark);
  return bounds;
}

void leaf_costs(const kd_bounds *b, int first, int end, const packed_points *queries, int strip,
                double *costs, int stride) {
  simd->tile(&(tile_job){.x = &b->tree->points,
                         .y = queries,
                         .function = b->function,
                         .factor = b->factor,
                         .first_x = first,
                         .count_x = end - first,
                         .first_y = strip,
                         .count_y = min_int(BLOCK, queries->count - strip),
                         .out = costs,
                         .stride = (size_t)stride});
}

static box_reach reach_of(const walk *w, int node) {
  const kd_bounds *b = w->bounds;
  box_reach found =
      simd->reach(b->function, b->factor, b->tree->points.dim, box_of(b, node), w->queries);
  found.closest = discounted(found.closest, w->discounts, node);
  return found;
}

static void walk_node(const walk *w, int node, int first, int end, unsigned queries) {
  if (queries == 0) {
    return;
  }
  if (end - first <= max_int(LEAF, w->grain)) {
    w->visit(w->context, first, end, queries);
    return;
  }
  const int edges[] = {first, split_point(first, end, LEAF), end};
  box_reach reaches[] = {reach_of(w, 2 * node), reach_of(w, 2 * node + 1)};
  const int sooner = !w->in_order && reaches[1].closest < reaches[0].closest, later = !sooner;
  walk_node(w, 2 * node + sooner, edges[sooner], edges[sooner + 1],
            queries & reaches[sooner].queries);
  if (!w->in_order && reaches[later].queries != 0) {
    reaches[later] = reach_of(w, 2 * node + later);
  }
  walk_node(w, 2 * node + later, edges[later], edges[later + 1], queries & reaches[later].queries);
}

void kd_walk(const walk *w) {
  walk_node(w, 1, 0, w->bounds->tree->points.count, reach_of(w, 1).queries);
}
