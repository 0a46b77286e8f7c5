// The network simplex on a priced shortlist.
//
// An optimal plan uses fewer than n + m arcs, and good potentials tell which ones they can be. So
// each round prices all arcs, which is fast and threaded, and the simplex then pivots on a few per
// node. A pricing that finds no negative reduced cost proves the plan optimal.
//
// The first potentials come from the same solver on a coarser problem.
#include "exact.h"

#include <float.h>
#include <math.h>
#include <string.h>

#include "../core/sort.h"
#include "assignment.h"
#include "coarsen.h"
#include "potentials.h"
#include "proof.h"
#include "rounds.h"
#include "staircase.h"
#include "twins.h"

// The coarse problem has found the scale of the costs that matter, and has removed most of the
// error.
static const double INHERITED_RADIUS = 0.05;
// The objective is wanted to this share of the costs that the plan uses.
static const double WANTED_PRECISION = 1e-10;
// Solving again at a scale that is not far smaller would gain too few digits.
static const double RESCALING = 1e-3;

// A limit on the pivots from which none is ever reached.
static const int64_t UNLIMITED = INT64_C(1) << 60;

static exact_solver solver_new(host *h, const cost *c, masses mass, int64_t max_pivots) {
  double *f = ZEROS(h, double, c->n + c->m);
  const simplex s = {.n = c->n,
                     .m = c->m,
                     .mass = mass.of_node,
                     .f = f,
                     .g = f + c->n,
                     .radius = ZEROS(h, double, c->n + c->m),
                     .tree = tree_alloc(h, c->n + c->m),
                     .max_pivots = max_pivots};
  return (exact_solver){c, mass, s, shortlist_new(h, c), 0, 0, 0};
}

// A node that can reach nothing keeps a finite potential, and its mass stays unmatched.
static void tidy_potentials(const exact_solver *v, int first, int count) {
  for (int node = first; node < first + count; node++) {
    double *potential = v->simplex.f + node;
    *potential = v->mass.of_node[node] == 0 ? -INFINITY : isfinite(*potential) ? *potential : 0;
  }
}

// Makes f as large as is feasible, and returns whether the cost is valid.
static bool tighten_rows(host *h, const exact_solver *v) {
  const simplex *s = &v->simplex;
  tidy_potentials(v, s->n, s->m);
  const bool valid = cheapest_of_rows(h, v->cost, v->list.trees, s->g, s->f);
  tidy_potentials(v, 0, s->n);
  return valid;
}

static void tighten_columns(host *h, const exact_solver *v) {
  const simplex *s = &v->simplex;
  tidy_potentials(v, 0, s->n);
  cheapest_of_columns(h, v->cost, v->list.trees, s->f, s->g);
  tidy_potentials(v, s->n, s->m);
}

static solve_status solve_from_g(host *h, exact_solver *v, rounds_start start,
                                 solve_report *report) {
  if (!tighten_rows(h, v)) {
    return INVALID_COST;
  }
  tighten_columns(h, v);
  return run_rounds(h, v, start, report);
}

// Sets f from the potentials `g` of the coarse columns.
static void refine(host *h, const exact_solver *v, coarse_problem few, const double *g) {
  const cost *c = v->cost;
  const cost *part = c->subset(h, c, spaced_indices(h, c->n, c->n), c->n, few.columns, few.cost->m);
  cheapest_of_rows(h, part, v->list.trees == NULL ? NULL : cheapest_trees(h, part), g,
                   v->simplex.f);
}

static solve_status solve_cold(host *h, exact_solver *v, solve_report *report) {
  if (!is_worth_coarsening(v->cost)) {
    return solve_from_g(h, v, (rounds_start){.least_radius = 0}, report);
  }
  const scratch_block *mark = h->scratch;
  const coarse_problem few = coarsen(h, v->cost, v->mass, v->list.trees);
  exact_solver coarse = solver_new(h, few.cost, few.mass, INT64_MAX);
  const solve_status status = solve_cold(h, &coarse, NULL);
  if (status != INVALID_COST) {
    refine(h, v, few, coarse.simplex.g);
    tighten_columns(h, v);
  }
  scratch_release(h, mark);
  const rounds_start start = {.least_radius =
                                  status == SOLVED ? INHERITED_RADIUS * coarse.widest_radius : 0};
  return status != INVALID_COST && tighten_rows(h, v) ? run_rounds(h, v, start, report)
                                                      : INVALID_COST;
}

