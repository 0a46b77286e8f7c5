#include "twins.h"

#include <math.h>
#include <string.h>

#include "../core/sort.h"

// Twins have the same signatures, to this share of their size. One would agree too often by chance.
enum { SIGNATURES = 2 };
static const double TWIN_TOLERANCE = 1e-14;
// Merging pays if it leaves at most this share of the pairs.
static const double MOST_LEFT = 0.6;

// The signatures of `count` rows or columns, each in a padded run.
typedef struct {
  int count;
  double *values;
} signatures;

static signatures signatures_new(host *h, int count) {
  return (signatures){count, ZEROS(h, double, (size_t)SIGNATURES *padded(count))};
}

static double *signature(signatures s, int which) {
  return s.values + (size_t)which * padded(s.count);
}

// An arbitrary number from 1 to 2.
static double weight_of(int which, int k) {
  return 1.5 + sin((which + 1.0) * (k + 1.0) * (k + 1.0)) / 2;
}

// Of points: weighted squared distances from a point near their mean. The mean itself would make
// twins of mirror images.
static signatures sign_points(host *h, const packed_points *points) {
  const signatures s = signatures_new(h, points->count);
  double *x = NEW(h, double, s.count);
  for (int k = 0; k < points->dim; k++) {
    for (int i = 0; i < s.count; i++) {
      x[i] = point_coordinate(points, i, k);
    }
    const double mean = sum_of(x, s.count) / s.count;
    simd->rescale(s.count, x, mean + (x[0] - mean) * (weight_of(SIGNATURES, k) - 1), 1, 0, x);
    simd->times(s.count, x, x, x);
    for (int which = 0; which < SIGNATURES; which++) {
      simd->axpy(s.count, weight_of(which, k), x, signature(s, which));
    }
    host_work(h, 4.0 * s.count);
  }
  return s;
}

typedef struct {
  signatures row_weights, columns;
  double *slice_sums;
} signing;

static void sign_tile(void *context, const cost_tile *tile) {
  const signing *job = context;
  const int n = job->row_weights.count;
  const signatures rows = {n, job->slice_sums + (size_t)tile->slice * SIGNATURES * padded(n)};
  for (int j = tile->first; j < tile->first + tile->count; j++) {
    const double *column = tile_column(tile, n, j);
    for (int which = 0; which < SIGNATURES; which++) {
      signature(job->columns, which)[j] = simd->dot(n, column, signature(job->row_weights, which));
      simd->axpy(n, weight_of(which, j), column, signature(rows, which));
    }
  }
}

// Of any other cost: weighted sums of its rows and of its columns.
static void sign_entries(host *h, const cost *c, signatures sides[2]) {
  const int slices = slices_for((double)c->n * c->m, c->n), size = SIGNATURES * padded(c->n);
  signing job = {signatures_new(h, c->n), signatures_new(h, c->m),
                 ZEROS(h, double, (size_t)slices *size)};
  for (int k = 0; k < SIGNATURES * c->n; k++) {
    signature(job.row_weights, k / c->n)[k % c->n] = weight_of(k / c->n, k % c->n);
  }
  cost_scan(h, c, slices, 2 * SIGNATURES, sign_tile, &job);
  add_slices(job.slice_sums, slices, size, job.slice_sums);
  sides[0] = (signatures){c->n, job.slice_sums};
  sides[1] = job.columns;
}

static bool are_twins(signatures s, int first, int second) {
  bool same = true;
  for (int which = 0; which < SIGNATURES; which++) {
    const double *values = signature(s, which);
    same &= fabs(values[first] - values[second]) <= TWIN_TOLERANCE * fabs(values[first]);
  }
  return same && isfinite(s.values[first]);
}

static twin_groups group_twins(host *h, signatures s) {
  twin_groups groups = {0, NEW(h, int, s.count), NEW(h, int, s.count + 1)};
  double *keys = NEW(h, double, s.count);
  for (int k = 0; k < s.count; k++) {
    keys[k] = isfinite(s.values[k]) ? s.values[k] : 0;
  }
  sort_values(sort_space_new(h, s.count), keys, groups.order, s.count);
  for (int k = 0; k < s.count; k++) {
    if (k == 0 || !are_twins(s, groups.order[groups.start[groups.count - 1]], groups.order[k])) {
      groups.start[groups.count++] = k;
    }
  }
  groups.start[groups.count] = s.count;
  host_work(h, 20.0 * s.count);
  return groups;
}

