#include "patches.h"

#include <math.h>
#include <string.h>

#include "../core/threads.h"

// The exponents within a patch may differ by this much, and its values by a size between these.
static const double WIDEST_EXPONENTS = 300, LEAST_SPREAD = 1e-15, MOST_SPREAD = 1e12;

typedef struct {
  const kd_bounds *bounds;
  patch_list list;
  const double *values;
  int width;
  narrow_patch *patches;
  double *origins;
  float *narrowed; // For each patch, its strips and then its values
} narrowing;

static void list_nodes(narrow_patch *patches, int first, int end) {
  if (end - first <= PATCH) {
    patches[first / LEAF].count = end - first;
    return;
  }
  list_nodes(patches, first, split_point(first, end, LEAF));
  list_nodes(patches, split_point(first, end, LEAF), end);
}

// These two return whether single precision serves.
static bool narrow_points(const narrowing *job, int first, narrow_patch *patch, float *strips) {
  const packed_points *points = &job->bounds->tree->points;
  const int count = patch->count, dim = points->dim;
  const double *f = job->bounds->f + first;
  double wide[MOST_NEAR_DIMENSIONS][PATCH], depths[PATCH], top = -INFINITY;
  for (int i = 0; i < count; i++) {
    top = greater(top, f[i]);
  }
  patch->level = top * job->list.per_cost;
  simd->rescale(count, f, top, -job->list.per_cost, 0, depths);
  for (int k = 0; k < dim; k++) {
    double least = INFINITY, most = -INFINITY;
    for (int i = 0; i < count; i++) {
      wide[k][i] = point_coordinate(points, first + i, k);
      least = lesser(least, wide[k][i]);
      most = greater(most, wide[k][i]);
    }
    patch->centre[k] = (least + most) / 2;
    for (int i = 0; i < count; i++) {
      wide[k][i] = (wide[k][i] - patch->centre[k]) * job->list.per_unit;
      depths[i] += wide[k][i] * wide[k][i] / 2;
    }
  }
  for (int i = 0; i < count; i++) {
    if (!(depths[i] < WIDEST_EXPONENTS)) {
      return false;
    }
    float *point = strips + i / BLOCK * BLOCK * (dim + 1) + i % BLOCK;
    for (int k = 0; k <= dim; k++) {
      point[k * BLOCK] = (float)(k < dim ? wide[k][i] : -depths[i]);
    }
  }
  return true;
}

// The first point's values are the origin, but for the last, which stays 1.
static bool narrow_values(const double *values, int count, int width, double *origin,
                          float *narrowed) {
  memcpy(origin, values, (size_t)width * sizeof(double));
  origin[width - 1] = 0;
  double spread = 0;
  for (int i = 0; i < count; i++, values += width, narrowed += width) {
    for (int k = 0; k < width - 1; k++) {
      const double change = values[k] - origin[k];
      if (!(fabs(change) < MOST_SPREAD)) {
        return false;
      }
      spread = greater(spread, fabs(change));
      narrowed[k] = (float)change;
    }
    narrowed[width - 1] = 1;
  }
  return spread > LEAST_SPREAD || spread == 0;
}

static void narrow_one(void *context, int leaf, int thread) {
  (void)thread;
  const narrowing *job = context;
  const int first = leaf * LEAF, dim = job->bounds->tree->points.dim;
  narrow_patch *patch = job->patches + leaf;
  double *origin = job->origins + (size_t)leaf * job->width;
  float *strips = job->narrowed + (size_t)first * (dim + 1 + job->width);
  float *values = strips + (size_t)patch->count * (dim + 1);
  patch->origin = origin;
  patch->strips = strips;
  if (patch->count > 0 && patch->count % BLOCK == 0 && narrow_points(job, first, patch, strips) &&
      narrow_values(job->values + (size_t)first * job->width, patch->count, job->width, origin,
                    values)) {
    patch->values = values;
  }
}

patch_list patches_new(host *h, const kd_bounds *bounds, double entropy, const double *values,
                       int width) {
  const int n = bounds->tree->points.count, dim = bounds->tree->points.dim;
  const int leaves = divide_up(n, LEAF);
  const double per_cost = 1 / (entropy * log(2));
  narrow_patch *patches = ZEROS(h, narrow_patch, leaves);
  list_nodes(patches, 0, n);
  narrowing job = {bounds,
                   {patches, per_cost, sqrt(2 * bounds->factor * per_cost)},
                   values,
                   width,
                   patches,
                   NEW(h, double, (size_t)leaves *width),
                   NEW(h, float, (size_t)n *(dim + 1 + width))};
  parallel_each(h, leaves, 4.0 * LEAF * (dim + width), narrow_one, &job);
  return job.list;
}
