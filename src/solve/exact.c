// The network simplex on a priced shortlist.
//
// An optimal plan uses fewer than n + m arcs, and good potentials tell which ones they can be. So
// each round prices all arcs, which is fast and threaded, and the simplex then pivots on a few per
// node. A pricing that finds no negative reduced cost proves the plan optimal.
//
// Left alone, the potentials of a restricted problem swing far from the true ones, and each round
// finds a new crowd of violated arcs. The box-step method (Marsten, Hogan and Blankenship 1975)
// holds them within a radius by letting mass go unmatched at that price; the radius grows until
// none does. No cost is ever set by a "big M".
//
// The first potentials come from the same solver on every third row and column.
#include "exact.h"

#include <float.h>
#include <math.h>
#include <string.h>

#include "potentials.h"
#include "shortlist.h"
#include "staircase.h"

// Coarser steps give worse guesses, and below this size a guess saves less than it costs.
enum { COARSENING = 3, FEWEST_TO_COARSEN = 128 };
// A short list of arcs makes easy problems quick. After the easy rounds dearer arcs are listed, and
// after the hard ones more of them.
enum { EASY_ROUNDS = 6, HARD_ROUNDS = 18 };
static const double EASY_LISTED_SHARE = 1.0 / 32, HARD_LISTED_SHARE = 0.5;
// The first radius, in typical reduced costs, lets most mass find a partner.
static const double FIRST_RADIUS = 10;
// The radius grows by up to this factor in a round. If it grew on and on among violations, the
// potentials would never settle, so it has a limit between two rounds that have none.
static const double FASTEST_GROWTH = 4, MOST_GROWTH = 1000;
// Sums of a few radii must not overflow.
static const double WIDEST_RADIUS = DBL_MAX / 16;
// Trouble is the violations for each node, plus the unmatched mass at a weight that makes the two
// about as hard to mend. A guess is good enough at little trouble, and no longer a guess once its
// radius has grown to the scale of huge entries.
static const double UNMATCHED_TROUBLE = 20, FIRST_TROUBLE = 10, ROUGH_TROUBLE = 0.2;
static const double MOST_ROUGH_GROWTH = 1e5;
// The objective is wanted to this share of the costs that the plan uses.
static const double WANTED_PRECISION = 1e-10;

typedef struct {
  const cost *cost;
  masses mass;
  simplex simplex;
  double radius, widest_start;
  double *column_min;
} solver;

static solver solver_new(host *h, const cost *c, masses mass, int64_t max_pivots) {
  double *f = ZEROS(h, double, c->n + c->m);
  const simplex s = {c->n, c->m,      mass.of_node, f, f + c->n, tree_alloc(h, c->n + c->m),
                     0,    max_pivots};
  return (solver){c, mass, s, 0, INFINITY, NEW(h, double, c->m)};
}

// A node that can reach nothing keeps a finite potential, and its mass stays unmatched.
static void tidy_potentials(const solver *v, int first, int count) {
  for (int node = first; node < first + count; node++) {
    double *potential = v->simplex.f + node;
    *potential = v->mass.of_node[node] == 0 ? -INFINITY : isfinite(*potential) ? *potential : 0;
  }
}

// Makes f, and then g, as large as is feasible.
static cost_range tighten_potentials(host *h, solver *v) {
  simplex *s = &v->simplex;
  tidy_potentials(v, s->n, s->m);
  const cost_range range = cost_row_minima(h, v->cost, s->g, s->f);
  tidy_potentials(v, 0, s->n);
  cost_column_minima(h, v->cost, s->f, s->g);
  tidy_potentials(v, s->n, s->m);
  return range;
}

// The least reduced cost of an arc that could bring more mass to the subtrees that lack some.
static double cheapest_relief(host *h, const solver *v) {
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
  cost_column_minima(h, v->cost, f, minima);
  double least = INFINITY;
  for (int j = 0; j < s->m; j++) {
    least = lacking[s->n + j] ? lesser(least, minima[j] - s->g[j]) : least;
  }
  scratch_release(h, mark);
  return least;
}

