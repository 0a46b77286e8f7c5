#include "proof.h"

#include <float.h>
#include <math.h>
#include <string.h>

#include "../cost/cheapest.h"

typedef struct {
  double value, size; // A sum, and that of the sizes of its terms
} total;

static total cost_of_plan(exact_plan plan) {
  long double value = 0, size = 0;
  for (size_t k = 0; k < plan.support.count; k++) {
    value += plan.mass[k] * plan.support.arcs[k].cost;
    size += plan.mass[k] * fabs(plan.support.arcs[k].cost);
  }
  return (total){(double)value, (double)size};
}

static total dual_value(const cost *c, masses mass, exact_plan plan) {
  long double value = 0, size = 0;
  for (int node = 0; node < c->n + c->m; node++) {
    const double potential = node < c->n ? plan.f[node] : plan.g[node - c->n];
    value += (long double)mass.of_node[node] * potential;
    size += (long double)mass.of_node[node] * fabs(potential);
  }
  return (total){(double)(value / mass.total), (double)(size / mass.total)};
}

static void keep_plan(const cost *c, exact_plan found, exact_plan *plan) {
  plan->support.count = 0;
  for (size_t k = 0; k < found.support.count; k++) {
    plan->support.arcs[plan->support.count] = found.support.arcs[k];
    plan->mass[plan->support.count] = found.mass[k];
    plan->support.count += found.mass[k] > 0;
  }
  memcpy(plan->f, found.f, (size_t)c->n * sizeof(double));
  memcpy(plan->g, found.g, (size_t)c->m * sizeof(double));
}

bool keep_if_optimal(host *h, const cost *c, masses mass, exact_plan found, double precision,
                     exact_plan *plan, solve_report *report) {
  const bool known_optimal = isinf(precision);
  const bool feasible =
      known_optimal || cheapest_of_rows(h, c, cheapest_trees(h, c), found.g, found.f);
  const total primal = cost_of_plan(found), dual = dual_value(c, mass, found);
  const double doubt = fabs(primal.value - dual.value) + DBL_EPSILON * dual.size;
  if (!feasible || !isfinite(doubt) || (!known_optimal && doubt > precision * primal.size)) {
    return false;
  }
  keep_plan(c, found, plan);
  *report = (solve_report){.status = SOLVED,
                           .objective = primal.value,
                           .transport_cost = primal.value,
                           .gap = greater(0, primal.value - dual.value),
                           .trace = report->trace};
  trace_add(report, NAN);
  return true;
}
