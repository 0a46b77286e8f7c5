// Each unit of a column's mass in turn takes the shortest path, in reduced costs, to a row with a
// free seat (Jonker and Volgenant 1987). That reads whole columns with no branches. On a cost that
// stays in the cache, it is done before the simplex would have drawn up its lists.
#include "assignment.h"

#include <math.h>
#include <string.h>

#include "proof.h"

// Paths lengthen with the size of the problem, unless the start is close. After this many readings
// of a column, about half of the simplex's time is spent, and the problem is left to it.
enum { MOST_COLD_UNITS = 320, MOST_WARM_UNITS = 1024, MOST_STEPS = 25000 };
// An arc of an earlier plan is still tight if its slack is this share of its potentials.
static const double TIGHT = 1e-14;

typedef struct {
  int n, m;
  const double *cost;
  double *f, *g;
  // Row i has a seat for each of its units, from first_seat[i] on. They are taken in order.
  int *first_seat, *taken, *row_of_seat, *column_of_seat;
  int *unseated; // The units of each column
  // A search. A row that it has settled is at minus infinity in `open_f`, and so is never offered.
  double *open_f, *distance, *from;
  int *rows, *columns;              // Those settled, in order
  double *row_depth, *column_depth; // Their distances, in the same order
  int *entered_by;                  // The seat that led to each column; -1 if none has yet
  int64_t steps;
} matching;

static int64_t common_divisor(int64_t a, int64_t b) {
  return b == 0 ? a : common_divisor(b, a % b);
}

// The unit of mass, or 0 if the problem does not suit. A cycle needs two rows and two columns with
// several units, so without those the plan is a vertex.
static int64_t suitable_unit(const cost *c, masses mass, int most_units) {
  if (max_int(c->n, c->m) > most_units) {
    return 0;
  }
  int64_t unit = mass.total;
  for (int node = 0; node < c->n + c->m; node++) {
    unit = mass.of_node[node] == unit ? unit : common_divisor(mass.of_node[node], unit);
  }
  int several[2] = {0};
  for (int node = 0; node < c->n + c->m; node++) {
    if (mass.of_node[node] == 0) {
      return 0;
    }
    several[node >= c->n] += mass.of_node[node] > unit;
  }
  const int64_t units = mass.total / unit;
  return units < c->n + c->m && units <= most_units && min_int(several[0], several[1]) <= 1 ? unit
                                                                                            : 0;
}

static matching matching_new(host *h, const cost *c, masses mass, int64_t unit, exact_plan found) {
  const int n = c->n, m = c->m, seats = (int)(mass.total / unit);
  matching s = {.n = n,
                .m = m,
                .f = found.f,
                .g = found.g,
                .first_seat = ZEROS(h, int, n + 1),
                .taken = ZEROS(h, int, n),
                .row_of_seat = NEW(h, int, seats),
                .column_of_seat = NEW(h, int, seats),
                .unseated = NEW(h, int, m),
                .open_f = ZEROS(h, double, padded(n)),
                .distance = NEW(h, double, padded(n)),
                .from = ZEROS(h, double, padded(n)),
                .rows = NEW(h, int, n),
                .columns = NEW(h, int, m),
                .row_depth = NEW(h, double, n),
                .column_depth = NEW(h, double, m),
                .entered_by = NEW(h, int, m)};
  for (int i = 0; i < n; i++) {
    s.first_seat[i + 1] = s.first_seat[i] + (int)(mass.of_node[i] / unit);
    for (int seat = s.first_seat[i]; seat < s.first_seat[i + 1]; seat++) {
      s.row_of_seat[seat] = i;
    }
  }
  for (int j = 0; j < m; j++) {
    s.unseated[j] = (int)(mass.of_node[n + j] / unit);
    s.entered_by[j] = -1;
  }
  return s;
}

static bool is_full(const matching *s, int row) {
  return s->first_seat[row] + s->taken[row] == s->first_seat[row + 1];
}

static void keep_tight_arcs(const matching *s, arc_list earlier) {
  for (size_t k = 0; k < earlier.count; k++) {
    const int i = earlier.arcs[k].source, j = earlier.arcs[k].target;
    const double slack = s->cost[i + (size_t)j * s->n] - s->g[j] - s->f[i];
    const bool tight = slack <= TIGHT * (fabs(s->f[i]) + fabs(s->g[j]));
    for (; tight && s->unseated[j] > 0 && !is_full(s, i); s->unseated[j]--) {
      s->column_of_seat[s->first_seat[i] + s->taken[i]++] = j;
    }
  }
}

// Under the squared distance, these potentials undo the shift between the two sets of points.
static void align_means(const cost_geometry *points, double *f) {
  for (int k = 0; k < points->x.dim; k++) {
    double means[2] = {0};
    for (int side = 0; side < 2; side++) {
      const packed_points *set = side == 0 ? &points->x : &points->y;
      for (int i = 0; i < set->count; i++) {
        means[side] += point_coordinate(set, i, k);
      }
      means[side] /= set->count;
    }
    for (int i = 0; i < points->x.count; i++) {
      const double offset = point_coordinate(&points->x, i, k) - means[0];
      f[i] += 2 * points->factor * (means[0] - means[1]) * offset;
    }
  }
}

