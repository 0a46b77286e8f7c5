// Queries go through the tree BLOCK neighbours at a time, so that a leaf is one tile. A node is
// skipped when the distance to its box, less its largest potential, can improve no query's list.
#include "kd-tree.h"

#include <math.h>

enum { LEAF = 4 * BLOCK };
// Any wide axis splits a range well, so a sample of its points is enough to choose one.
enum { AXIS_SAMPLE = 128 };
// A box's distance is shrunk by more than the rounding of a tile's, so that it stays a bound.
static const double BELOW_ROUNDING = 1 - 1e-14;

// Hoare's selection: puts the point of rank `middle` along `axis` in its place.
static void select_rank(const packed_points *points, int axis, int *order, int low, int high,
                        int middle) {
  for (high--; low < high;) {
    const double pivot =
        point_coordinate(points, order[low + scramble(low + high, high - low)], axis);
    int up = low, down = high;
    while (up <= down) {
      while (point_coordinate(points, order[up], axis) < pivot) {
        up++;
      }
      while (point_coordinate(points, order[down], axis) > pivot) {
        down--;
      }
      if (up <= down) {
        const int swapped = order[up];
        order[up++] = order[down];
        order[down--] = swapped;
      }
    }
    low = middle > down ? up : low;
    high = middle < up ? down : high;
  }
}

// A range splits at a multiple of `leaf`, so every leaf but the last is full.
static int split_point(int first, int end, int leaf) {
  return first + divide_up(end - first, leaf) / 2 * leaf;
}

static int widest_axis(const packed_points *points, const int *order, int first, int end) {
  int widest = 0;
  double most = -1;
  for (int axis = 0; axis < points->dim; axis++) {
    double low = INFINITY, high = -INFINITY;
    for (int k = first; k < end; k += 1 + (end - first) / AXIS_SAMPLE) {
      low = lesser(low, point_coordinate(points, order[k], axis));
      high = greater(high, point_coordinate(points, order[k], axis));
    }
    widest = high - low > most ? axis : widest;
    most = greater(most, high - low);
  }
  return widest;
}

static void sort_range(host *h, const packed_points *points, int *order, int first, int end) {
  if (end - first > 2) {
    const int leaf = end - first > LEAF ? LEAF : end - first > BLOCK ? BLOCK : 1;
    const int middle = split_point(first, end, leaf);
    select_rank(points, widest_axis(points, order, first, end), order, first, end, middle);
    host_work(h, 20.0 * (end - first));
    sort_range(h, points, order, first, middle);
    sort_range(h, points, order, middle, end);
  }
}

int *kd_order(host *h, const packed_points *points) {
  int *order = NEW(h, int, points->count);
  for (int k = 0; k < points->count; k++) {
    order[k] = k;
  }
  sort_range(h, points, order, 0, points->count);
  return order;
}

// Node k has children 2 k and 2 k + 1. Its box is `dim` lows, `dim` highs, and its largest f.
typedef struct {
  cost_geometry sorted;
  const int *x_order, *y_order;
  const double *f, *g;
  bool spread_ties;
  double *boxes;
  candidate_lists lists;
} search;

static double *box_of(const search *s, int node) {
  return s->boxes + (size_t)node * (2 * s->sorted.x.dim + 1);
}

static void fill_boxes(const search *s, int node, int first, int end) {
  const int dim = s->sorted.x.dim;
  double *box = box_of(s, node);
  if (end - first > LEAF) {
    fill_boxes(s, 2 * node, first, split_point(first, end, LEAF));
    fill_boxes(s, 2 * node + 1, split_point(first, end, LEAF), end);
  }
  for (int k = 0; k <= 2 * dim; k++) {
    double (*const extreme)(double, double) = k < dim ? lesser : greater;
    box[k] = end - first > LEAF ? extreme(box_of(s, 2 * node)[k], box_of(s, 2 * node + 1)[k])
             : k < dim          ? INFINITY
                                : -INFINITY;
    for (int i = first; i < end && end - first <= LEAF; i++) {
      box[k] = extreme(box[k], k < 2 * dim ? point_coordinate(&s->sorted.x, i, k % dim)
                                           : s->f[s->x_order[i]]);
    }
  }
}

typedef struct {
  const search *s;
  int first, count;
  candidate *list[BLOCK];
  double g[BLOCK], bound[BLOCK];
  int turn[BLOCK]; // Added to a point's number, modulo their count, to break ties
} group;

typedef struct {
  double closest; // A lower bound on the reduced costs of the node
  bool useful;    // To some query
} reach;

