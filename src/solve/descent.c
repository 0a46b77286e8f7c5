// The generalised conditional gradient (Bredies, Lorenz and Maass 2009; Courty et al. 2017).
//
// Each iteration replaces the penalty by its tangent, solves the transport problem that remains,
// and steps toward its solution. The entropy is kept whole, so that problem is Sinkhorn's; without
// entropy it is the simplex's, and this is the classical algorithm of Frank and Wolfe.
//
// A convex penalty lies above its tangent, so any dual value of the linearised problem is a lower
// bound on the optimum, however roughly that problem was solved. The gap is taken from the best.
#include "descent.h"

#include <math.h>
#include <string.h>

#include "directions.h"
#include "momentum.h"
#include "steps.h"

// A gap below this share of the objective is rounding, whatever the tolerance.
static const double ROUNDING = 1e-14;
// A rough gradient may add this share to the gap.
static const double GRADIENT_ERROR = 0.02;

typedef struct {
  const direction_rule *direction;
  step_chooser step;
} algorithm;

static algorithm choose_algorithm(host *h, descent *d) {
  const problem *p = d->objective.problem;
  const penalty *pen = d->objective.penalty;
  const descent_settings settings = d->settings;
  const bool generalised = p->entropy > 0 && !settings.classical;
  const direction_rule *plain = generalised ? &TO_GIBBS_PLAN : &TO_VERTEX;
  const bool convex = pen->shape == CONVEX;
  const struct {
    bool applies;
    algorithm algorithm;
  } table[] = {
      {settings.rule == STEP_DIMINISHING, {plain, diminishing_step}},
      {settings.rule == STEP_ARMIJO, {plain, backtracking_step}},
      {pen->shape == CONCAVE && !settings.classical, {plain, full_step}},
      {convex && generalised, {&TO_STEADIED_GIBBS_PLAN, best_step}},
      {convex && p->entropy == 0 && pen->shrink != NULL, {&TO_SPLIT_PLAN, best_step}},
      {is_stiff_quadratic(h, d), {&TO_PROJECTED_STEP, best_step_to_mix}},
      {convex && p->entropy == 0, {&TO_MIX_OF_VERTICES, best_step_to_mix}},
      {true, {plain, best_step}},
  };
  int row = 0;
  while (!table[row].applies) {
    row++;
  }
  return table[row].algorithm;
}

// Starts from the given plan unless it uses forbidden pairs, which would make it dearer than any
// allowed one, and else from the unpenalised optimum.
static solve_status find_start(host *h, descent *d) {
  objective *o = &d->objective;
  if (d->start.plan != NULL) {
    objective_aim_dense(h, o, d->start.plan);
    if (!d->range.forbidden || o->to.transport_cost <= 2 * fabs(d->range.max)) {
      return SOLVED;
    }
  }
  return aim_unpenalised(h, d);
}

static void land_on_aim(host *h, descent *d) {
  d->value = objective_along(h, &d->objective, 1).value;
  objective_move(h, &d->objective, 1);
}

static void fill_report(const descent *d, solve_report *report) {
  report->objective = d->value;
  report->transport_cost = d->objective.from.transport_cost;
  report->marginal_error = marginal_error(d->objective.problem, d->objective.from.sums);
  report->gap = d->objective.penalty->shape == CONVEX ? greater(0, d->value - d->bound) : NAN;
}

static solve_status iterate(host *h, descent *d, algorithm chosen, solve_report *report) {
  double first_error = 0;
  h->depth++;
  chosen.direction->start(h, d);
  h->depth--;
  while (d->iteration < d->settings.max_iter) {
    const double allowed = d->objective.penalty->allowed_error = allowed_share(d, GRADIENT_ERROR);
    h->depth++;
    const direction found = chosen.direction->aim(h, d);
    h->depth--;
    if (found.status != SOLVED) {
      return found.status;
    }
    const double before = d->value;
    const step taken = chosen.step(h, d, found);
    chosen.direction->follow(h, d, taken.length);
    descent_move(h, d, taken);
    d->bound = greater(d->bound, found.bound);
    report->iterations = ++d->iteration;
    fill_report(d, report);
    trace_add(report, d->step);

    const double goal = d->settings.tol_gap * objective_scale(d) + ROUNDING * fabs(d->value);
    const double error = isnan(report->gap) ? fabs(before - d->value) : report->gap;
    if (error <= goal) {
      return SOLVED;
    }
    const bool stuck = d->step == 0 && !found.indirect && allowed == 0;
    if (stuck || d->idle > chosen.direction->most_idle_steps) {
      break;
    }
    first_error = greater(first_error, error);
    host_progress_toward(h, first_error, error, goal);
  }
  return STOPPED_SHORT;
}

static void fill_result(host *h, descent *d, descent_result result) {
  const cost *c = d->objective.problem->cost;
  const size_t row_bytes = (size_t)c->n * sizeof(double),
               column_bytes = (size_t)c->m * sizeof(double);
  memcpy(result.row_mass, d->objective.from.sums[0], row_bytes);
  memcpy(result.column_mass, d->objective.from.sums[1], column_bytes);
  if (d->has_vertex) {
    memcpy(result.f, d->vertex.f, row_bytes);
    memcpy(result.g, d->vertex.g, column_bytes);
  } else {
    gibbs_potentials(h, &d->gibbs, c, result.f, result.g);
  }
}

void descent_solve(host *h, const problem *p, penalty *pen, descent_settings settings,
                   descent_start start, descent_result result, solve_report *report) {
  const scratch_block *mark = h->scratch;
  const int n = p->cost->n, m = p->cost->m;
  const cost_range range = cost_row_minima(h, p->cost, NULL, result.f);
  double *aim = NEW(h, double, (size_t)n *m);
  descent d = {.settings = settings,
               .start = start,
               .range = range,
               .objective = objective_new(h, p, pen, result.plan, aim),
               .linearised = *p,
               .vertex = exact_plan_alloc(h, n, m),
               .bound = -INFINITY,
               .step = LONG_STEP,
               .usual_step = LONG_STEP};
  d.linearised.cost = cost_dense(h, aim, n, m);
  if (p->entropy > 0) {
    d.gibbs = gibbs_new(h, &d.linearised, INFINITY);
  }
  h->depth++;
  report->status = range_is_valid(range) ? find_start(h, &d) : INVALID_COST;
  h->depth--;
  if (report->status <= STOPPED_SHORT) {
    land_on_aim(h, &d);
    fill_report(&d, report);
  }
  if (report->status == SOLVED) {
    report->status = iterate(h, &d, choose_algorithm(h, &d), report);
  }
  if (report->status <= STOPPED_SHORT) {
    fill_result(h, &d, result);
  }
  scratch_release(h, mark);
}
