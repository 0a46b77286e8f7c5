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

#include "atoms.h"
#include "exact.h"
#include "objective.h"
#include "sinkhorn.h"
#include "splitting.h"

enum { MOST_SINKHORN_STEPS = 20000, MOST_IDLE_STEPS = 100 };

typedef struct {
  descent_settings settings;
  objective objective;
  problem linearised; // Its cost is the objective's `aim` matrix
  gibbs gibbs;
  exact_plan vertex;
  atoms *atoms;         // Null unless old vertices are reweighted
  splitting *splitting; // Null unless it gives the directions
  bool has_gibbs, has_vertex;
  bool indirect; // The direction does not come from the tangent at the plan, so it may lead uphill
  int idle;      // Steps in a row that had next to no length
  double value, bound, step, usual_step, least_cost;
} descent;

typedef struct {
  solve_status status;
  double bound; // On the optimum of the linearised problem
} direction;

static sparse_plan vertex_entries(const descent *d) {
  return (sparse_plan){d->vertex.support.arcs, d->vertex.mass, d->vertex.support.count, 0};
}

static direction solve_for_vertex(host *h, descent *d) {
  solve_report report = {0};
  exact_solve(h, &d->linearised, INT64_MAX, d->has_vertex, &d->vertex, &report);
  d->has_vertex = true;
  return (direction){report.status, report.objective - report.gap};
}

// Every step inherits the inner marginal error, and the objective must be known within the gap.
static double inner_tolerance(const descent_settings *s) {
  return lesser(s->tol_marginal, greater(s->tol_gap / 100, 1e-13));
}

static direction aim_at_gibbs(host *h, descent *d, const double *start) {
  const descent_settings *s = &d->settings;
  const sinkhorn_limits limits = {inner_tolerance(s), MOST_SINKHORN_STEPS};
  solve_report report = {0};
  if (d->has_gibbs) {
    sinkhorn_resume(h, &d->gibbs, limits, &report);
  } else {
    sinkhorn_solve(h, &d->gibbs, limits, start, &report);
  }
  d->has_gibbs = true;
  if (report.status > STOPPED_SHORT) {
    return (direction){report.status, 0};
  }
  entropic_matrix(h, gibbs_plan(&d->gibbs), d->gibbs.column_mass, d->objective.aim);
  objective_aim_dense(h, &d->objective, d->objective.aim);
  const bool usable = report.status == SOLVED || report.marginal_error <= s->tol_marginal;
  return (direction){usable ? SOLVED : STOPPED_SHORT, sinkhorn_dual(&d->gibbs)};
}

static void couple_newest(host *h, descent *d, sparse_plan newest) {
  objective *o = &d->objective;
  if (o->penalty->couple != NULL) {
    // Only sparse entries are read, and `aim` may still be needed as the gradient.
    o->penalty->aim(h, o->penalty, &(segment){NULL, NULL, newest});
    atoms_couple(h, d->atoms, o->penalty);
  }
}

static direction aim_at_vertices(host *h, descent *d, double intercept) {
  objective *o = &d->objective;
  const direction found = solve_for_vertex(h, d);
  if (found.status != SOLVED) {
    return found;
  }
  sparse_plan entries = vertex_entries(d);
  if (d->atoms != NULL) {
    entries = atoms_add(d->atoms, entries);
    atoms_price(d->atoms, o->aim);
    couple_newest(h, d, entries);
    const double gap = d->value - found.bound - intercept;
    entries = atoms_propose(h, d->atoms, o->penalty->couple != NULL, greater(0.02 * gap, 0));
  }
  objective_aim_sparse(h, o, entries);
  return found;
}

static direction aim_by_splitting(host *h, descent *d) {
  objective *o = &d->objective;
  splitting_advance(h, d->splitting, o->aim);
  const direction found = solve_for_vertex(h, d);
  if (splitting_round(h, d->splitting, o->aim)) {
    objective_aim_dense(h, o, o->aim);
  } else {
    objective_aim_sparse(h, o, vertex_entries(d));
  }
  return found;
}

static void land_on_aim(host *h, descent *d) {
  d->value = objective_along(h, &d->objective, 1).value;
  objective_move(h, &d->objective, 1);
}

