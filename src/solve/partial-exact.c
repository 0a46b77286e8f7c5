// What a source keeps goes to a spare target, and what a target lacks comes from a spare source.
// That makes an ordinary problem (Caffarelli and McCann 2010).
#include "partial.h"

#include <R_ext/Utils.h>
#include <math.h>
#include <string.h>

#include "../cost/spare.h"
#include "exact.h"

// No point can use more than the whole mass. Weights are cut to a little more, so that a tiny mass
// is not lost in the rounding of the spares' weights.
static const double MOST_WEIGHT_PER_MASS = 2;
// A flow of this share of its two ends' weights is what that rounding leaves over.
static const double ROUNDING_FLOW = 1e-11;

static double *cut_weights(host *h, const double *weights, int count, double mass) {
  double *cut = NEW(h, double, count + 1);
  for (int k = 0; k < count; k++) {
    cut[k] = lesser(weights[k], MOST_WEIGHT_PER_MASS * mass);
  }
  return cut;
}

// If the spares' weights are whole multiples of the others, the solver keeps all masses exact.
static double spare_weight(double wanted, double unit) {
  const double whole = nearbyint(wanted / unit) * unit;
  return fabs(whole - wanted) < ROUNDING_FLOW * lesser(unit, wanted) ? whole : wanted;
}

static problem with_spares(host *h, const problem *p, double mass) {
  const int n = p->cost->n, m = p->cost->m;
  double *a = cut_weights(h, p->a, n, mass), *b = cut_weights(h, p->b, m, mass);
  a[n] = spare_weight(greater(sum_of(b, m) - mass, 0), a[0]);
  b[m] = spare_weight(greater(sum_of(a, n) - mass, 0), b[0]);
  return (problem){cost_with_spares(h, p->cost), a, b, 0, {INFINITY, INFINITY}};
}

// The sources that gain most from moving would move, up to the mass. The spare target's potential
// makes the next one indifferent.
static double spare_potential(host *h, const problem *p, double mass, const double *g) {
  const int n = p->cost->n;
  double *f = NEW(h, double, n);
  cost_row_minima(h, p->cost, g, f);
  int *order = spaced_indices(h, n, n);
  for (int i = 0; i < n; i++) {
    f[i] = isfinite(f[i]) ? f[i] : INFINITY;
  }
  R_qsort_I(f, order, 1, n);
  int last = 0;
  for (; last + 1 < n && mass > p->a[order[last]]; last++) {
    mass -= p->a[order[last]];
  }
  return isfinite(f[last]) ? -f[last] : 0;
}

static void drop_spares(const problem *p, const exact_plan *whole, double total, exact_plan *plan) {
  const int n = p->cost->n - 1, m = p->cost->m - 1;
  plan->support.count = 0;
  for (size_t k = 0; k < whole->support.count; k++) {
    const arc a = whole->support.arcs[k];
    const double flow = total * whole->mass[k];
    if (a.source < n && a.target < m &&
        flow > ROUNDING_FLOW * lesser(p->a[a.source], p->b[a.target])) {
      plan->mass[plan->support.count] = flow;
      plan->support.arcs[plan->support.count++] = a;
    }
  }
  memcpy(plan->f, whole->f, (size_t)n * sizeof(double));
  memcpy(plan->g, whole->g, (size_t)m * sizeof(double));
}

// The solver normalises the weights, which sum to `total`.
static void scale_report(solve_report *report, double total) {
  report->objective = report->transport_cost *= total;
  report->gap *= total;
  report->marginal_error *= total;
  for (int row = 0; report->trace != NULL && row < report->trace->count; row++) {
    report->trace->rows[row].objective *= total;
    report->trace->rows[row].gap *= total;
    report->trace->rows[row].marginal_error *= total;
  }
}

void partial_exact_solve(host *h, const problem *p, double mass, int64_t max_pivots, bool warm,
                         exact_plan *plan, solve_report *report) {
  const scratch_block *mark = h->scratch;
  const int n = p->cost->n, m = p->cost->m;
  const problem whole = with_spares(h, p, mass);
  exact_plan found = exact_plan_alloc(h, n + 1, m + 1);
  if (warm) {
    memcpy(found.g, plan->g, (size_t)m * sizeof(double));
    found.g[m] = spare_potential(h, p, mass, plan->g);
    found.support.count = plan->support.count;
    memcpy(found.support.arcs, plan->support.arcs, plan->support.count * sizeof(arc));
  }
  exact_solve(h, &whole, max_pivots, warm, &found, report);
  if (report->status <= STOPPED_SHORT) {
    const double total = sum_of(whole.a, n + 1);
    drop_spares(&whole, &found, total, plan);
    scale_report(report, total);
  }
  scratch_release(h, mark);
}
