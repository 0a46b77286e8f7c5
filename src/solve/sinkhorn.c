// Exact passes in the log domain, which cannot overflow, alternate with cheap rescalings of a
// compact copy of the plan. The solver only ever stops on an exact pass.
//
// Potentials can move by a few dozen entropies between passes. Where they have further to go, the
// problem is first solved roughly at larger entropies (Schmitzer 2019).
#include "sinkhorn.h"

#include <float.h>
#include <limits.h>
#include <math.h>
#include <string.h>

#include "anderson.h"
#include "exact.h"
#include "potentials.h"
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
static const double GOAL_MARGIN = 0.5, DEEPEST_FALL = 1e-12;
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

// A cold start is within reach when a typical slack is this many entropies. Huge entries may fill
// the sample, and potentials found at their scale would keep few digits, so the easing is bounded.
static const double EASY_SLACK = 20, MOST_EASING = 1e3;
// From stage to stage the entropy falls gently, and where a stage is out of reach it climbs fast.
static const double ENTROPY_FALL = 4, ENTROPY_CLIMB = 16;
// A stage before the last only has to bring the next within reach. Each climb tightens this.
static const double ROUGH_TOLERANCE = 0.002, TIGHTENING = 8;
// The rough stages fill at most this share of the progress bar.
static const double ROUGH_PROGRESS = 0.2;
// Steps to the edge of the reach that a stage may take before it counts as too far.
enum { FIRST_PATIENCE = 4 };
// A start this many entropies from the row minima would cost digits, and one this many marginal
// penalties away would have the wrong mass by many orders.
static const double LEEWAY_IN_ENTROPIES = 1e5, LEEWAY_IN_PENALTIES = 30;
// A potential of this many marginal penalties asks for next to no mass, and does not underflow.
static const double EMPTYING_POTENTIAL = 600;

typedef struct {
  gibbs *k;
  sinkhorn_limits limits;
  solve_report *report;
  double entropy; // The one asked for; `k` holds that of the current stage
  double *change;
  anderson past;                   // Of the steps that a thinned copy suggests
  double first_error, least_error; // The second is of the current stage, relative to the mass
} solver;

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

