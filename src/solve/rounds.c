// Left alone, the potentials of a restricted problem swing far from the true ones, and each round
// finds a new crowd of violated arcs. The box-step method (Marsten, Hogan and Blankenship 1975)
// holds them within a radius by letting mass go unmatched at that price; the radius grows until
// none does. No cost is ever set by a "big M".
#include "rounds.h"

#include <float.h>
#include <math.h>

// The first radius, in typical reduced costs, lets most mass find a partner.
static const double FIRST_RADIUS = 5;
// An outlier has far dearer choices than the rest, and its potential has further to go. So it gets
// a radius in proportion to its own slack, within a ratio that costs the others few digits. A slack
// that is huge next to the radius only stands for a forbidden pair.
static const double OWN_RADIUS = 2, MOST_OWN_RATIO = 1e3, HUGE_RATIO = 1e9;
// Once all mass is matched, the radius narrows to a multiple of the worst violation. Near ties are
// a problem of their own on a far smaller scale, and the simplex counts in units of the radius. It
// stays well above the rounding of the potentials.
static const double RADIUS_PER_VIOLATION = 20, LEAST_RADIUS = 1e-11;
// As shares of the costs in use: a violation that is ignored, and a unit that is fine enough.
static const double TOLERANCE = 4e-15, FINE_RESOLUTION = 1e-13;
// The radius grows by up to this factor in a round, and half as fast at this many violations a
// node, when the shortlist lacks the arcs that matter.
static const double FASTEST_GROWTH = 6, SLOWING_VIOLATIONS = 2;
// A round with few violations that leaves most of the unmatched mass has stalled: the costs that
// matter are of another order. Each stall in a row multiplies the growth, up to a limit.
static const double FEW_VIOLATIONS = 0.3, STALLED_SHARE = 0.8, BOLDER = 4, BOLDEST = 64;
// If the radius grew on and on among violations the potentials would never settle, so it has a
// limit between two rounds that have none. And sums of a few radii must not overflow.
static const double MOST_GROWTH = 1e12, WIDEST_RADIUS = DBL_MAX / 16;
// A problem that takes this many rounds gets longer lists, and again every few rounds.
enum { HARD_ROUNDS = 18, ROUNDS_PER_WIDENING = 6 };
// Trouble is the violations for each node, plus the unmatched mass at a weight that makes the two
// about as hard to mend. A guess must have little: a wrong potential misleads all its neighbours.
static const double UNMATCHED_TROUBLE = 20, FIRST_TROUBLE = 10, ROUGH_TROUBLE = 0.01;

// The least reduced cost of an arc that could bring more mass to the subtrees that lack some.
static double cheapest_relief(host *h, const exact_solver *v) {
  const scratch_block *mark = h->scratch;
  const simplex *s = &v->simplex;
  const tree *t = &s->tree;
  bool *lacking = NEW(h, bool, t->root);
  double *f = COPY(h, double, s->f, s->n);
  for (int node = t->next[t->root]; node != t->root; node = t->next[node]) {
    lacking[node] = t->parent[node] == t->root ? !t->points_up[node] : lacking[t->parent[node]];
    if (node < s->n && lacking[node]) {
      f[node] = -INFINITY;
    }
  }
  double *minima = NEW(h, double, s->m);
  cheapest_of_columns(h, v->cost, v->list.trees, f, minima);
  double least = INFINITY;
  for (int j = 0; j < s->m; j++) {
    least = lacking[s->n + j] ? lesser(least, minima[j] - s->g[j]) : least;
  }
  scratch_release(h, mark);
  return least;
}

// The dual bound uses the feasible potentials g + column_min. A plan that leaves mass unmatched
// may cost less than the optimum, so it has no gap.
static void measure(const exact_solver *v, solve_report *report) {
  const simplex *s = &v->simplex;
  const double total = (double)v->mass.total;
  long double primal = 0, dual = 0;
  for (int node = 0; node < s->n + s->m; node++) {
    if (s->tree.parent[node] != s->tree.root) {
      primal += (long double)s->tree.flow[node] / total * s->tree.cost[node];
    }
    if (s->mass[node] > 0) {
      const double repair = node < s->n ? 0 : lesser(0, v->list.column_min[node - s->n]);
      dual += (long double)s->mass[node] / total * (s->f[node] + repair);
    }
  }
  report->objective = report->transport_cost = (double)primal;
  const int64_t unmatched = simplex_unmatched(s);
  report->gap = unmatched <= v->mass.rounding ? greater(0, (double)(primal - dual)) : NAN;
  report->marginal_error = 2 * (double)unmatched / total;
  report->iterations = s->pivots;
}