// The dual bound uses the feasible potentials g + column_min.
static void measure(const solver *v, solve_report *report) {
  const simplex *s = &v->simplex;
  const double total = (double)v->mass.total;
  long double primal = 0, dual = 0;
  for (int node = 0; node < s->n + s->m; node++) {
    if (s->tree.parent[node] != s->tree.root) {
      primal += (long double)s->tree.flow[node] / total * s->tree.cost[node];
    }
    if (s->mass[node] > 0) {
      const double repair = node < s->n ? 0 : lesser(0, v->column_min[node - s->n]);
      dual += (long double)s->mass[node] / total * (s->f[node] + repair);
    }
  }
  report->objective = report->transport_cost = (double)primal;
  report->gap = greater(0, (double)(primal - dual));
  report->marginal_error = 2 * (double)simplex_unmatched(s) / total;
  report->iterations = s->pivots;
}

// The radius grows quickly while the shortlist holds the arcs that matter, and waits otherwise.
static double growth(double violations_per_node) {
  return 1 + (FASTEST_GROWTH - 1) / (1 + violations_per_node * violations_per_node);
}

// A null `report` asks only for rough potentials, which no huge entry may reach.
static solve_status run_rounds(host *h, solver *v, arc_list preferred, solve_report *report) {
  simplex *s = &v->simplex;
  const double nodes = s->n + s->m;
  arc_list list = shortlist_alloc(h, s->n, s->m);
  shortlist_refresh(h, &list, v->cost, s, INFINITY, 0, 1, v->column_min);
  v->radius = lesser(FIRST_RADIUS * shortlist_scale(&list, s), v->widest_start);
  const double rough_radius_limit = MOST_ROUGH_GROWTH * v->radius;
  simplex_start(h, s, preferred, list, v->radius);
  double widest = MOST_GROWTH * v->radius;
  int widening = 1;
  for (int64_t round = 0; s->pivots < s->max_pivots; round++) {
    if (round >= HARD_ROUNDS && round % EASY_ROUNDS == 0) {
      widening = shortlist_widen(h, &list, s->n, s->m, widening);
    }
    const double listed = v->radius * (round < EASY_ROUNDS ? EASY_LISTED_SHARE : HARD_LISTED_SHARE);
    simplex_optimise(h, s, list, v->radius);
    const int64_t unmatched = simplex_unmatched(s);
    const bool matched = unmatched <= v->mass.rounding;
    const double violations =
        (double)shortlist_refresh(h, &list, v->cost, s, listed, simplex_resolution(s, v->radius),
                                  widening, v->column_min) /
        nodes;
    const double trouble =
        violations + UNMATCHED_TROUBLE * (double)unmatched / (double)v->mass.total;
    if (report != NULL) {
      measure(v, report);
      trace_add(report, NAN);
      host_progress_toward(h, FIRST_TROUBLE, trouble, 1 / nodes);
    } else if (trouble < ROUGH_TROUBLE || v->radius > rough_radius_limit) {
      break;
    }
    if (violations == 0 && matched) {
      return SOLVED;
    }
    widest = violations == 0 ? MOST_GROWTH * v->radius : widest;
    v->radius = lesser(widest, v->radius * (matched ? 1 : growth(violations)));
    if (violations == 0 && report != NULL) {
      v->radius = greater(v->radius, 2 * cheapest_relief(h, v));
      widest = lesser(MOST_GROWTH * v->radius, WIDEST_RADIUS);
      if (v->radius > WIDEST_RADIUS) {
        return INFEASIBLE;
      }
    }
  }
  return STOPPED_SHORT;
}

// Each group of nodes is represented by its heaviest, with the mass of all.
static int coarsen(const int64_t *mass, int count, int step, int *chosen, int64_t *coarse_mass) {
  const int groups = divide_up(count, step);
  for (int group = 0; group < groups; group++) {
    // An irregular choice among equals does not fall in step with periodic data.
    chosen[group] = min_int(count - 1, group * step + scramble(group, step));
    coarse_mass[group] = 0;
    for (int k = group * step; k < min_int(count, (group + 1) * step); k++) {
      coarse_mass[group] += mass[k];
      chosen[group] = mass[k] > mass[chosen[group]] ? k : chosen[group];
    }
  }
  return groups;
}

static int coarsening(int count, int other_count) {
  return count >= FEWEST_TO_COARSEN && count > other_count / COARSENING ? COARSENING : 1;
}

