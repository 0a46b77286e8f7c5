// Alternates between the exact plans to each cloud, and moving each point to the mean of where
// those plans send it (Cuturi and Doucet 2014). Each plan starts from the last.
//
// A point's own partners pull it toward them, so plain steps soon stick. Steps therefore overshoot,
// and one that turns out no better is replaced by the plain step.
#include "clouds.h"

#include <math.h>
#include <string.h>

#include "../core/jobs.h"
#include "../solve/exact.h"

// The overshoot, in units of the last move. On trials, both less and more led to worse minima.
static const double OVERSHOOT = 1;
// A gain of this share of the objective is rounding.
static const double ROUNDING = 1e-14;

typedef struct {
  cloud_list list;
  solve_room room;
  cloud centre;
  bool warm;
  exact_plan *plans;
  double *costs;
} barycentre;

static void solve_plan(host *h, void *context, int k) {
  const barycentre *b = context;
  const problem p = cloud_problem(h, b->centre, b->list.clouds[k], PAIR_SQUARED, 0, b->room);
  solve_report report = {0};
  exact_solve(h, &p, INT64_MAX, b->warm, b->plans + k, &report);
  b->costs[k] = report.objective;
}

static double solve_plans(host *h, barycentre *b, const double *shares) {
  h->depth++;
  parallel_jobs(h, b->list.count, b->room.most_at_once, solve_work(b->list, b->centre.points.count),
                solve_plan, b);
  h->depth--;
  b->warm = true;
  return simd->dot(b->list.count, shares, b->costs);
}

static void mean_images(const barycentre *b, const double *shares, double *means) {
  const int size = b->centre.points.count, dim = b->centre.points.dim;
  memset(means, 0, (size_t)size * dim * sizeof(double));
  for (int k = 0; k < b->list.count; k++) {
    const exact_plan *plan = b->plans + k;
    const point_view y = b->list.clouds[k].points;
    for (size_t axis = 0; axis < (size_t)dim; axis++) {
      for (size_t e = 0; e < plan->support.count; e++) {
        const arc a = plan->support.arcs[e];
        means[axis * size + a.source] +=
            shares[k] * size * plan->mass[e] *
            y.values[axis * y.coordinate_step + a.target * y.point_step];
      }
    }
  }
}

static double squared_distance(const double *x, const double *y, size_t count) {
  double sum = 0;
  for (size_t e = 0; e < count; e++) {
    sum += (x[e] - y[e]) * (x[e] - y[e]);
  }
  return sum;
}

void barycentre_solve(host *h, cloud_list list, const double *shares, sinkhorn_limits limits,
                      solve_room room, double *points, int size, solve_report *report) {
  const scratch_block *mark = h->scratch;
  const int dim = list.clouds[0].points.dim;
  const size_t entries = (size_t)size * dim;
  double *trial = COPY(h, double, points, entries), *means = NEW(h, double, entries);
  barycentre b = {.list = list,
                  .room = room,
                  .centre = {matrix_rows(trial, size, dim), scratch_filled(h, size, 1.0 / size)},
                  .plans = NEW(h, exact_plan, list.count),
                  .costs = NEW(h, double, list.count)};
  for (int k = 0; k < list.count; k++) {
    b.plans[k] = exact_plan_alloc(h, size, list.clouds[k].points.count);
  }
  // The objective is that of `points` under the plans whose means they are.
  report->objective = INFINITY;
  report->status = STOPPED_SHORT;
  bool overshot = false;
  for (report->iterations = 0; report->status != SOLVED && report->iterations < limits.max_steps;
       report->iterations++) {
    const double at_trial = solve_plans(h, &b, shares);
    mean_images(&b, shares, means);
    const double objective = at_trial - squared_distance(trial, means, entries) / size;
    const double gain = (report->iterations == 0 ? at_trial : report->objective) - objective;
    const bool settled = !(gain > limits.tolerance * objective + ROUNDING * at_trial);
    report->status = settled && !overshot ? SOLVED : STOPPED_SHORT;
    overshot = !settled && report->iterations > 0;
    for (size_t e = 0; e < entries; e++) {
      const double best = gain >= 0 ? means[e] : points[e];
      trial[e] = overshot ? best + OVERSHOOT * (best - points[e]) : best;
      points[e] = best;
    }
    report->objective = lesser(objective, report->objective);
    host_progress_toward(h, 1, gain / objective, limits.tolerance);
  }
  scratch_release(h, mark);
}