static int offer_column(matching *s, int j, double depth) {
  s->steps++;
  return simd->relax(s->cost + (size_t)j * s->n, s->n, s->open_f, depth - s->g[j], j, s->distance,
                     s->from);
}

// Moves each column on the path one seat along, from the free one in `row` back to `start`.
static void shift_seats(const matching *s, int row, int start) {
  for (int seat = s->first_seat[row] + s->taken[row]++;;) {
    const int j = s->column_of_seat[seat] = (int)s->from[s->row_of_seat[seat]];
    if (j == start) {
      return;
    }
    seat = s->entered_by[j];
  }
}

// Returns false if the column can reach no free seat.
static bool seat_unit(matching *s, int start) {
  for (int i = 0; i < padded(s->n); i++) {
    s->distance[i] = INFINITY;
  }
  int rows = 0, columns = 1, row = offer_column(s, start, 0);
  s->columns[0] = start;
  s->column_depth[0] = s->entered_by[start] = 0;
  while (row >= 0 && is_full(s, row)) {
    const int settled = s->rows[rows] = row, known = columns;
    const double depth = s->row_depth[rows++] = s->distance[row];
    s->distance[row] = INFINITY;
    s->open_f[row] = -INFINITY;
    for (int seat = s->first_seat[settled]; seat < s->first_seat[settled + 1]; seat++) {
      const int j = s->column_of_seat[seat];
      if (s->entered_by[j] < 0) {
        s->entered_by[j] = seat;
        s->columns[columns] = j;
        s->column_depth[columns++] = depth;
        row = offer_column(s, j, depth);
      }
    }
    row = columns > known ? row : offer_column(s, start, 0);
  }
  if (row < 0) {
    return false;
  }
  shift_seats(s, row, start);
  for (int k = 0; k < rows; k++) {
    s->open_f[s->rows[k]] = s->f[s->rows[k]] -= s->distance[row] - s->row_depth[k];
  }
  for (int k = 0; k < columns; k++) {
    s->g[s->columns[k]] += s->distance[row] - s->column_depth[k];
    s->entered_by[s->columns[k]] = -1;
  }
  return true;
}

// A column that has several seats of one row makes one arc.
static void list_arcs(const matching *s, double seat_mass, exact_plan *found) {
  int *arc_of = s->entered_by;
  for (int seat = 0; seat < s->first_seat[s->n]; seat++) {
    const int i = s->row_of_seat[seat], j = s->column_of_seat[seat];
    if (arc_of[j] < 0 || found->support.arcs[arc_of[j]].source != i) {
      arc_of[j] = (int)found->support.count++;
      found->support.arcs[arc_of[j]] = (arc){i, j, s->cost[i + (size_t)j * s->n]};
      found->mass[arc_of[j]] = 0;
    }
    found->mass[arc_of[j]] += seat_mass;
  }
}

static bool seat_all(host *h, matching *s, double max_steps) {
  for (int j = 0; j < s->m; j++) {
    const int64_t before = s->steps;
    for (; s->unseated[j] > 0; s->unseated[j]--) {
      if (!seat_unit(s, j) || (double)s->steps > max_steps) {
        return false;
      }
    }
    host_work(h, (double)(s->steps - before) * s->n);
  }
  return true;
}

bool solve_as_assignment(host *h, const cost *c, masses mass, int64_t max_steps, bool warm,
                         exact_plan *plan, solve_report *report) {
  const int64_t unit = suitable_unit(c, mass, warm ? MOST_WARM_UNITS : MOST_COLD_UNITS);
  if (unit == 0) {
    return false;
  }
  const scratch_block *mark = h->scratch;
  exact_plan found = exact_plan_alloc(h, c->n, c->m);
  matching s = matching_new(h, c, mass, unit, found);
  if (!warm && geometry_of(c) != NULL && geometry_of(c)->function == PAIR_SQUARED) {
    align_means(geometry_of(c), s.open_f);
  }
  if (!c->stored) {
    double *values = NEW(h, double, (size_t)c->n * c->m);
    cost_write(h, c, values);
    c = cost_dense(h, values, c->n, c->m);
  }
  s.cost = c->tile(c, 0, c->m, NULL);
  if (warm) {
    memcpy(s.g, plan->g, (size_t)c->m * sizeof(double));
  } else {
    cost_column_minima(h, c, s.open_f, s.g);
  }
  bool solved = range_is_valid(cost_row_minima(h, c, s.g, s.f));
  memcpy(s.open_f, s.f, (size_t)c->n * sizeof(double));
  keep_tight_arcs(&s, warm ? plan->support : (arc_list){0});
  solved = solved && seat_all(h, &s, lesser((double)max_steps, MOST_STEPS));
  if (solved) {
    list_arcs(&s, (double)unit / (double)mass.total, &found);
    solved = keep_if_optimal(h, c, mass, found, COST_ROUNDING, plan, report);
    report->iterations = solved ? s.steps : report->iterations;
  }
  scratch_release(h, mark);
  return solved;
}
