#include "shortlist.h"

#include <float.h>
#include <math.h>
#include <string.h>

#include "problem.h"

// Every pivot scans part of the list, so it is kept short: a few arcs a node from a few rounds.
enum { SHORTEST_LIST = 4, LONGEST_LIST = 64, ROUNDS_KEPT = 4 };
// An arc is listed if its reduced cost is a small share of its node's radius, and stays while it is
// a larger one of its own. If too many do, that is halved a few times before the list is simply
// cut.
static const double LISTED_SHARE = 0.2, STAYING_SHARE = 0.4;
enum { MOST_HALVINGS = 8 };
// A violation counts when it is several units of the simplex, beyond the potentials' rounding.
enum { ROUNDING_UNITS = 4 };
// The scale is that of a sample of arcs with clear slack, within a multiple of the tight ones'
// cost.
enum { SCALE_SAMPLE = 127, CLEAR_SLACK = 1000, MOST_SLACK_PER_COST = 16 };
// Where every listed arc is tight, the radius starts from a share of their cost, or from next to
// nothing if they are free, and finds its own scale.
static const double TIED_SCALE = 0.01, SMALLEST_SCALE = 1e-250;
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

shortlist shortlist_new(host *h, const cost *c) {
  const size_t capacity = capacity_for(c->n, c->m, 1);
  return (shortlist){.cost = c,
                     .trees = cheapest_trees(h, c),
                     .discounts = discounts_new(h, max_int(c->n, c->m)),
                     .arcs = {NEW(h, arc, capacity), 0, capacity},
                     .widening = 1,
                     .slack = NEW(h, double, c->n + c->m),
                     .column_min = NEW(h, double, c->m)};
}

void shortlist_widen(host *h, shortlist *list) {
  const size_t capacity = capacity_for(list->cost->n, list->cost->m, 2 * list->widening);
  arc_list *arcs = &list->arcs;
  if (capacity > arcs->capacity && capacity <= MOST_WIDENED_ARCS) {
    arcs->arcs = memcpy(NEW(h, arc, capacity), arcs->arcs, arcs->count * sizeof(arc));
    arcs->capacity = capacity;
    list->widening *= 2;
  }
}

static void drop_dear_arcs(arc_list *list, const simplex *s, double share, size_t room) {
  for (int attempt = 0; attempt == 0 || (attempt < MOST_HALVINGS && list->count > room);
       attempt++) {
    size_t kept = 0;
    for (size_t k = 0; k < list->count; k++) {
      list->arcs[kept] = list->arcs[k];
      kept += reduced_cost(s, list->arcs[k]) < share * arc_radius(s, list->arcs[k]);
    }
    list->count = kept;
    share /= 2;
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

static violations count_violations(const simplex *s, const arc *arcs, size_t count,
                                   double tolerance) {
  violations found = {0, 0};
  for (size_t k = 0; k < count; k++) {
    const double excess = -reduced_cost(s, arcs[k]);
    found.per_node += excess > tolerance + rounding_error(s, arcs[k]);
    found.worst = greater(found.worst, excess);
  }
  found.per_node /= s->n + s->m;
  return found;
}

// Tight arcs hold the potentials of equal points together. They are priced as just violated, so
// that the discounts spread the choice among them too.
static cheapest_lists price(host *h, shortlist *list, const simplex *s, double tolerance,
                            double bound, const double *scales) {
  double *g = NEW(h, double, s->m);
  for (int j = 0; j < s->m; j++) {
    g[j] = s->g[j] +
           (isfinite(s->g[j]) ? tolerance + ROUNDING_UNITS * DBL_EPSILON * fabs(s->g[j]) : 0);
  }
  const cheapest_lists found =
      cost_cheapest(h, list->cost,
                    (cheapest_query){.f = s->f,
                                     .g = g,
                                     .bound = bound,
                                     .scales = scales,
                                     .per_row = list_length(s->n, s->m, list->widening),
                                     .per_column = list_length(s->m, s->n, list->widening),
                                     .discounts = list->discounts,
                                     .trees = list->trees});
  for (int j = 0; j < s->m; j++) {
    const candidate best = found.columns.candidates[(size_t)j * found.columns.length];
    const double lift = isfinite(g[j]) ? g[j] - s->g[j] : 0;
    const bool tight = best.index >= 0 && best.reduced >= -2 * lift;
    list->column_min[j] = tight ? reduced_cost(s, (arc){best.index, j, best.cost})
                                : lesser(best.reduced, best.reduced / LEAST_DISCOUNT) + lift;
  }
  append_candidates(&list->arcs, found.columns, s->m, false);
  append_candidates(&list->arcs, found.rows, s->n, true);
  return found;
}

static void note_slack(candidate_lists lists, int count, double *slack) {
  const candidate *last = lists.candidates + min_int(lists.length, SHORTEST_LIST) - 1;
  for (int k = 0; k < count; k++) {
    const double reduced = last[(size_t)k * lists.length].reduced;
    slack[k] = isfinite(reduced) ? reduced : 0;
  }
}

void shortlist_start(host *h, shortlist *list, const simplex *s) {
  const scratch_block *mark = h->scratch;
  list->arcs.count = 0;
  const cheapest_lists found = price(h, list, s, TINY, INFINITY, NULL);
  note_slack(found.rows, s->n, list->slack);
  note_slack(found.columns, s->m, list->slack + s->n);
  remove_repeats(h, &list->arcs, s->n, s->m);
  scratch_release(h, mark);
}

violations shortlist_refresh(host *h, shortlist *list, const simplex *s, double tolerance) {
  const scratch_block *mark = h->scratch;
  arc_list *arcs = &list->arcs;
  tolerance = greater(tolerance, ROUNDING_UNITS * simplex_resolution(s));
  drop_dear_arcs(arcs, s, STAYING_SHARE, arcs->capacity - arcs->capacity / ROUNDS_KEPT);
  const size_t kept = arcs->count;
  price(h, list, s, tolerance, LISTED_SHARE, s->radius);
  const violations found = count_violations(s, arcs->arcs + kept, arcs->count - kept, tolerance);
  remove_repeats(h, arcs, s->n, s->m);
  scratch_release(h, mark);
  return found;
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
  const double typical = sampled > 0 ? typical_size(sample, sampled) : TIED_SCALE * largest_tight;
  const double scale =
      largest_tight > 0 ? lesser(typical, MOST_SLACK_PER_COST * largest_tight) : typical;
  return scale > 0 && isfinite(scale) ? scale : SMALLEST_SCALE;
}