// Sets g from a smaller problem. Returns false if this one is too small to need it.
static bool estimate_potentials(host *h, solver *v) {
  const int n = v->cost->n, m = v->cost->m;
  if (max_int(n, m) < 2 * FEWEST_TO_COARSEN) {
    return false;
  }
  const scratch_block *mark = h->scratch;
  int *rows = NEW(h, int, n), *columns = NEW(h, int, m);
  masses mass = {NEW(h, int64_t, n + m), v->mass.total, v->mass.rounding};
  const int few_n = coarsen(v->mass.of_node, n, coarsening(n, m), rows, mass.of_node);
  const int few_m =
      coarsen(v->mass.of_node + n, m, coarsening(m, n), columns, mass.of_node + few_n);
  solver coarse =
      solver_new(h, v->cost->subset(h, v->cost, rows, few_n, columns, few_m), mass, INT64_MAX);
  estimate_potentials(h, &coarse);
  const bool valid = range_is_valid(tighten_potentials(h, &coarse));
  if (valid) {
    run_rounds(h, &coarse, (arc_list){0}, NULL);
    coarsen(v->mass.of_node + n, m, 1, columns, NEW(h, int64_t, m));
    cost_column_minima(h, v->cost->subset(h, v->cost, rows, few_n, columns, m), coarse.simplex.f,
                       v->simplex.g);
  }
  scratch_release(h, mark);
  return valid;
}

// The mean size of the costs that the plan uses.
static double used_cost(const solver *v) {
  const tree *t = &v->simplex.tree;
  double used = 0;
  for (int node = 0; node < t->root; node++) {
    used += (double)t->flow[node] / (double)v->mass.total * fabs(t->cost[node]);
  }
  return used;
}

// How well potentials of this size, found within this radius, can tell two costs apart.
static double precision(const solver *v) {
  const simplex *s = &v->simplex;
  double size = 0;
  for (int node = 0; node < s->n + s->m; node++) {
    size +=
        s->mass[node] > 0 ? (double)s->mass[node] / (double)v->mass.total * fabs(s->f[node]) : 0;
  }
  return DBL_EPSILON * size + simplex_resolution(s, v->radius);
}

static void extract_plan(host *h, const solver *v, exact_plan *plan) {
  const simplex *s = &v->simplex;
  const tree *t = &s->tree;
  plan->support.count = 0;
  for (int node = t->previous[t->root]; node != t->root; node = t->previous[node]) {
    if (t->parent[node] != t->root && t->flow[node] > 0) {
      plan->mass[plan->support.count] = (double)t->flow[node] / (double)v->mass.total;
      plan->support.arcs[plan->support.count++] = simplex_tree_arc(s, node);
    }
  }
  memcpy(plan->f, s->f, (size_t)s->n * sizeof(double));
  for (int j = 0; j < s->m; j++) {
    plan->g[j] = s->g[j] + lesser(0, v->column_min[j]);
  }
  reveal_potentials(h, v->cost, plan->f, plan->g);
}

static void solve_by_simplex(host *h, solver v, bool warm, exact_plan *plan, solve_report *report) {
  const size_t bytes_of_g = (size_t)v.cost->m * sizeof(double);
  if (warm) {
    memcpy(v.simplex.g, plan->g, bytes_of_g);
    cost_of_arcs(h, v.cost, plan->support);
  }
  const bool guessed = warm || estimate_potentials(h, &v);
  report->status = range_is_valid(tighten_potentials(h, &v))
                       ? run_rounds(h, &v, warm ? plan->support : (arc_list){0}, report)
                       : INVALID_COST;
  // A guess or a first radius may have been set by huge entries that the plan does not use.
  const double used = report->status == SOLVED ? used_cost(&v) : INFINITY;
  if ((guessed || used > 0) && used < INFINITY && precision(&v) > WANTED_PRECISION * used) {
    v.widest_start = used > 0 ? used : INFINITY;
    memset(v.simplex.g, 0, bytes_of_g);
    tighten_potentials(h, &v);
    report->status = run_rounds(h, &v, (arc_list){0}, report);
  }
  if (report->status != INVALID_COST) {
    extract_plan(h, &v, plan);
  }
}

void exact_solve(host *h, const problem *p, int64_t max_pivots, bool warm, exact_plan *plan,
                 solve_report *report) {
  const scratch_block *mark = h->scratch;
  const masses mass = whole_masses(h, p);
  if (!solve_by_sorting(h, p->cost, mass, plan, report)) {
    solve_by_simplex(h, solver_new(h, p->cost, mass, max_pivots), warm, plan, report);
  }
  scratch_release(h, mark);
}
