// Exact passes in the log domain, which cannot overflow, alternate with cheap rescalings of a
// compact copy of the plan. The solver only ever stops on an exact pass.
#include "sinkhorn-stage.h"

#include <float.h>
#include <math.h>

#include "rescale.h"

// The copy is trusted for this many steps, and while potentials move by this many entropies.
enum { MOST_STEPS_PER_PASS = 100 };
static const double FULL_REACH = 64;
// A copy drops at most this share of a row or column; single precision gains nothing below the
// least.
static const double MOST_NEGLIGIBLE = 1e-6, LEAST_NEGLIGIBLE = 1e-12;
// A pass may skip entries that hold this share of the tolerance.
static const double SKIPPED_SHARE = 1e-3;
// Rows lighter than this share of the mass would overflow the copy.
static const double LIGHTEST_SHARE = 1e-20, LIGHTEST_ROW = 1e-200;
// Rescaling aims below the goal, to leave room for the copy's error, but no lower than it can see.
static const double GOAL_MARGIN = 0.8, DEEPEST_FALL = 1e-12;
// A thinned copy is itself wrong by up to this share of the step.
static const double THINNED_FALL = 0.02;
// Steps from a larger error are too far from linear to tell anything of the later ones.
static const double LINEAR_ERROR = 0.05;
// A copy takes nearly as long as the rest of a pass, and the old one can remove a small error.
enum { MOST_CHECKS = 2 };
// An error that has not fallen in this many passes, and is this small, is rounding.
enum { IDLE_PASSES = 8 };
static const double ROUNDING_ERROR = 1e-11, DUAL_ROUNDING = 1e-13;
// Relaxed marginals can leave so little mass that the plan is zero for every purpose.
static const double NO_MASS = 1e-190;
// A step that lowers the dual is cut by this factor, until it is too short to be worth a pass.
static const double STEP_CUT = 4, SHORTEST_STEP = 1e-3;

static marginal_term row_term(const gibbs *k, int i) {
  const problem *p = &k->problem;
  return marginal_at(p->a[i], p->rho[0], p->entropy, k->f[i], k->x[i]);
}

// The part of the dual that changes within a stage, in units of the entropy.
static double moving_dual(const gibbs *k, double *noise) {
  double dual = k->column_dual;
  *noise = DUAL_ROUNDING * fabs(dual);
  for (int i = 0; i < k->problem.cost->n; i++) {
    const marginal_term term = row_term(k, i);
    dual += term.dual;
    *noise += DUAL_ROUNDING * (fabs(term.dual) + term.mass);
  }
  return dual;
}

static double hard_offsets(const double *weights, const double *offsets, int count, double rho) {
  long double sum = 0;
  for (int k = 0; k < count && isinf(rho); k++) {
    sum += weights[k] > 0 ? weights[k] * offsets[k] : 0;
  }
  return (double)sum;
}

double sinkhorn_dual(const gibbs *k) {
  const problem *p = &k->problem;
  const int n = p->cost->n, m = p->cost->m;
  double noise = 0;
  return hard_offsets(p->a, k->f, n, p->rho[0]) + hard_offsets(p->b, k->g, m, p->rho[1]) +
         p->entropy * (moving_dual(k, &noise) + sum_of(p->a, n) * sum_of(p->b, m));
}

// The objective exceeds the dual only through the rows, since the columns are optimal.
static void fill_report(const gibbs *k, solve_report *report) {
  const problem *p = &k->problem;
  const int n = p->cost->n;
  const double centre = hard_offsets(p->a, k->f, n, fmin(p->rho[0], p->rho[1]));
  double excess = 0;
  report->marginal_error = report->gap = 0;
  for (int i = 0; i < n; i++) {
    const double wanted = row_term(k, i).mass, mass = k->row_mass[i];
    double term = 0;
    if (isinf(p->rho[0]) && p->a[i] > 0) {
      term = (mass - wanted) * (k->f[i] - centre + p->entropy * k->x[i]);
    } else if (wanted > 0) {
      const double ratio = (mass - wanted) / wanted;
      term = p->rho[0] * (mass > 0 ? mass * log1p(greater(ratio, -1 + DBL_EPSILON / 2)) : 0) -
             p->rho[0] * (mass - wanted);
    }
    excess += term;
    report->gap += fabs(term);
    report->marginal_error += fabs(mass - wanted);
  }
  report->transport_cost = k->transport_cost;
  report->objective = sinkhorn_dual(k) + excess;
}

