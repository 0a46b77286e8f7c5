// Neighbouring queries go through the leaves together, one in each lane. A weight is dropped by its
// own size alone, and the leaves are added in their order, so a row's result is the same to the
// last bit whichever rows come with it.
#include "entropic-map.h"

#include <math.h>
#include <string.h>

#include "../cost/kd-near.h"
#include "patches.h"

// The dropped weights hold at most this share of a row's mass, and typically under a thousandth of
// that.
static const double NEGLIGIBLE = 1e-7, NARROW_NEGLIGIBLE = 1e-4;
// The queries of a group, as the tile kernel takes them.
enum { GROUP = 2 * BLOCK };
// A sample has one row of each leaf, up to a limit. Another must beat them by this many entropies.
enum { MOST_SAMPLED = 1024 };
static const double SAMPLE_MARGIN = 24;
// A map of so many rows is weighed in single precision, which is three times as quick and moves an
// image by about a millionth of the kernel's width. Past this many widths, a query would lose more.
enum { FEWEST_TO_NARROW = 10000 };
static const double FURTHEST_NARROW = 1000;

typedef struct {
  kd_bounds bounds, sample; // The second has no boxes
  kd_tree queries;
  double entropy, depth;
  int width, leaves;
  const double *values; // A point at a time, filled up to whole strips with at least one 1
  patch_list patches;   // May have none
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

// A group's queries as patches take them. The `distant` ones have the level minus infinity there,
// and only they have a `least` here.
typedef struct {
  double coordinates[MOST_NEAR_DIMENSIONS * GROUP], levels[GROUP], least[GROUP];
  bool distant;
} narrow_group;

static void narrow_queries(const map_job *job, int first, const double *least,
                           narrow_group *group) {
  const packed_points *queries = &job->queries.points, *points = &job->bounds.tree->points;
  const double furthest = FURTHEST_NARROW / job->patches.per_unit;
  group->distant = false;
  for (int j = 0; j < GROUP; j++) {
    const bool present = first + j < queries->count;
    bool distant = false;
    for (int k = 0; present && k < queries->dim; k++) {
      const double middle = point_coordinate(points, points->count / 2, k);
      distant |= !(fabs(point_coordinate(queries, first + j, k) - middle) < furthest);
    }
    const bool narrow = present && !distant;
    for (int k = 0; k < queries->dim; k++) {
      group->coordinates[k * GROUP + j] =
          narrow ? point_coordinate(queries, first + j, k) : point_coordinate(points, 0, k);
    }
    group->levels[j] = narrow ? least[j] * job->patches.per_cost : -INFINITY;
    group->least[j] = distant ? least[j] : -INFINITY;
    group->distant |= distant;
  }
}

static void add_patches(const map_job *job, int first_query, const double *least, const bool *near,
                        double *sums) {
  narrow_group group;
  narrow_queries(job, first_query, least, &group);
  patch_job work = {.patch = job->patches.at_leaf,
                    .dim = job->queries.points.dim,
                    .width = padded(job->width + 1),
                    .depth = (int)ceil(job->depth / log(2)),
                    .queries = group.coordinates,
                    .levels = group.levels,
                    .per_unit = job->patches.per_unit,
                    .sums = sums};
  for (int leaf = 0; leaf < job->leaves; leaf++) {
    const bool starts = job->patches.at_leaf[leaf].count > 0;
    work.patch = starts ? job->patches.at_leaf + leaf : work.patch;
    const bool narrow = work.patch->values != NULL;
    if (near[leaf] && narrow && starts) {
      simd->add_patch(&work);
    }
    if (near[leaf] && (!narrow || group.distant)) {
      add_leaf(job, first_query, narrow ? group.least : least, leaf, sums);
    }
  }
}

// Proving a least cost takes long in several dimensions. A sample's least serves as well, unless
// some row is far below it.
static void find_least(const map_job *job, int first, double least[BLOCK]) {
  const int count = job->sample.tree->points.count;
  double costs[MOST_SAMPLED * BLOCK], sampled[BLOCK], bound[BLOCK];
  leaf_costs(&job->sample, 0, count, &job->queries.points, first, costs, count);
  for (int j = 0; j < BLOCK; j++) {
    sampled[j] = first + j < job->queries.points.count
                     ? simd->column_min(costs + j * count, count, job->sample.f)
                     : 0;
    least[j] = bound[j] = sampled[j] - SAMPLE_MARGIN * job->entropy;
  }
  lower_to_least(&job->bounds, &job->queries.points, first, least);
  for (int j = 0; j < BLOCK; j++) {
    least[j] = least[j] < bound[j] ? least[j] : sampled[j];
  }
}

static kd_bounds sample_of(host *h, kd_bounds all) {
  const int count = min_int(all.tree->points.count / LEAF, MOST_SAMPLED);
  const int *rows = spaced_indices(h, count, all.tree->points.count);
  const kd_tree sample = {points_subset(h, &all.tree->points, rows, count), rows};
  double *f = NEW(h, double, count);
  for (int k = 0; k < count; k++) {
    f[k] = all.f[rows[k]];
  }
  return (kd_bounds){COPY(h, kd_tree, &sample, 1), all.function, all.factor, true, f, NULL};
}

static void move_group(void *context, int item, int thread) {
  const map_job *job = context;
  const int m = job->queries.points.count, first = item * GROUP, count = min_int(GROUP, m - first);
  const size_t size = (size_t)GROUP * padded(job->width + 1);
  double *sums = memset(job->sums + thread * size, 0, size * sizeof(double)), least[GROUP] = {0};
  bool *near = memset(job->near + (size_t)thread * job->leaves, 0, (size_t)job->leaves);
  const bool has_patches = job->patches.at_leaf != NULL;
  for (int lane = 0; lane < count; lane += BLOCK) {
    find_least(job, first + lane, least + lane);
    // One entropy more than the depth leaves room for rounding.
    mark_near_leaves(&job->bounds, &job->queries.points, first + lane, least + lane,
                     (job->depth + 1) * job->entropy, has_patches ? PATCH : LEAF, near);
  }
  if (has_patches) {
    add_patches(job, first, least, near, sums);
  }
  int visited = 0;
  for (int leaf = 0; leaf < job->leaves; leaf++) {
    if (near[leaf] && !has_patches) {
      add_leaf(job, first, least, leaf, sums);
    }
    visited += near[leaf];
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
  job.sample = sample_of(h, job.bounds);
  if (c->n >= FEWEST_TO_NARROW && points->function == PAIR_SQUARED) {
    job.depth = log(c->n / NARROW_NEGLIGIBLE);
    job.patches = patches_new(h, &job.bounds, entropy, job.values, padded(width + 1));
  }
  const double work_per_leaf = LEAF * GROUP * (2 + c->work + width / 4.0);
  parallel_each(h, groups, leaves * work_per_leaf, move_group, &job);
  host_work_spared(((double)groups * leaves - sum_of(job.visited, groups)) * work_per_leaf);
  scratch_release(h, mark);
}
