// Entropic partial transport. Spare points would be smoothed by the entropy too, so this solves the
// problem as it is stated. The row potentials have a ceiling of 0, and each column has one of its
// own, the same for all, at which the plan has the right mass.
//
// As in sinkhorn.c, exact passes alternate with rescalings of a copy. Each pass is that of an
// ordinary plan, whose column weights are the masses that the copy predicted. Where the entropy is
// too small for a cold start, the exact optimum is a close one.
#include "partial.h"

#include <float.h>
#include <string.h>

#include "filling.h"
#include "partial-rescale.h"
#include "potentials.h"

// The copy drops so little that it holds while potentials move by a few times the reach.
static const double NEGLIGIBLE = 1e-35, REACH = 16;
// A start that is out of reach for this many passes gives way to the exact optimum.
enum { MOST_STEPS_PER_PASS = 100, PATIENCE = 3, IDLE_PASSES = 8 };
// Rescaling aims below the goal, to leave room for the copy's error, but no lower than it can see.
static const double GOAL_MARGIN = 0.3, DEEPEST_FALL = 1e-12, ROUNDING_ERROR = 1e-11;
// A thinned copy is itself wrong by up to this share of the step.
static const double THINNED_FALL = 0.02;
// A step overshoots if it ends on this share of its first slope, reversed.
static const double OVERSHOOT = 0.4, DUAL_ROUNDING = 1e-13;
// Once a step has been cut, later ones are damped, as if by the links that the copy lacks.
static const double SHORTEST_STEP = 0.02, FIRST_DOUBT = 1e-5, DOUBT_KEPT = 0.7;
// Lighter rows would overflow the copy, and a column of no weight would not be measured.
static const double LIGHTEST_ROW = 1e-15, LIGHTEST_COLUMN = 1e-280;

typedef struct {
  gibbs *k;
  partial_state state;
  double *column_weights;
  double ceiling; // That of the columns' potentials is ceiling + entropy * ceiling_scaling
  double ceiling_scaling;
  double dual; // In units of the entropy, less the part that stays fixed
} solver;

static void start_from(host *h, solver *s, const double *start) {
  gibbs *k = s->k;
  const problem *p = &k->problem;
  double highest = -INFINITY;
  for (int i = 0; i < p->cost->n; i++) {
    k->f[i] = p->a[i] == 0 ? -INFINITY : start == NULL ? 0 : start[i];
    k->x[i] = 0;
    k->row_unit[i] = greater(p->a[i], LIGHTEST_ROW);
    highest = greater(k->f[i], highest);
  }
  for (int i = 0; i < p->cost->n; i++) {
    k->f[i] -= highest;
  }
  simd->rescale(p->cost->m, s->state.b, 0, s->state.mass, 0, s->column_weights);
  gibbs_measure(h, k, (pass_request){.new_offsets = true, .negligible = NEGLIGIBLE});
  // The columns' ceiling is found roughly first, so that their excess over it keeps its digits.
  for (int j = 0; j < p->cost->m; j++) {
    s->state.excess[j] = isfinite(k->g[j]) ? -k->g[j] / p->entropy - k->y[j] : -INFINITY;
  }
  s->ceiling =
      -p->entropy * filling_level(h, s->state.excess, s->state.b, p->cost->m, s->state.mass);
  s->ceiling_scaling = 0;
}

static void fill_columns(host *h, solver *s) {
  const gibbs *k = s->k;
  const int m = k->problem.cost->m;
  double *excess = s->state.excess;
  for (int j = 0; j < m; j++) {
    const double below = (s->ceiling - k->g[j]) / k->problem.entropy;
    excess[j] = isfinite(k->g[j]) ? below + s->ceiling_scaling - k->y[j] : -INFINITY;
  }
  const double level = filling_level(h, excess, s->state.b, m, s->state.mass);
  s->ceiling_scaling -= level;
  simd->rescale(m, excess, level, 1, 0, excess);
}

// The objective is that of the plan just measured, and the gap is to the dual at its potentials.
static void measure(host *h, solver *s, solve_report *report) {
  const gibbs *k = s->k;
  const problem *p = &k->problem;
  const partial_state *state = &s->state;
  fill_columns(h, s);
  long double objective = 1 - state->mass, gap = 0, column_gap = 0;
  long double dual = state->mass * s->ceiling_scaling;
  report->marginal_error = 0;
  for (int i = 0; i < p->cost->n; i++) {
    state->headroom[i] = p->a[i] > 0 ? greater(-k->f[i] / p->entropy - k->x[i], 0) : 0;
    objective -= k->row_mass[i] * state->headroom[i];
    dual -= p->a[i] * state->headroom[i];
    gap += fabs(p->a[i] - k->row_mass[i]) * state->headroom[i];
    report->marginal_error += fabs(row_fault(p->a[i], k->row_mass[i], state->headroom[i]));
  }
  for (int j = 0; j < p->cost->m; j++) {
    const double mass = k->column_mass[j], excess = state->excess[j];
    const double potential = mass > 0 ? log(mass / state->b[j]) - excess : 0;
    objective += mass * potential;
    dual -= state->b[j] * greater(excess, 0);
    column_gap += mass * potential + state->b[j] * greater(excess, 0);
    report->marginal_error += fabs(mass - filled(state->b[j], excess));
  }
  objective += state->mass * s->ceiling_scaling;
  s->dual = (double)dual;
  report->objective = state->mass * s->ceiling + p->entropy * (double)objective;
  report->gap = p->entropy * (double)(gap + fabsl(column_gap));
  report->marginal_error = isfinite(report->objective) ? report->marginal_error : NAN;
  report->transport_cost = k->transport_cost;
  trace_add(report, NAN);
}