typedef enum { FIRST_PASS, COPYING_PASS, CHECKING_PASS } pass_kind;

static void exact_pass(host *h, sinkhorn_state *s, pass_kind kind, double tolerance) {
  gibbs *k = s->k;
  const int n = k->problem.cost->n;
  for (int i = 0; i < n; i++) {
    k->row_unit[i] = row_term(k, i).mass;
  }
  const double lightest = greater(LIGHTEST_SHARE * sum_of(k->row_unit, n), LIGHTEST_ROW);
  for (int i = 0; i < n; i++) {
    k->row_unit[i] = greater(k->row_unit[i], lightest);
  }
  const double negligible = lesser(MOST_NEGLIGIBLE, greater(tolerance, LEAST_NEGLIGIBLE));
  gibbs_measure(h, k,
                (pass_request){kind == FIRST_PASS, kind == CHECKING_PASS, negligible,
                               SKIPPED_SHARE * tolerance});
  fill_report(k, s->report);
}

// Takes the step that the copy suggests, and shortens it until the exact dual agrees.
static bool take_checked_step(host *h, sinkhorn_state *s, pass_kind kind, double tolerance) {
  gibbs *k = s->k;
  const int n = k->problem.cost->n;
  double noise = 0, length = 1;
  const double before = moving_dual(k, &noise) - noise;
  simd->axpy(n, 1, s->change, k->x);
  exact_pass(h, s, kind, tolerance);
  while (!(moving_dual(k, &noise) >= before) && length > SHORTEST_STEP) {
    simd->axpy(n, (1 / STEP_CUT - 1) * length, s->change, k->x);
    length /= STEP_CUT;
    exact_pass(h, s, COPYING_PASS, tolerance);
  }
  return length == 1;
}

stage_outcome solve_stage(host *h, sinkhorn_state *s, double tolerance, int patience) {
  gibbs *k = s->k;
  solve_report *report = s->report;
  double reach = FULL_REACH / 2;
  s->least_error = INFINITY;
  s->past.seen = 0;
  exact_pass(h, s, FIRST_PASS, tolerance);
  for (int idle = 0, checks = 0; !k->stranded; idle++) {
    const double mass = sum_of(k->column_mass, k->problem.cost->m);
    const double goal = greater(tolerance * mass, NO_MASS);
    const int64_t steps_left = s->limits.max_steps - report->iterations;
    if (k->problem.entropy == s->entropy) {
      trace_add(report, NAN);
      s->first_error = greater(s->first_error, report->marginal_error);
      host_progress_toward(h, s->first_error, report->marginal_error, goal);
    }
    if (report->marginal_error <= goal) {
      return STAGE_SOLVED;
    }
    if (report->marginal_error / mass < s->least_error) {
      s->least_error = report->marginal_error / mass;
      idle = 0;
    }
    if (steps_left <= 0 || isnan(report->marginal_error) ||
        (idle > IDLE_PASSES && s->least_error < ROUNDING_ERROR)) {
      break;
    }
    if (patience == 0) {
      return STAGE_TOO_FAR;
    }
    const rescale_limits limits = {
        greater(GOAL_MARGIN * goal,
                (DEEPEST_FALL + lesser(k->thinning, THINNED_FALL)) * report->marginal_error),
        reach, (int64_t)lesser(MOST_STEPS_PER_PASS, (double)steps_left)};
    const rescale_outcome outcome = rescale_rows(h, k, limits, s->change);
    report->iterations += outcome.steps;
    const bool out_of_reach = !(outcome.distance < reach);
    patience -= out_of_reach;
    // A thinned copy misjudges a few weak links, in the same way at every pass, which the past
    // shows.
    if (k->thinning > 0 && outcome.arrived && !out_of_reach &&
        report->marginal_error < LINEAR_ERROR * mass) {
      anderson_improve(&s->past, k->x, s->change);
    } else {
      s->past.seen = 0;
    }
    checks = outcome.arrived && checks < MOST_CHECKS ? checks + 1 : 0;
    if (!take_checked_step(h, s, checks > 0 ? CHECKING_PASS : COPYING_PASS, tolerance)) {
      reach = greater(reach / STEP_CUT, 1);
      s->past.seen = 0;
    } else if (out_of_reach) {
      reach = lesser(2 * reach, FULL_REACH);
    }
  }
  return STAGE_STOPPED;
}