// Starts from the given plan if the cost allows it, and else from the unpenalised optimum.
static solve_status find_start(host *h, descent *d, descent_start start, cost_range range) {
  objective *o = &d->objective;
  const cost *c = o->problem->cost;
  if (start.plan != NULL) {
    objective_aim_dense(h, o, start.plan);
    if (!range.forbidden || o->to.transport_cost <= 2 * fabs(range.max)) {
      return SOLVED;
    }
  }
  cost_write(h, c, o->aim);
  if (o->problem->entropy > 0) {
    return aim_at_gibbs(h, d, start.f).status;
  }
  const solve_status status = solve_for_vertex(h, d).status;
  if (status == SOLVED) {
    objective_aim_sparse(h, o, vertex_entries(d));
  }
  return status;
}

// A proposal among the atoms may promise far less than the new vertex does.
static step step_among_atoms(host *h, descent *d) {
  const double slope = objective_along(h, &d->objective, 0).slope;
  const line l = {objective_along, &d->objective, d->value, -slope, 0, false, false};
  return slope < 0 ? exact_step(h, &l, 1) : (step){0, d->value};
}

// The objective without the cost's offset, which tolerances are relative to.
static double objective_scale(const descent *d) {
  const objective *o = &d->objective;
  return fabs(d->value - d->least_cost * sum_of(o->from.sums[0], o->problem->cost->n));
}

// The linearised objective is near a parabola that falls by `promised`, and the penalty adds its
// curvature. Where that calls for a short step the model is poor, and the last step a better guess.
static double likely_step(host *h, descent *d, double promised) {
  objective *o = &d->objective;
  const double curvature = o->penalty->along(h, o->penalty, &o->segment, 0.7).curvature;
  const double t = 2 * promised / (2 * promised + greater(0, curvature));
  return t > 0.5 ? t : d->step > 0 ? d->step : d->usual_step;
}

static step choose_step(host *h, descent *d, double promised, int64_t iteration) {
  objective *o = &d->objective;
  const bool entropic = o->problem->entropy > 0;
  // Sinkhorn's plans meet their marginals only so closely.
  const double noise = entropic ? inner_tolerance(&d->settings) * objective_scale(d) : 0;
  const line l = {objective_along, o, d->value, promised, noise, entropic, d->indirect};
  if (d->settings.rule == STEP_DIMINISHING) {
    const double t = 2 / ((double)iteration + 2);
    return (step){t, objective_along(h, o, t).value};
  }
  if (d->settings.rule == STEP_ARMIJO) {
    return armijo_step(h, &l, 1);
  }
  if (o->penalty->shape == CONCAVE && !d->settings.classical) {
    const double value = objective_along(h, o, 1).value;
    return value <= d->value ? (step){1, value} : (step){0, d->value};
  }
  if (d->atoms != NULL) {
    return step_among_atoms(h, d);
  }
  return exact_step(h, &l, entropic ? likely_step(h, d, promised) : 1);
}

static void take_step(host *h, descent *d, step taken) {
  objective_move(h, &d->objective, taken.length);
  if (d->atoms != NULL) {
    atoms_move(d->atoms, taken.length);
  }
  d->value = taken.value;
  d->step = taken.length;
  d->idle = taken.length < 1e-9 ? d->idle + 1 : 0;
  d->usual_step += 0.5 * (taken.length - d->usual_step);
}

static void start_atoms(host *h, descent *d, bool spread) {
  objective *o = &d->objective;
  d->atoms = atoms_new(h, o->problem, spread);
  if (spread) {
    couple_newest(h, d, atoms_propose_spread(d->atoms));
  }
  couple_newest(h, d, atoms_restart(d->atoms, o->plan));
  if (spread) {
    objective_aim_sparse(h, o, atoms_propose_spread(d->atoms));
    take_step(h, d, step_among_atoms(h, d));
  }
}

static void start_splitting(host *h, descent *d) {
  objective *o = &d->objective;
  cost_write(h, o->problem->cost, o->aim);
  solve_for_vertex(h, d);
  d->splitting = splitting_new(h, o->problem, o->penalty, o->plan, &d->vertex);
  d->indirect = true;
}