double used_cost(const exact_solver *v) {
  const tree *t = &v->simplex.tree;
  double used = 0;
  for (int node = 0; node < t->root; node++) {
    used += (double)t->flow[node] / (double)v->mass.total * fabs(t->cost[node]);
  }
  return used;
}

double potential_size(const exact_solver *v) {
  const simplex *s = &v->simplex;
  double size = 0;
  for (int node = 0; node < s->n + s->m; node++) {
    size +=
        s->mass[node] > 0 ? (double)s->mass[node] / (double)v->mass.total * fabs(s->f[node]) : 0;
  }
  return size;
}

static void set_radii(exact_solver *v, bool own) {
  const double most = own ? lesser(MOST_OWN_RATIO * v->radius, WIDEST_RADIUS) : 0;
  for (int node = 0; node < v->simplex.n + v->simplex.m; node++) {
    const double slack = v->list.slack[node] < HUGE_RATIO * v->radius ? v->list.slack[node] : 0;
    v->simplex.radius[node] = greater(v->radius / 2, lesser(OWN_RADIUS * slack, most));
  }
}

typedef struct {
  double unmatched, boldness; // The share of the mass that the last round left
  double widest;
} pace;

// Returns false if no radius would let the unmatched mass find a partner.
static bool grow_radius(host *h, exact_solver *v, pace *p, double violated, double unmatched) {
  const bool stalled = violated < FEW_VIOLATIONS && unmatched > STALLED_SHARE * p->unmatched;
  p->boldness = stalled ? lesser(BOLDER * p->boldness, BOLDEST) : 1;
  p->unmatched = unmatched;
  const double crowding = violated / SLOWING_VIOLATIONS;
  v->radius *= p->boldness * (1 + (FASTEST_GROWTH - 1) / (1 + crowding * crowding));
  if (violated > 0) {
    v->radius = lesser(v->radius, lesser(p->widest, WIDEST_RADIUS));
    return true;
  }
  v->radius = greater(v->radius, 2 * cheapest_relief(h, v));
  p->widest = MOST_GROWTH * v->radius;
  return v->radius <= WIDEST_RADIUS;
}

static void narrow_radius(exact_solver *v, double worst, double used) {
  const double least = LEAST_RADIUS * (used + potential_size(v));
  const double wanted = greater(RADIUS_PER_VIOLATION * worst, least);
  v->radius = wanted > 0 ? lesser(v->radius, wanted) : v->radius;
}

solve_status run_rounds(host *h, exact_solver *v, rounds_start start, solve_report *report) {
  simplex *s = &v->simplex;
  const double nodes = s->n + s->m;
  shortlist_start(h, &v->list, s);
  const double natural = start.holds_radius ? 0 : FIRST_RADIUS * shortlist_scale(&v->list.arcs, s);
  v->radius = lesser(greater(start.least_radius, natural), WIDEST_RADIUS);
  v->widest_radius = v->radius;
  bool own_radii = !start.holds_radius;
  set_radii(v, own_radii);
  simplex_start(h, s, start.preferred, v->list.arcs);
  pace p = {1, 1, MOST_GROWTH * v->radius};
  for (int64_t round = 0; s->pivots < s->max_pivots; round++) {
    if (round >= HARD_ROUNDS && round % ROUNDS_PER_WIDENING == 0) {
      shortlist_widen(h, &v->list);
    }
    simplex_optimise(h, s, v->list.arcs);
    const int64_t left = simplex_unmatched(s);
    const bool matched = left <= v->mass.rounding;
    const double unmatched = (double)left / (double)v->mass.total;
    const double used = used_cost(v), resolution = simplex_resolution(s);
    const violations found = shortlist_refresh(h, &v->list, s, TOLERANCE * used);
    const double trouble = found.per_node + UNMATCHED_TROUBLE * unmatched;
    if (report != NULL) {
      measure(v, report);
      trace_add(report, NAN);
      host_progress_toward(h, FIRST_TROUBLE, trouble, 1 / nodes);
      if (report->gap < v->allowed_gap) {
        return SOLVED;
      }
    } else if (trouble < ROUGH_TROUBLE) {
      return SOLVED;
    }
    if (matched && round < HARD_ROUNDS) {
      narrow_radius(v, found.worst, used);
    } else if (!matched && !grow_radius(h, v, &p, found.per_node, unmatched)) {
      return INFEASIBLE;
    }
    v->widest_radius = greater(v->widest_radius, v->radius);
    own_radii &= !matched;
    set_radii(v, own_radii);
    const bool too_coarse =
        used > 0 && resolution > greater(FINE_RESOLUTION * used, 2 * simplex_resolution(s));
    if (matched && found.per_node == 0 && !too_coarse) {
      return SOLVED;
    }
  }
  return STOPPED_SHORT;
}