static void extract_plan(host *h, const exact_solver *v, exact_plan *plan) {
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
    plan->g[j] = s->g[j] + lesser(0, v->list.column_min[j]);
  }
  reveal_potentials(h, v->cost, plan->f, plan->g);
}

// Potentials are fixed only up to a constant, which may have grown far larger than they need be.
// Without it, they may prove the plan after all.
static bool keep_if_centred(host *h, const exact_solver *v, exact_plan *plan,
                            solve_report *report) {
  const int m = v->cost->m;
  double *sorted = COPY(h, double, plan->g, m);
  sort_values(sort_space_new(h, m), sorted, NULL, m);
  const exact_plan centred = {plan->support, plan->mass, NEW(h, double, v->cost->n),
                              NEW(h, double, m), 0};
  simd->rescale(m, plan->g, sorted[m / 2], 1, 0, centred.g);
  const bool kept = keep_if_optimal(h, v->cost, v->mass, centred, WANTED_PRECISION, plan, report);
  report->iterations = v->simplex.pivots;
  return kept;
}

static void solve_by_simplex(host *h, exact_solver v, bool warm, exact_plan *plan,
                             solve_report *report) {
  const size_t bytes_of_g = (size_t)v.cost->m * sizeof(double);
  v.allowed_gap = plan->allowed_gap;
  if (warm) {
    memcpy(v.simplex.g, plan->g, bytes_of_g);
    cost_of_arcs(h, v.cost, plan->support);
  }
  report->status = warm ? solve_from_g(h, &v, (rounds_start){.preferred = plan->support}, report)
                        : solve_cold(h, &v, report);
  if (report->status == INVALID_COST) {
    return;
  }
  extract_plan(h, &v, plan);
  // A guess or a first radius may have been set by huge entries that the plan does not use. Then it
  // is found again at the scale of those that it does, which may turn out to be smaller still.
  for (double scale = INFINITY; report->status == SOLVED && !(report->gap < v.allowed_gap);) {
    const double used = used_cost(&v);
    if (!(used < RESCALING * scale && DBL_EPSILON * potential_size(&v) > WANTED_PRECISION * used) ||
        keep_if_centred(h, &v, plan, report)) {
      break;
    }
    scale = used;
    memset(v.simplex.g, 0, bytes_of_g);
    report->status = solve_from_g(h, &v, (rounds_start){plan->support, used, used > 0}, report);
    extract_plan(h, &v, plan);
  }
}

static bool solve_by_merging(host *h, const cost *c, masses mass, exact_plan *plan,
                             solve_report *report) {
  const merged_problem few = is_worth_coarsening(c) ? merge_twins(h, c, mass) : (merged_problem){0};
  if (few.cost == NULL) {
    return false;
  }
  exact_plan merged = exact_plan_alloc(h, few.cost->n, few.cost->m);
  solve_report inner = {0};
  solve_by_simplex(h, solver_new(h, few.cost, few.mass, INT64_MAX), false, &merged, &inner);
  if (inner.status != SOLVED || !keep_if_optimal(h, c, mass, split_twins(h, c, mass, few, merged),
                                                 COST_ROUNDING, plan, report)) {
    return false;
  }
  report->iterations = inner.iterations;
  return true;
}

void exact_solve(host *h, const problem *p, int64_t max_pivots, bool warm, exact_plan *plan,
                 solve_report *report) {
  const scratch_block *mark = h->scratch;
  const masses mass = whole_masses(h, p);
  if (!solve_by_sorting(h, p->cost, mass, plan, report) &&
      !solve_as_assignment(h, p->cost, mass, max_pivots, warm, plan, report) &&
      (warm || max_pivots < UNLIMITED || !solve_by_merging(h, p->cost, mass, plan, report))) {
    solve_by_simplex(h, solver_new(h, p->cost, mass, max_pivots), warm, plan, report);
  }
  scratch_release(h, mark);
}
