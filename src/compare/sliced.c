// Directions are taken a few at a time. Each cloud is projected on them and sorted once, and then
// serves all its pairs.
#include "clouds.h"

#include <math.h>

#include "../core/sort.h"
#include "../cost/products.h"
#include "line.h"

// Directions in a frame are orthogonal. Larger frames cost more than they gain.
enum { LARGEST_FRAME = 32 };
// Points are read once for this many directions, if their projections take no more room than they
// do.
enum { MOST_DIRECTIONS_AT_ONCE = 16 * BLOCK };
// With fewer pairs than this, the directions of a pair are shared among the threads too.
enum { FEW_PAIRS = 64 };
// Operations for each value.
static const double SORT_WORK = 40, COMPARE_WORK = 4, POWER_WORK = 100;

void orthogonal_directions(host *h, double *vectors, int dim, int count) {
  const int frame = min_int(dim, LARGEST_FRAME);
  for (int k = 0; k < count; k++) {
    double *vector = vectors + (size_t)k * dim;
    for (const double *other = vector - (size_t)(k % frame) * dim; other < vector; other += dim) {
      simd->axpy(dim, -simd->dot(dim, other, vector), other, vector);
    }
    const double length = sqrt(simd->dot(dim, vector, vector));
    for (int axis = 0; axis < dim; axis++) {
      vector[axis] = length > 0 ? vector[axis] / length : axis == 0;
    }
    host_work(h, (double)frame * dim);
  }
}

typedef struct {
  cloud_list list;
  pair_list pairs;
  double p;
  int width, lanes;     // The directions at hand, and the items that share those of a pair
  quantiles *projected; // Of each cloud, a direction after another
  sort_space *spaces;   // For each thread
  int *orders;
  double *lengths; // For each pair and lane
} slicer;

static quantiles along(const slicer *s, int which, int direction) {
  quantiles q = s->projected[which];
  q.values += (size_t)direction * q.count;
  q.levels = q.levels == NULL ? NULL : q.levels + (size_t)direction * q.count;
  return q;
}

static void sort_projection(void *context, int item, int thread) {
  const slicer *s = context;
  const quantiles q = along(s, item / s->width, item % s->width);
  const int direction = item % s->width;
  const int group = min_int(BLOCK, s->width - direction / BLOCK * BLOCK);
  if (q.levels == NULL && group >= BLOCK / 2 && sorts_together(q.count)) {
    if (direction % BLOCK == 0) {
      sort_lists(s->spaces[thread], q.values, q.count, group);
    }
    return;
  }
  int *order = q.levels == NULL ? NULL : s->orders + (size_t)thread * s->list.largest;
  sort_values(s->spaces[thread], q.values, order, q.count);
  const double *weights = s->list.clouds[item / s->width].weights;
  long double level = 0;
  for (int i = 0; order != NULL && i < q.count; i++) {
    level += weights[order[i]];
    q.levels[i] = (double)level;
  }
}

static void compare_pair(void *context, int item, int thread) {
  (void)thread;
  const slicer *s = context;
  const int first = s->pairs.first[item / s->lanes], second = s->pairs.second[item / s->lanes];
  for (int direction = item % s->lanes; direction < s->width; direction += s->lanes) {
    const double distance =
        line_distance(along(s, first, direction), along(s, second, direction), s->p);
    s->lengths[item] = joined_length(s->lengths[item], distance, s->p);
  }
}

static bool has_equal_weights(cloud x) {
  for (int i = 1; i < x.points.count; i++) {
    if (x.weights[i] != x.weights[0]) {
      return false;
    }
  }
  return true;
}

static slicer slicer_new(host *h, cloud_list list, pair_list pairs, double p, int width) {
  const int lanes = pairs.count < FEW_PAIRS ? min_int(width, BLOCK) : 1;
  const int threads = threads_for(SORT_WORK * width * list.count * list.largest);
  const slicer s = {.list = list,
                    .pairs = pairs,
                    .p = p,
                    .lanes = lanes,
                    .projected = NEW(h, quantiles, list.count),
                    .spaces = NEW(h, sort_space, threads),
                    .orders = NEW(h, int, (size_t)threads *list.largest),
                    .lengths = ZEROS(h, double, (size_t)pairs.count *lanes)};
  for (int thread = 0; thread < threads; thread++) {
    s.spaces[thread] = sort_space_new(h, list.largest);
  }
  for (int k = 0; k < list.count; k++) {
    const int count = list.clouds[k].points.count;
    const size_t room = (size_t)count * width;
    s.projected[k] =
        (quantiles){NEW(h, double, room),
                    has_equal_weights(list.clouds[k]) ? NULL : NEW(h, double, room), count};
  }
  return s;
}

void sliced_distances(host *h, cloud_list list, pair_list pairs, point_view directions, double p,
                      double *distances) {
  const scratch_block *mark = h->scratch;
  const int at_once = min_int(padded(directions.dim), MOST_DIRECTIONS_AT_ONCE);
  slicer s = slicer_new(h, list, pairs, p, min_int(directions.count, at_once));
  const double pair_work = (p == 1 || p == 2 ? COMPARE_WORK : POWER_WORK) * list.largest;
  for (int first = 0; first < directions.count; first += at_once) {
    const point_view some = view_part(directions, first, at_once);
    s.width = some.count;
    for (int k = 0; k < list.count; k++) {
      view_products(h, list.clouds[k].points, some, s.projected[k].values);
    }
    parallel_each(h, list.count * s.width, SORT_WORK * list.largest, sort_projection, &s);
    h->single_pass = directions.count <= at_once;
    parallel_each(h, pairs.count * s.lanes, pair_work * s.width / s.lanes, compare_pair, &s);
    host_progress(h, (double)(first + s.width) / directions.count);
  }
  for (int pair = 0; pair < pairs.count; pair++) {
    double length = 0;
    for (int lane = 0; lane < s.lanes; lane++) {
      length = joined_length(length, s.lengths[pair * s.lanes + lane], p);
    }
    distances[pair] = length / pow(directions.count, 1 / p);
  }
  scratch_release(h, mark);
}