static reach reach_of(const group *q, int node) {
  const cost_geometry *geometry = &q->s->sorted;
  const int dim = geometry->x.dim;
  const double *box = box_of(q->s, node);
  const double *y = geometry->y.values + (size_t)q->first * dim;
  double distance[BLOCK] = {0};
  reach found = {INFINITY, false};
  for (int k = 0; k < dim; k++, y += BLOCK) {
    for (int j = 0; j < BLOCK; j++) {
      const double gap = y[j] - lesser(greater(y[j], box[k]), box[dim + k]);
      distance[j] += geometry->function == PAIR_MANHATTAN ? fabs(gap) : gap * gap;
    }
  }
  for (int j = 0; j < q->count; j++) {
    const double least = geometry->function == PAIR_EUCLIDEAN ? sqrt(distance[j]) : distance[j];
    const double reduced = least * geometry->factor * BELOW_ROUNDING - box[2 * dim] - q->g[j];
    found.closest = lesser(reduced, found.closest);
    found.useful |= reduced <= q->bound[j] && reduced < INFINITY;
  }
  return found;
}

static void search_leaf(group *q, int first, int end) {
  const search *s = q->s;
  const int n = s->sorted.x.count, length = s->lists.length;
  double costs[LEAF * BLOCK];
  simd->tile(&(tile_job){.x = &s->sorted.x,
                         .y = &s->sorted.y,
                         .function = s->sorted.function,
                         .factor = s->sorted.factor,
                         .first_x = first,
                         .count_x = end - first,
                         .first_y = q->first,
                         .count_y = q->count,
                         .out = costs,
                         .stride = LEAF});
  for (int i = first; i < end; i++) {
    const int point = s->x_order[i];
    for (int j = 0; j < q->count; j++) {
      const double value = costs[i - first + j * LEAF], reduced = value - s->f[point] - q->g[j];
      if (reduced <= q->bound[j]) {
        q->bound[j] = candidate_offer(q->list[j], length,
                                      (candidate){reduced, value, (point + q->turn[j]) % n});
      }
    }
  }
}

static void search_node(group *q, int node, int first, int end) {
  if (end - first <= LEAF) {
    search_leaf(q, first, end);
    return;
  }
  const int edges[] = {first, split_point(first, end, LEAF), end};
  const reach reaches[] = {reach_of(q, 2 * node), reach_of(q, 2 * node + 1)};
  const int better = reaches[1].closest < reaches[0].closest;
  if (reaches[better].useful) {
    search_node(q, 2 * node + better, edges[better], edges[better + 1]);
  }
  if (reaches[!better].useful && reach_of(q, 2 * node + !better).useful) {
    search_node(q, 2 * node + !better, edges[!better], edges[!better + 1]);
  }
}

static void search_group(void *context, int item, int thread) {
  (void)thread;
  const search *s = context;
  const int n = s->sorted.x.count, length = s->lists.length;
  group q = {
      .s = s, .first = item * BLOCK, .count = min_int(BLOCK, s->sorted.y.count - item * BLOCK)};
  for (int j = 0; j < q.count; j++) {
    const int query = s->y_order[q.first + j];
    q.list[j] = s->lists.candidates + (size_t)query * length;
    q.g[j] = s->g[query];
    q.bound[j] = q.list[j]->reduced;
    q.turn[j] = s->spread_ties ? scramble(query, n) : 0;
  }
  search_node(&q, 1, 0, n);
  for (int j = 0; j < q.count; j++) {
    for (int k = 0; k < length && q.list[j][k].index >= 0; k++) {
      q.list[j][k].index = (q.list[j][k].index + n - q.turn[j]) % n;
    }
  }
}

void kd_cheapest(host *h, cost_geometry geometry, const double *f, const double *g,
                 bool spread_ties, candidate_lists lists) {
  const scratch_block *mark = h->scratch;
  const int n = geometry.x.count, m = geometry.y.count, dim = geometry.x.dim;
  search s = {geometry,
              kd_order(h, &geometry.x),
              kd_order(h, &geometry.y),
              f,
              g,
              spread_ties,
              NEW(h, double, 4 * (size_t)divide_up(n, LEAF) * (2 * dim + 1)),
              lists};
  s.sorted.x = points_subset(h, &geometry.x, s.x_order, n);
  s.sorted.y = points_subset(h, &geometry.y, s.y_order, m);
  fill_boxes(&s, 1, 0, n);
  parallel_each(h, divide_up(m, BLOCK), (double)n * dim, search_group, &s);
  scratch_release(h, mark);
}