static double slope_along(const gibbs *k, const double *change) {
  const int n = k->problem.cost->n;
  return simd->dot(n, k->problem.a, change) - simd->dot(n, k->row_mass, change);
}

// A thinned copy misjudges a few weak links, so its step is halved until an exact pass finds that
// it halves the error, or neither lowers the dual nor overshoots by much. Returns the share of it
// that is taken.
static double take_step(host *h, solver *s, const double *change, solve_report *report) {
  const scratch_block *mark = h->scratch;
  gibbs *k = s->k;
  const int n = k->problem.cost->n, m = k->problem.cost->m;
  const double *last_masses = COPY(h, double, k->column_mass, m);
  const double least_slope = -OVERSHOOT * fabs(slope_along(k, change));
  const double least_dual = s->dual - DUAL_ROUNDING * (1 + fabs(s->dual));
  const double good_error = k->thinning > 0 ? report->marginal_error / 2 : INFINITY;
  simd->axpy(n, 1, change, k->x);
  double length = 1;
  for (;; length /= 2) {
    for (int j = 0; j < m; j++) {
      s->column_weights[j] = greater(s->column_weights[j], s->state.b[j] > 0 ? LIGHTEST_COLUMN : 0);
    }
    gibbs_measure(h, k, (pass_request){.negligible = NEGLIGIBLE});
    measure(h, s, report);
    if (!(report->marginal_error > good_error) || length < SHORTEST_STEP ||
        (s->dual >= least_dual && slope_along(k, change) >= least_slope)) {
      break;
    }
    simd->axpy(n, -length / 2, change, k->x);
    simd->blend(m, 0.5, last_masses, s->column_weights);
  }
  scratch_release(h, mark);
  return length;
}

// Returns false if the potentials are out of reach for `patience` passes.
static bool ascend(host *h, solver *s, sinkhorn_limits limits, int64_t patience,
                   solve_report *report) {
  gibbs *k = s->k;
  const int n = k->problem.cost->n;
  const double goal = limits.tolerance * s->state.mass;
  double *change = NEW(h, double, n), least_error = INFINITY;
  measure(h, s, report);
  for (int idle = 0; patience > 0; idle++) {
    const double error = report->marginal_error;
    host_progress_toward(h, s->state.mass, error, goal);
    idle = error < least_error ? 0 : idle;
    least_error = lesser(error, least_error);
    const int64_t steps_left = limits.max_steps - report->iterations;
    if (!(error > goal) || steps_left <= 0 || (idle > IDLE_PASSES && error < ROUNDING_ERROR)) {
      report->status = error <= goal ? SOLVED : STOPPED_SHORT;
      return true;
    }
    const rescale_limits step = {
        greater(GOAL_MARGIN * goal, (DEEPEST_FALL + lesser(k->thinning, THINNED_FALL)) * error),
        REACH, (int64_t)lesser(MOST_STEPS_PER_PASS, (double)steps_left)};
    const rescale_outcome outcome =
        rescale_partial_rows(h, k, &s->state, step, change, s->column_weights);
    report->iterations += outcome.steps;
    patience -= !outcome.arrived;
    const double length = take_step(h, s, change, report);
    s->state.doubt =
        length < 1 ? greater(s->state.doubt, FIRST_DOUBT) / length : DOUBT_KEPT * s->state.doubt;
  }
  return false;
}

// Leaves the potentials of the columns as those of any entropic plan.
static void finish_columns(const solver *s) {
  gibbs *k = s->k;
  k->problem.b = s->state.b;
  for (int j = 0; j < k->problem.cost->m; j++) {
    if (k->g[j] == INFINITY) {
      k->g[j] = s->ceiling;
      k->y[j] = s->ceiling_scaling;
    } else if (k->g[j] > -INFINITY) {
      k->y[j] += lesser(s->state.excess[j], 0);
    }
    k->column_mass[j] = k->column_mass[j] > 2 * LIGHTEST_COLUMN ? k->column_mass[j] : 0;
  }
}

void partial_sinkhorn_solve(host *h, gibbs *k, double mass, sinkhorn_limits limits,
                            const double *start, solve_report *report) {
  const scratch_block *mark = h->scratch;
  const problem given = k->problem;
  const int n = given.cost->n, m = given.cost->m;
  solver s = {.k = k,
              .state = {given.b, mass, NEW(h, double, n), NEW(h, double, m), 0},
              .column_weights = NEW(h, double, m)};
  const cost_range range = potentials_from_minima(h, &given, k->f);
  k->problem.b = s.column_weights;
  report->iterations = 0;
  report->status = INVALID_COST;
  bool ended = !range_is_valid(range);
  // Only the exact solver can tell whether forbidden pairs leave a plan.
  if (!ended && !range.forbidden) {
    start_from(h, &s, start);
    ended = ascend(h, &s, limits, PATIENCE, report);
  }
  if (!ended) {
    exact_plan optimum = exact_plan_alloc(h, n, m);
    solve_report exact = {0};
    partial_exact_solve(h, &given, mass, INT64_MAX, false, &optimum, &exact);
    report->status = exact.status;
    if (exact.status == SOLVED) {
      start_from(h, &s, optimum.f);
      ascend(h, &s, limits, INT64_MAX, report);
    }
  }
  if (report->status <= STOPPED_SHORT) {
    finish_columns(&s);
  }
  k->problem.b = given.b;
  scratch_release(h, mark);
}