static void exact_pass(host *h, solver *s, pass_kind kind, double tolerance) {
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

typedef enum { STAGE_SOLVED, STAGE_TOO_FAR, STAGE_STOPPED } stage_outcome;

// Takes the step that the copy suggests, and shortens it until the exact dual agrees.
static bool take_checked_step(host *h, solver *s, pass_kind kind, double tolerance) {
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

static stage_outcome solve_stage(host *h, solver *s, double tolerance, int patience) {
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

// An entropy at which cold potentials are within reach of the optimal ones.
static double easy_entropy(host *h, const gibbs *k) {
  const double slack = typical_slack(h, k->problem.cost, k->f, NULL, 0);
  return lesser(slack / EASY_SLACK, MOST_EASING * k->problem.entropy);
}

// Turns the row minima in `k->f` into a first guess. A given start is used unless it lies so far
// from them that it would cost precision. Returns whether it was.
static bool guess_potentials(gibbs *k, const double *start) {
  const problem *p = &k->problem;
  const int n = p->cost->n;
  // A relaxed side pays for its potential, so the other side takes more of the cost.
  const double share = isinf(p->rho[0]) ? 1 : p->rho[0] / (p->rho[0] + p->rho[1] + p->entropy);
  const double leeway =
      lesser(LEEWAY_IN_ENTROPIES * p->entropy, LEEWAY_IN_PENALTIES * lesser(p->rho[0], p->rho[1]));
  bool warm = start != NULL;
  for (int i = 0; i < n; i++) {
    k->x[i] = 0;
    if (isfinite(k->f[i])) {
      k->f[i] *= share;
      warm = warm && fabs(start[i] - k->f[i]) < leeway;
    }
  }
  for (int i = 0; i < n && warm; i++) {
    k->f[i] = isfinite(k->f[i]) ? start[i] : k->f[i];
  }
  return warm;
}

// A row that can reach nothing is fine if it may go without mass. Returns false otherwise.
static bool settle_stranded_rows(gibbs *k) {
  const problem *p = &k->problem;
  for (int i = 0; i < p->cost->n; i++) {
    if (k->f[i] == INFINITY) {
      if (isinf(p->rho[0])) {
        return false;
      }
      k->f[i] = EMPTYING_POTENTIAL * p->rho[0];
    }
  }
  return true;
}

static bool is_feasible(host *h, const problem *p) {
  if (isfinite(p->rho[0]) || isfinite(p->rho[1])) {
    return true;
  }
  exact_plan plan = exact_plan_alloc(h, p->cost->n, p->cost->m);
  solve_report report = {0};
  h->depth++;
  exact_solve(h, p, INT64_MAX, false, &plan, &report);
  h->depth--;
  return report.status != INFEASIBLE;
}

// Moves the scalings into the offsets, and returns the potentials.
static double *absorb_scalings(gibbs *k) {
  simd->axpy(k->problem.cost->n, k->problem.entropy, k->x, k->f);
  memset(k->x, 0, (size_t)k->problem.cost->n * sizeof(double));
  return k->f;
}

// The potentials of a solved stage.
typedef struct {
  double *f, entropy; // The entropy is NaN if there are none
} waypoint;

// Potentials are nearly linear in the entropy: costs set their level, and forbidden pairs their
// slope. So the next stage starts on the line through the last two.
static void extrapolate(gibbs *k, waypoint *last, double entropy) {
  const double now = k->problem.entropy, step = (entropy - now) / (now - last->entropy);
  double *f = absorb_scalings(k);
  for (int i = 0; i < k->problem.cost->n; i++) {
    const double change = step * (f[i] - last->f[i]);
    last->f[i] = f[i];
    f[i] += isfinite(change) ? change : 0;
  }
  last->entropy = now;
}

static solve_status descend(host *h, gibbs *k, sinkhorn_limits limits, double entropy,
                            bool may_be_infeasible, solve_report *report) {
  const int n = k->problem.cost->n;
  solver s = {.k = k,
              .limits = limits,
              .report = report,
              .entropy = k->problem.entropy,
              .change = NEW(h, double, n),
              .past = anderson_new(h, n, k->row_unit)};
  waypoint last = {ZEROS(h, double, n), NAN};
  report->iterations = 0;
  int patience = FIRST_PATIENCE;
  double rough = ROUGH_TOLERANCE;
  for (bool rising = false;;) {
    absorb_scalings(k);
    entropy = k->problem.entropy = entropy < 2 * s.entropy && !rising ? s.entropy : entropy;
    const bool is_final = entropy == s.entropy;
    // Where the costs no longer matter, more entropy brings nothing nearer.
    const bool is_top = entropy >= k->cost_spread && !may_be_infeasible;
    const stage_outcome outcome =
        solve_stage(h, &s, is_final ? limits.tolerance : rough, is_top ? INT_MAX : patience);
    if (outcome != STAGE_SOLVED && may_be_infeasible) {
      if (k->stranded || !is_feasible(h, &k->problem)) {
        return INFEASIBLE;
      }
      may_be_infeasible = false;
    }
    if (is_final && outcome != STAGE_TOO_FAR) {
      return outcome == STAGE_SOLVED ? SOLVED : STOPPED_SHORT;
    }
    // Each fresh climb buys more patience, so that the stages cannot go up and down for ever.
    patience *= outcome == STAGE_TOO_FAR && !rising ? 2 : 1;
    rising = outcome == STAGE_TOO_FAR;
    if (rising) {
      // The mass that is out of place slipped under the tolerance of the earlier stages.
      rough = greater(lesser(rough, s.least_error) / TIGHTENING, limits.tolerance / 2);
      entropy = greater(entropy, lesser(ENTROPY_CLIMB * entropy, k->cost_spread));
      last.entropy = NAN;
    } else if (outcome == STAGE_STOPPED) {
      entropy = s.entropy;
    } else {
      host_progress(h, ROUGH_PROGRESS * sqrt(s.entropy / entropy));
      entropy = entropy / ENTROPY_FALL < 2 * s.entropy ? s.entropy : entropy / ENTROPY_FALL;
      last = is_top ? (waypoint){memset(last.f, 0, (size_t)n * sizeof(double)), 0} : last;
      extrapolate(k, &last, entropy);
    }
  }
}

void sinkhorn_solve(host *h, gibbs *k, sinkhorn_limits limits, const double *start,
                    solve_report *report) {
  const scratch_block *mark = h->scratch;
  const cost_range range = potentials_from_minima(h, &k->problem, k->f);
  report->status = INVALID_COST;
  if (range_is_valid(range)) {
    k->cost_spread = range.max - range.min;
    const double entropy = guess_potentials(k, start) ? 0 : easy_entropy(h, k);
    report->status = settle_stranded_rows(k)
                         ? descend(h, k, limits, entropy, range.forbidden, report)
                         : INFEASIBLE;
  }
  scratch_release(h, mark);
}

void sinkhorn_resume(host *h, gibbs *k, sinkhorn_limits limits, solve_report *report) {
  const scratch_block *mark = h->scratch;
  report->status = descend(h, k, limits, 0, false, report);
  scratch_release(h, mark);
}