static double share_left(const cost *c, const twin_groups sides[2]) {
  return (double)sides[0].count / c->n * sides[1].count / c->m;
}

// A few entries of each row and column can show that there are too few twins, without a scan.
static bool may_have_twins(host *h, const cost *c) {
  const int *rows = spaced_indices(h, c->n, c->n), *columns = spaced_indices(h, c->m, c->m);
  const int *few_rows = spaced_indices(h, SIGNATURES, c->n);
  const int *few_columns = spaced_indices(h, SIGNATURES, c->m);
  twin_groups sides[2];
  for (int side = 0; side < 2; side++) {
    const signatures s = signatures_new(h, side == 0 ? c->n : c->m);
    const double *part =
        side == 0
            ? cost_part(h, c, rows, c->n, few_columns, SIGNATURES)
            : transposed(h, cost_part(h, c, few_rows, SIGNATURES, columns, c->m), SIGNATURES, c->m);
    for (int which = 0; which < SIGNATURES; which++) {
      memcpy(signature(s, which), part + (size_t)which * s.count, (size_t)s.count * sizeof(double));
    }
    sides[side] = group_twins(h, s);
  }
  return share_left(c, sides) <= MOST_LEFT;
}

// Returns one member of each group.
static const int *add_masses(host *h, twin_groups groups, const int64_t *mass, int64_t *sums) {
  int *leaders = NEW(h, int, groups.count);
  for (int group = 0; group < groups.count; group++) {
    leaders[group] = groups.order[groups.start[group]];
    for (int k = groups.start[group]; k < groups.start[group + 1]; k++) {
      sums[group] += mass[groups.order[k]];
    }
  }
  return leaders;
}

merged_problem merge_twins(host *h, const cost *c, masses mass) {
  const cost_geometry *points = geometry_of(c);
  signatures sides[2];
  if (points != NULL) {
    sides[0] = sign_points(h, &points->x);
    sides[1] = sign_points(h, &points->y);
  } else if (may_have_twins(h, c)) {
    sign_entries(h, c, sides);
  } else {
    return (merged_problem){0};
  }
  merged_problem merged = {NULL, mass, {group_twins(h, sides[0]), group_twins(h, sides[1])}};
  if (share_left(c, merged.sides) <= MOST_LEFT) {
    const int n = merged.sides[0].count, m = merged.sides[1].count;
    int64_t *sums = merged.mass.of_node = ZEROS(h, int64_t, n + m);
    merged.cost = c->subset(h, c, add_masses(h, merged.sides[0], mass.of_node, sums), n,
                            add_masses(h, merged.sides[1], mass.of_node + c->n, sums + n), m);
  }
  return merged;
}

static void share_potentials(twin_groups groups, const double *of_group, double *of_member) {
  for (int group = 0; group < groups.count; group++) {
    for (int k = groups.start[group]; k < groups.start[group + 1]; k++) {
      of_member[groups.order[k]] = of_group[group];
    }
  }
}

// The arcs come from the leaves inward, so each takes all that one of its groups has left.
exact_plan split_twins(host *h, const cost *c, masses mass, merged_problem merged,
                       exact_plan plan) {
  const twin_groups rows = merged.sides[0], columns = merged.sides[1];
  exact_plan split = exact_plan_alloc(h, c->n, c->m);
  int64_t *left = COPY(h, int64_t, mass.of_node, c->n + c->m);
  int *next_row = COPY(h, int, rows.start, rows.count);
  int *next_column = COPY(h, int, columns.start, columns.count);
  for (const arc *a = plan.support.arcs; a < plan.support.arcs + plan.support.count; a++) {
    int *row = next_row + a->source, *column = next_column + a->target;
    while (*row < rows.start[a->source + 1] && *column < columns.start[a->target + 1]) {
      const arc piece = {rows.order[*row], columns.order[*column], 0};
      int64_t *supply = left + piece.source, *demand = left + c->n + piece.target;
      const int64_t flow = *supply < *demand ? *supply : *demand;
      if (flow > 0) {
        split.mass[split.support.count] = (double)flow / (double)mass.total;
        split.support.arcs[split.support.count++] = piece;
      }
      *row += (*supply -= flow) == 0;
      *column += (*demand -= flow) == 0;
    }
  }
  cost_of_arcs(h, c, split.support);
  share_potentials(rows, plan.f, split.f);
  share_potentials(columns, plan.g, split.g);
  return split;
}