static void fill_report(const descent *d, solve_report *report) {
  report->objective = d->value;
  report->transport_cost = d->objective.from.transport_cost;
  report->marginal_error = marginal_error(d->objective.problem, d->objective.from.sums);
  report->gap = d->objective.penalty->shape == CONVEX ? greater(0, d->value - d->bound) : NAN;
}

// Short steps mean that the penalty bends sharply, so that each tangent sends the plan much too
// far. A mean of recent tangents is a lower bound too, and a far steadier one.
static double linearise(host *h, descent *d) {
  objective *o = &d->objective;
  const bool entropic = o->problem->entropy > 0;
  const double intercept = objective_linearise(h, o, entropic && d->settings.classical);
  const double share = d->idle % 10 == 9 ? 1 : greater(0.1, lesser(1, 1.8 * d->usual_step));
  const bool may_average = entropic && !d->settings.classical && d->settings.rule == STEP_EXACT &&
                           o->penalty->shape == CONVEX;
  if (!may_average || (share >= 0.7 && o->mean_cost == NULL)) {
    return intercept;
  }
  d->indirect = share < 1 && o->mean_cost != NULL;
  return objective_average(h, o, intercept, share);
}

// The bound is that on the whole objective.
static direction find_direction(host *h, descent *d, const double *start) {
  objective *o = &d->objective;
  if (d->splitting != NULL) {
    return aim_by_splitting(h, d);
  }
  if (d->atoms != NULL && !atoms_have_room(d->atoms)) {
    sparse_plan_write(h, o->problem, atoms_vertex_mix(d->atoms), o->aim);
    couple_newest(h, d, atoms_restart(d->atoms, o->aim));
  }
  const double intercept = linearise(h, d);
  const bool by_gibbs = o->problem->entropy > 0 && !d->settings.classical;
  direction found = by_gibbs ? aim_at_gibbs(h, d, start) : aim_at_vertices(h, d, intercept);
  found.bound += intercept;
  return found;
}

static solve_status iterate(host *h, descent *d, const double *start, solve_report *report) {
  double first_error = 0;
  while (report->iterations < d->settings.max_iter) {
    h->depth++;
    const direction found = find_direction(h, d, start);
    h->depth--;
    if (found.status != SOLVED) {
      return found.status;
    }
    const double before = d->value, promised = greater(0, before - found.bound);
    const step taken = choose_step(h, d, promised, report->iterations++);
    take_step(h, d, taken);
    d->bound = greater(d->bound, found.bound);
    fill_report(d, report);
    trace_add(report, taken.length);

    const double goal = d->settings.tol_gap * objective_scale(d) + 1e-14 * fabs(d->value);
    const double error = isnan(report->gap) ? fabs(before - d->value) : report->gap;
    if (error <= goal) {
      return SOLVED;
    }
    // Even a tiny step can turn a nearly empty group, and so change the next tangent.
    if ((taken.length == 0 && !d->indirect) ||
        (d->idle > MOST_IDLE_STEPS && d->splitting == NULL)) {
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
               .objective = objective_new(h, p, pen, result.plan, aim),
               .linearised = *p,
               .vertex = exact_plan_alloc(h, n, m),
               .bound = -INFINITY,
               .step = 0.7,
               .usual_step = 0.7,
               .least_cost = range.min};
  d.linearised.cost = cost_dense(h, aim, n, m);
  if (p->entropy > 0) {
    d.gibbs = gibbs_new(h, &d.linearised, INFINITY);
  }
  h->depth++;
  report->status = range_is_valid(range) ? find_start(h, &d, start, range) : INVALID_COST;
  h->depth--;
  if (report->status <= STOPPED_SHORT) {
    land_on_aim(h, &d);
    fill_report(&d, report);
  }
  if (report->status == SOLVED) {
    if (p->entropy == 0 && settings.rule == STEP_EXACT && pen->shape == CONVEX) {
      if (pen->shrink != NULL) {
        start_splitting(h, &d);
      } else {
        start_atoms(h, &d, !range.forbidden);
      }
    }
    report->status = iterate(h, &d, start.f, report);
  }
  if (report->status <= STOPPED_SHORT) {
    fill_result(h, &d, result);
  }
  scratch_release(h, mark);
}
