// Neighbouring queries go through the leaves together, one in each lane. A weight is dropped by its
// own size alone, and the leaves are added in their order, so a row's result is the same to the
// last bit whichever rows come with it.
#include "entropic-map.h"

#include <math.h>
#include <string.h>

#include "../cost/kd-near.h"

// The dropped weights hold at most this share of a row's mass, and typically under a thousandth of
// that.
static const double NEGLIGIBLE = 1e-7;
// The queries of a group, as the tile kernel takes them.
enum { GROUP = 2 * BLOCK };

typedef struct {
  kd_bounds bounds;
  kd_tree queries;
  double entropy, depth;
  int width, leaves;
  const double *values; // A point at a time, filled up to whole strips with at least one 1
  double *sums, *means, *visited;
  bool *near;
} map_job;

static void add_leaf(const map_job *job, int first_query, const double *least, int leaf,
                     double *sums) {
  const kd_bounds *b = &job->bounds;
  const int first = leaf * LEAF, count = min_int(LEAF, b->tree->points.count - first);
  double costs[LEAF * GROUP];
  simd->tile(&(tile_job){.x = &job->queries.points,
                         .y = &b->tree->points,
                         .function = b->function,
                         .factor = b->factor,
                         .first_x = first_query,
                         .count_x = GROUP,
                         .first_y = first,
                         .count_y = count,
                         .out = costs,
                         .stride = GROUP});
  const int width = padded(job->width + 1);
  simd->add_leaf(&(leaf_job){.count = count,
                             .queries = min_int(GROUP, job->queries.points.count - first_query),
                             .width = width,
                             .costs = costs,
                             .f = b->f + first,
                             .least = least,
                             .values = job->values + (size_t)first * width,
                             .entropy = job->entropy,
                             .depth = job->depth,
                             .sums = sums});
}

static void move_group(void *context, int item, int thread) {
  const map_job *job = context;
  const int m = job->queries.points.count, first = item * GROUP, count = min_int(GROUP, m - first);
  const size_t size = (size_t)GROUP * padded(job->width + 1);
  double *sums = memset(job->sums + thread * size, 0, size * sizeof(double)), least[GROUP] = {0};
  bool *near = memset(job->near + (size_t)thread * job->leaves, 0, (size_t)job->leaves);
  for (int lane = 0; lane < count; lane += BLOCK) {
    // One entropy more than the depth leaves room for rounding.
    mark_near_leaves(&job->bounds, &job->queries.points, first + lane,
                     (job->depth + 1) * job->entropy, least + lane, near);
  }
  int visited = 0;
  for (int leaf = 0; leaf < job->leaves; leaf++) {
    if (near[leaf]) {
      add_leaf(job, first, least, leaf, sums);
      visited++;
    }
  }
  job->visited[item] = visited;
  for (size_t k = 0; k < (size_t)job->width; k++) {
    for (int j = 0; j < count; j++) {
      job->means[k * m + job->queries.order[first + j]] =
          sums[k * GROUP + j] / sums[(size_t)job->width * GROUP + j];
    }
  }
}

static double *values_by_point(host *h, const double *values, int n, int width) {
  const size_t stride = (size_t)padded(width + 1);
  double *rows = scratch_filled(h, n * stride, 1);
  for (size_t i = 0; i < (size_t)n; i++) {
    for (size_t k = 0; k < (size_t)width; k++) {
      rows[i * stride + k] = values[i + k * n];
    }
  }
  return rows;
}

void entropic_near_means(host *h, const cost *c, double entropy, const double *f,
                         const double *shift, const double *values, int width, double *means) {
  const scratch_block *mark = h->scratch;
  const cost_geometry *points = geometry_of(c);
  const kd_tree rows = rows_as_tree(h, c);
  double *potentials = COPY(h, double, f, c->n);
  simd->axpy(c->n, entropy, shift, potentials);
  const int leaves = divide_up(c->n, LEAF), groups = divide_up(c->m, GROUP);
  map_job job = {.bounds =
                     kd_bounds_new(h, &rows, points->function, points->factor, potentials, c->m),
                 .queries = kd_tree_new(h, &points->y),
                 .entropy = entropy,
                 .depth = log(c->n / NEGLIGIBLE),
                 .width = width,
                 .leaves = leaves,
                 .values = values_by_point(h, values, c->n, width),
                 .sums = NEW(h, double, (size_t)threads_get() * GROUP * padded(width + 1)),
                 .means = means,
                 .visited = NEW(h, double, groups),
                 .near = NEW(h, bool, (size_t)threads_get() * leaves)};
  const double work_per_leaf = LEAF * GROUP * (2 + c->work + width / 4.0);
  parallel_each(h, groups, leaves * work_per_leaf, move_group, &job);
  host_work_spared(((double)groups * leaves - sum_of(job.visited, groups)) * work_per_leaf);
  scratch_release(h, mark);
}
