#include "kd-tree.h"

#include <math.h>

// Any wide axis splits a range well, so a sample of its points is enough to choose one.
enum { AXIS_SAMPLE = 128 };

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

kd_tree kd_tree_new(host *h, const packed_points *points) {
  const int *order = kd_order(h, points);
  return (kd_tree){points_subset(h, points, order, points->count), order};
}
