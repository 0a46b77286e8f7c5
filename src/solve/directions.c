#include "directions.h"

#include <limits.h>

#include "exact.h"
#include "sinkhorn.h"
#include "steps.h"

enum { MOST_SINKHORN_STEPS = 20000 };
// Even a tiny step can turn a nearly empty group, and so change the next tangent.
enum { MOST_IDLE_STEPS = 100 };
// Short steps mean that the penalty bends sharply, so that each tangent sends the plan much too
// far. A mean of recent tangents is a lower bound too, and a far steadier one. The newest gets a
// share in proportion to the usual step. The mean takes a matrix, so it waits for a small share.
static const double SHARE_PER_STEP = 1.8, LEAST_SHARE = 0.1, STEADY_SHARE = 0.7;
// A mean that has led nowhere for this many steps starts afresh.
enum { IDLE_STEPS_PER_MEAN = 10 };
// Reweighting the atoms more finely than this share of the gap gains nothing.
static const double MIX_TOLERANCE = 0.02;

// A vertex that is this share of the gap from the best one leads downhill nearly as steeply.
static const double VERTEX_ERROR = 0.1;

static void start_nothing(host *h, descent *d) {
  (void)h, (void)d;
}

static void follow_nothing(host *h, descent *d, double length) {
  (void)h, (void)d, (void)length;
}

static sparse_plan vertex_entries(const descent *d) {
  return (sparse_plan){d->vertex.support.arcs, d->vertex.mass, d->vertex.support.count, 0};
}

direction solve_for_vertex(host *h, descent *d, double intercept) {
  solve_report report = {0};
  exact_solve(h, &d->linearised, INT64_MAX, d->has_vertex, &d->vertex, &report);
  d->has_vertex = true;
  return (direction){report.status, report.objective - report.gap + intercept, false};
}

static direction aim_at_vertex(host *h, descent *d, double intercept) {
  const direction found = solve_for_vertex(h, d, intercept);
  if (found.status == SOLVED) {
    objective_aim_sparse(h, &d->objective, vertex_entries(d));
  }
  return found;
}

static direction aim_at_gibbs(host *h, descent *d, double intercept) {
  const sinkhorn_limits limits = {inner_tolerance(d), MOST_SINKHORN_STEPS};
  solve_report report = {0};
  if (d->has_gibbs) {
    sinkhorn_resume(h, &d->gibbs, limits, &report);
  } else {
    sinkhorn_solve(h, &d->gibbs, limits, d->start.f, &report);
  }
  d->has_gibbs = true;
  if (report.status > STOPPED_SHORT) {
    return (direction){.status = report.status};
  }
  entropic_matrix(h, gibbs_plan(&d->gibbs), d->gibbs.column_mass, d->objective.aim);
  objective_aim_dense(h, &d->objective, d->objective.aim);
  const bool usable = report.status == SOLVED || report.marginal_error <= d->settings.tol_marginal;
  return (direction){usable ? SOLVED : STOPPED_SHORT, sinkhorn_dual(&d->gibbs) + intercept, false};
}

solve_status aim_unpenalised(host *h, descent *d) {
  const problem *p = d->objective.problem;
  cost_write(h, p->cost, d->objective.aim);
  return (p->entropy > 0 ? aim_at_gibbs : aim_at_vertex)(h, d, 0).status;
}

static direction aim_by_tangent(host *h, descent *d) {
  return aim_at_gibbs(h, d, objective_linearise(h, &d->objective, false));
}

const direction_rule TO_GIBBS_PLAN = {start_nothing, aim_by_tangent, follow_nothing,
                                      MOST_IDLE_STEPS};

static direction aim_by_mean_tangent(host *h, descent *d) {
  objective *o = &d->objective;
  const double intercept = objective_linearise(h, o, false);
  const bool afresh = (d->idle + 1) % IDLE_STEPS_PER_MEAN == 0, has_mean = o->mean_cost != NULL;
  const double share = afresh ? 1 : greater(LEAST_SHARE, lesser(1, SHARE_PER_STEP * d->usual_step));
  if (share >= STEADY_SHARE && !has_mean) {
    return aim_at_gibbs(h, d, intercept);
  }
  direction found = aim_at_gibbs(h, d, objective_average(h, o, intercept, share));
  found.indirect = share < 1 && has_mean;
  return found;
}

