// Potentials can move by a few dozen entropies between passes. Where they have further to go, the
// problem is first solved roughly at larger entropies (Schmitzer 2019).
#include "sinkhorn.h"

#include <limits.h>
#include <math.h>
#include <string.h>

#include "exact.h"
#include "potentials.h"
#include "sinkhorn-stage.h"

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
  sinkhorn_state s = {.k = k,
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
