#include "shortlist.h"

#include <float.h>
#include <math.h>
#include <string.h>

#include "../cost/cheapest.h"
#include "problem.h"

// Every pivot scans part of the list, so it is kept short: a few arcs a node from a few rounds.
enum { SHORTEST_LIST = 3, LONGEST_LIST = 64, ROUNDS_KEPT = 3 };
// An arc stays until it is this many times dearer than a new one may be. If too many do, that bound
// is halved a few times before the list is simply cut.
enum { STAYING_FACTOR = 4, MOST_HALVINGS = 8 };
// A violation counts when it is several units of the simplex, beyond the potentials' rounding.
enum { ROUNDING_UNITS = 4 };
// The scale is that of a sample of arcs with clear slack, within a multiple of the tight ones'
// cost.
enum { SCALE_SAMPLE = 127, CLEAR_SLACK = 1000, MOST_SLACK_PER_COST = 16 };
// Where every listed arc is tight and free, the radius starts from here and finds its own scale.
static const double SMALLEST_SCALE = 1e-250;
// About 32 MB.
static const size_t MOST_WIDENED_ARCS = 2000000;

// A node of the smaller side has more partners.
static int list_length(int own_side, int other_side, int widening) {
  const int length = min_int(SHORTEST_LIST + other_side / own_side, LONGEST_LIST);
  return min_int(length * widening, other_side);
}

static size_t capacity_for(int n, int m, int widening) {
  return ROUNDS_KEPT *
         ((size_t)n * list_length(n, m, widening) + (size_t)m * list_length(m, n, widening));
}

arc_list shortlist_alloc(host *h, int n, int m) {
  return (arc_list){NEW(h, arc, capacity_for(n, m, 1)), 0, capacity_for(n, m, 1)};
}

int shortlist_widen(host *h, arc_list *list, int n, int m, int widening) {
  const size_t capacity = capacity_for(n, m, 2 * widening);
  if (capacity == list->capacity || capacity > MOST_WIDENED_ARCS) {
    return widening;
  }
  list->arcs = memcpy(NEW(h, arc, capacity), list->arcs, list->count * sizeof(arc));
  list->capacity = capacity;
  return 2 * widening;
}

static void drop_dear_arcs(arc_list *list, const simplex *s, double bound, size_t room) {
  for (int attempt = 0; attempt == 0 || (attempt < MOST_HALVINGS && list->count > room);
       attempt++) {
    size_t kept = 0;
    for (size_t k = 0; k < list->count; k++) {
      list->arcs[kept] = list->arcs[k];
      kept += reduced_cost(s, list->arcs[k]) < bound;
    }
    list->count = kept;
    bound /= 2;
  }
  list->count = list->count < room ? list->count : room;
}

static void append_candidates(arc_list *list, candidate_lists lists, int count, bool of_rows) {
  for (int owner = 0; owner < count; owner++) {
    const candidate *found = lists.candidates + (size_t)owner * lists.length;
    for (int k = 0; k < lists.length && found[k].index >= 0; k++) {
      list->arcs[list->count++] = of_rows ? (arc){owner, found[k].index, found[k].cost}
                                          : (arc){found[k].index, owner, found[k].cost};
    }
  }
}

// Groups the arcs by target, and keeps one of each.
static void remove_repeats(host *h, arc_list *list, int n, int m) {
  const size_t *order = group_by_target(h, *list, m).order;
  const arc *arcs = COPY(h, arc, list->arcs, list->count);
  int *seen_at = ZEROS(h, int, n);
  size_t kept = 0;
  for (size_t k = 0; k < list->count; k++) {
    const arc a = arcs[order[k]];
    list->arcs[kept] = a;
    kept += seen_at[a.source] != a.target + 1;
    seen_at[a.source] = a.target + 1;
  }
  list->count = kept;
}

static double rounding_error(const simplex *s, arc a) {
  return ROUNDING_UNITS * DBL_EPSILON * (fabs(s->f[a.source]) + fabs(s->g[a.target]));
}

size_t shortlist_refresh(host *h, arc_list *list, const cost *c, const simplex *s, double bound,
                         double resolution, int widening, double *column_min) {
  const scratch_block *mark = h->scratch;
  const cheapest_lists found =
      cost_cheapest(h, c,
                    (cheapest_query){s->f, s->g, bound, list_length(s->n, s->m, widening),
                                     list_length(s->m, s->n, widening), true});
  drop_dear_arcs(list, s, STAYING_FACTOR * bound, list->capacity - list->capacity / ROUNDS_KEPT);
  const size_t first_new = list->count;
  append_candidates(list, found.columns, s->m, false);
  append_candidates(list, found.rows, s->n, true);

  size_t violations = 0;
  for (size_t k = first_new; k < list->count; k++) {
    const arc a = list->arcs[k];
    violations += -reduced_cost(s, a) > ROUNDING_UNITS * resolution + rounding_error(s, a);
  }
  for (int j = 0; j < s->m; j++) {
    column_min[j] = found.columns.candidates[(size_t)j * found.columns.length].reduced;
  }
  remove_repeats(h, list, s->n, s->m);
  scratch_release(h, mark);
  return violations;
}

double shortlist_scale(const arc_list *list, const simplex *s) {
  double sample[SCALE_SAMPLE + 1], largest_tight = 0;
  size_t slack_arcs = 0;
  int sampled = 0;
  const size_t stride = list->count / SCALE_SAMPLE + 1;
  for (size_t k = 0; k < list->count; k++) {
    const double reduced = reduced_cost(s, list->arcs[k]);
    if (reduced > CLEAR_SLACK * rounding_error(s, list->arcs[k])) {
      if (slack_arcs++ % stride == 0) {
        sample[sampled++] = reduced;
      }
    } else {
      largest_tight = greater(largest_tight, fabs(list->arcs[k].cost));
    }
  }
  // Too small a scale only costs a few rounds, whereas too large a one costs precision.
  const double typical = sampled > 0 ? typical_size(sample, sampled) : INFINITY;
  const double scale =
      largest_tight > 0 ? lesser(typical, MOST_SLACK_PER_COST * largest_tight) : typical;
  return isfinite(scale) ? scale : SMALLEST_SCALE;
}
