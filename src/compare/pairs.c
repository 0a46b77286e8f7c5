// Solves the problems between many pairs of clouds, side by side.
#include "clouds.h"

#include <math.h>

#include "../core/jobs.h"
#include "../solve/exact.h"
#include "../solve/symmetric.h"

// A solve reads its cost about this often, and spends about this much on each point besides.
static const double PASSES = 10, WORK_PER_POINT = 1000;

// The columns of a cost that one item of work writes.
enum { BAND = 4 * BLOCK };

typedef struct {
  const cost_geometry *points;
  double *values;
} symmetric_job;

static void write_band(void *context, int item, int thread) {
  (void)thread;
  const symmetric_job *job = context;
  const int n = job->points->x.count, first = item * BAND, end = min_int(first + BAND, n);
  simd->tile(&(tile_job){.x = &job->points->x,
                         .y = &job->points->x,
                         .function = job->points->function,
                         .factor = job->points->factor,
                         .count_x = end,
                         .first_y = first,
                         .count_y = end - first,
                         .out = job->values + (size_t)first * n,
                         .stride = (size_t)n});
  for (size_t i = 0; i < (size_t)first; i++) {
    for (size_t j = (size_t)first; j < (size_t)end; j++) {
      job->values[j + i * n] = job->values[i + j * n];
    }
  }
}

problem cloud_problem(host *h, cloud x, cloud y, pair_function function, double entropy,
                      solve_room room) {
  const bool symmetric = x.points.values == y.points.values;
  const packed_points rows = points_pack(h, x.points);
  const cost *c = cost_between(h, rows, symmetric ? rows : points_pack(h, y.points), function, 1);
  if (room.store_costs) {
    double *values = NEW(h, double, (size_t)c->n * c->m);
    if (symmetric) {
      parallel_each(h, divide_up(c->n, BAND), c->work * BAND * c->n / 2, write_band,
                    &(symmetric_job){geometry_of(c), values});
    } else {
      cost_write(h, c, values);
    }
    c = cost_dense(h, values, c->n, c->m);
  }
  return (problem){c, x.weights, y.weights, entropy, {INFINITY, INFINITY}};
}

double solve_work(cloud_list list, int rows) {
  return (PASSES + list.clouds[0].points.dim) * rows * list.largest +
         WORK_PER_POINT * (rows + list.largest);
}

typedef struct {
  cloud_list list;
  pair_list pairs;
  pair_function function;
  double entropy;
  sinkhorn_limits limits;
  solve_room room;
  double *optima;
} pairs_job;

static double exact_optimum(host *h, const problem *p) {
  exact_plan plan = exact_plan_alloc(h, p->cost->n, p->cost->m);
  solve_report report = {0};
  exact_solve(h, p, INT64_MAX, false, &plan, &report);
  return report.status == SOLVED ? report.objective : NAN;
}

// The dual's error is of the second order in that of the marginals.
static double entropic_optimum(host *h, const pairs_job *job, const problem *p, bool symmetric) {
  gibbs k = gibbs_new(h, p, job->room.kernel_capacity);
  solve_report report = {0};
  if (symmetric) {
    report.status = symmetric_solve(h, &k, job->limits);
  } else {
    sinkhorn_solve(h, &k, job->limits, NULL, &report);
  }
  return report.status == SOLVED ? sinkhorn_dual(&k) : NAN;
}

static void solve_pair(host *h, void *context, int pair) {
  const pairs_job *job = context;
  const cloud *x = job->list.clouds + job->pairs.first[pair];
  const cloud *y = job->list.clouds + job->pairs.second[pair];
  const problem p = cloud_problem(h, *x, *y, job->function, job->entropy, job->room);
  job->optima[pair] = p.entropy == 0 ? exact_optimum(h, &p) : entropic_optimum(h, job, &p, x == y);
}

void pair_optima(host *h, cloud_list list, pair_list pairs, pair_function function, double entropy,
                 sinkhorn_limits limits, solve_room room, double *optima) {
  parallel_jobs(h, pairs.count, room.most_at_once, solve_work(list, list.largest), solve_pair,
                &(pairs_job){list, pairs, function, entropy, limits, room, optima});
}