const direction_rule TO_STEADIED_GIBBS_PLAN = {start_nothing, aim_by_mean_tangent, follow_nothing,
                                               MOST_IDLE_STEPS};

static direction aim_by_whole_tangent(host *h, descent *d) {
  objective *o = &d->objective;
  return aim_at_vertex(h, d, objective_linearise(h, o, o->problem->entropy > 0));
}

const direction_rule TO_VERTEX = {start_nothing, aim_by_whole_tangent, follow_nothing,
                                  MOST_IDLE_STEPS};

static void couple_newest(host *h, descent *d, sparse_plan newest) {
  penalty *pen = d->objective.penalty;
  if (pen->couple != NULL) {
    // Only sparse entries are read, and `aim` may still be needed as the gradient.
    pen->aim(h, pen, &(segment){NULL, NULL, newest});
    atoms_couple(h, d->kept.atoms, pen);
  }
}

static void follow_atoms(host *h, descent *d, double length) {
  (void)h;
  atoms_move(d->kept.atoms, length);
}

static void start_atoms(host *h, descent *d) {
  objective *o = &d->objective;
  const bool spread = !d->range.forbidden;
  atoms *a = d->kept.atoms = atoms_new(h, o->problem, spread);
  if (spread) {
    couple_newest(h, d, atoms_propose_spread(a));
  }
  couple_newest(h, d, atoms_restart(a, o->plan));
  if (spread) {
    objective_aim_sparse(h, o, atoms_propose_spread(a));
    descent_move(h, d, best_step_to_mix(h, d, (direction){0}));
    follow_atoms(h, d, d->step);
  }
}

static direction aim_among_atoms(host *h, descent *d) {
  objective *o = &d->objective;
  atoms *a = d->kept.atoms;
  if (!atoms_have_room(a)) {
    sparse_plan_write(h, o->problem, atoms_vertex_mix(a), o->aim);
    couple_newest(h, d, atoms_restart(a, o->aim));
  }
  d->vertex.allowed_gap = allowed_share(d, VERTEX_ERROR);
  const direction found = solve_for_vertex(h, d, objective_linearise(h, o, false));
  if (found.status == SOLVED) {
    const sparse_plan newest = atoms_add(a, vertex_entries(d));
    atoms_price(h, a, o->aim);
    couple_newest(h, d, newest);
    const double tolerance = MIX_TOLERANCE * greater(d->value - found.bound, 0);
    objective_aim_sparse(h, o, atoms_propose(h, a, o->penalty->couple != NULL, tolerance));
  }
  return found;
}

const direction_rule TO_MIX_OF_VERTICES = {start_atoms, aim_among_atoms, follow_atoms,
                                           MOST_IDLE_STEPS};

static void start_splitting(host *h, descent *d) {
  objective *o = &d->objective;
  // A given start has left the unpenalised problem unsolved.
  if (!d->has_vertex) {
    cost_write(h, o->problem->cost, o->aim);
    solve_for_vertex(h, d, 0);
  }
  d->kept.splitting = splitting_new(h, o->problem, o->penalty, o->plan, &d->vertex);
}

static direction aim_by_splitting(host *h, descent *d) {
  objective *o = &d->objective;
  splitting_advance(h, d->kept.splitting, o->aim);
  direction found = solve_for_vertex(h, d, 0);
  if (splitting_round(h, d->kept.splitting, o->aim)) {
    objective_aim_dense(h, o, o->aim);
  } else {
    objective_aim_sparse(h, o, vertex_entries(d));
  }
  found.indirect = true;
  return found;
}

// The splitting advances whether or not the plan follows it.
const direction_rule TO_SPLIT_PLAN = {start_splitting, aim_by_splitting, follow_nothing, INT_MAX};
