// Runs the solvers without R, at every vector width and on several threads, and checks each result
// with plain loops. platforms.sh builds it for systems on which the tests cannot run.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "../src/cost/products.h"
#include "../src/solve/descent.h"
#include "../src/solve/exact.h"
#include "../src/solve/penalties/groups.h"
#include "../src/solve/penalties/quadratic.h"
#include "../src/solve/sinkhorn.h"

// Enough rows for the k-d tree, in sizes that fill no vector.
enum { N = 1051, M = 261, DIM = 2, CLASSES = 3 };
static const double ENTROPY = 0.2, ETA = 1, SMOOTHING = 0.005;

static double x[N * DIM], y[M * DIM], a[N], b[M], costs[N * M], plan[N * M];
static int failures;

static void never_stop(host *h) {
  (void)h;
}

static void fail(host *h, const char *message) {
  (void)h;
  puts(message);
  exit(EXIT_FAILURE);
}

static void expect(const char *claim, double error, double tolerance) {
  if (!(fabs(error) <= tolerance)) {
    printf("FAILED with %s: %s is off by %g\n", simd->name, claim, error);
    failures++;
  }
}

static void draw(double *points, double *weights, int count, double shift) {
  static uint32_t state = 1;
  for (int k = 0; k < count * DIM; k++) {
    state = state * 1664525U + 1013904223U;
    points[k] = shift + 4 * ldexp(state, -32);
    weights[k % count] = 1.0 / count;
  }
}

static double marginal_miss(void) {
  double rows[N] = {0}, miss = 0;
  for (int j = 0; j < M; j++) {
    double column = 0;
    for (int i = 0; i < N; i++) {
      column += plan[i + j * N];
      rows[i] += plan[i + j * N];
    }
    miss += fabs(column - b[j]);
  }
  for (int i = 0; i < N; i++) {
    miss += fabs(rows[i] - a[i]);
  }
  return miss;
}

static double transport_cost(void) {
  double sum = 0;
  for (int e = 0; e < N * M; e++) {
    sum += plan[e] * costs[e];
  }
  return sum;
}

static double check_exact(host *h, const cost *c) {
  exact_plan found = exact_plan_alloc(h, N, M);
  solve_report report = {0};
  exact_solve(h, &(problem){c, a, b, 0, {INFINITY, INFINITY}}, INT64_MAX, false, &found, &report);
  double least_slack = 0;
  for (int e = 0; e < N * M; e++) {
    plan[e] = 0;
    least_slack = lesser(least_slack, costs[e] - found.f[e % N] - found.g[e / N]);
  }
  for (size_t k = 0; k < found.support.count; k++) {
    plan[found.support.arcs[k].source + found.support.arcs[k].target * N] += found.mass[k];
  }
  expect("an exact plan's marginal", marginal_miss(), 1e-13);
  expect("an exact dual's feasibility", least_slack, 1e-11);
  expect("exact duality", transport_cost() - sum_of(found.f, N) / N - sum_of(found.g, M) / M,
         1e-11);
  return report.objective;
}

static double check_entropic(host *h, const cost *c, double capacity) {
  gibbs k = gibbs_new(h, &(problem){c, a, b, ENTROPY, {INFINITY, INFINITY}}, capacity);
  solve_report report = {0};
  sinkhorn_solve(h, &k, (sinkhorn_limits){1e-9, 20000}, NULL, &report);
  double f[N], g[M], means[M * DIM], worst = 0;
  gibbs_potentials(h, &k, c, f, g);
  entropic_means(h, gibbs_plan(&k), x, DIM, true, means);
  for (int j = 0; j < M; j++) {
    double mean = 0;
    for (int i = 0; i < N; i++) {
      plan[i + j * N] = a[i] * b[j] * exp((f[i] + g[j] - costs[i + j * N]) / ENTROPY);
      mean += plan[i + j * N] / b[j] * x[i];
    }
    worst = greater(worst, fabs(mean - means[j]));
  }
  expect("a Gibbs plan's marginal", marginal_miss(), 2e-9);
  expect("the entropic map", worst, 1e-8);
  return report.objective;
}

// Returns what the objective holds beside the transport cost.
static double descend(host *h, const problem *p, penalty *pen) {
  double row_mass[N], column_mass[M], f[N], g[M];
  solve_report report = {0};
  descent_solve(h, p, pen, (descent_settings){1e-9, 0.02, 200, STEP_EXACT, false},
                (descent_start){0}, (descent_result){plan, row_mass, column_mass, f, g}, &report);
  expect("a penalised gap", report.gap, 0.02 * report.objective);
  expect("a penalised plan's marginal", marginal_miss(), 2e-9);
  return report.objective - transport_cost();
}

static double check_group_lasso(host *h, const cost *c) {
  int class_of[N];
  for (int i = 0; i < N; i++) {
    class_of[i] = 1 + i % CLASSES;
  }
  penalty *pen = group_lasso_penalty(h, row_groups_new(h, N, M, class_of, CLASSES), ETA);
  const double claimed = descend(h, &(problem){c, a, b, ENTROPY, {INFINITY, INFINITY}}, pen);
  double value = 0;
  for (int j = 0; j < M; j++) {
    double squares[CLASSES] = {0};
    for (int i = 0; i < N; i++) {
      const double mass = plan[i + j * N];
      squares[i % CLASSES] += mass * mass;
      value += mass > 0 ? ENTROPY * mass * log(mass * N * M) : 0;
    }
    for (int k = 0; k < CLASSES; k++) {
      value += ETA * sqrt(squares[k]);
    }
  }
  expect("the group lasso's objective", claimed - value, 1e-8);
  return claimed;
}

// The graph is a path through the rows, in their arbitrary order, which makes the penalty stiff.
static double check_laplacian(host *h, const cost *c) {
  int numbers[N];
  for (int i = 0; i < N; i++) {
    numbers[i] = i + 1;
  }
  const problem p = {c, a, b, 0, {INFINITY, INFINITY}};
  const graph path = {N, N - 1, numbers, numbers + 1, scratch_filled(h, N, 1)};
  const quadratic_side side = laplacian_side(h, path, a, SMOOTHING, y, DIM);
  const double claimed = descend(h, &p, quadratic_penalty(h, &p, side, (quadratic_side){0}));
  double value = 0;
  for (int e = 0; e < (N - 1) * DIM; e++) {
    double difference = 0;
    for (int j = 0; j < M; j++) {
      const double *pair = plan + e / DIM + j * N;
      difference += N * (pair[1] - pair[0]) * y[j + e % DIM * M];
    }
    value += SMOOTHING * difference * difference;
  }
  expect("the Laplacian's objective", claimed - value, 1e-8);
  return claimed;
}

// The columns of the cost serve as long points, of an odd length.
static double check_narrow_products(host *h) {
  const point_view points = matrix_columns(costs, N, M);
  cost_write(h, narrow_products(h, points, view_part(points, 0, 3)), plan);
  double worst = 0;
  for (int e = 0; e < 3 * M; e++) {
    double product = 0;
    for (int i = 0; i < N; i++) {
      product += costs[i + e % M * N] * costs[i + e / M * N];
    }
    worst = greater(worst, fabs(plan[e] / product - 1));
  }
  expect("a product in single precision", worst, 1e-5);
  return worst;
}

// Returns a sum of the results, by which runs can be compared.
static double check_all(int threads) {
  host h = {.poll = never_stop, .fail = fail};
  threads_set(threads);
  const cost *dense = cost_dense(&h, costs, N, M);
  const cost *lazy = cost_between(&h, points_pack(&h, matrix_rows(x, N, DIM)),
                                  points_pack(&h, matrix_rows(y, M, DIM)), PAIR_SQUARED, 1);
  const double sum = check_exact(&h, dense) + check_exact(&h, lazy) +
                     check_entropic(&h, dense, INFINITY) + check_entropic(&h, lazy, 0) +
                     check_group_lasso(&h, dense) + check_laplacian(&h, dense) +
                     check_narrow_products(&h);
  scratch_release(&h, NULL);
  return sum;
}

// With any argument, only the widest vectors are tried, and only on several threads.
int main(int count, char **arguments) {
  (void)arguments;
  const bool brief = count > 1;
  threads_init();
  draw(x, a, N, 0);
  draw(y, b, M, 1);
  for (int e = 0; e < N * M * DIM; e++) {
    const int pair = e / DIM, k = e % DIM;
    costs[pair] += pow(x[pair % N + k * N] - y[pair / N + k * M], 2);
  }
  for (int level = brief ? simd_level_count() - 1 : 0; level < simd_level_count(); level++) {
    simd = simd_level(level);
    const double threaded = check_all(3);
    expect("the result on three threads", brief ? 0 : threaded - check_all(1), 0);
    threads_stop();
    printf("  %s: %d failed so far\n", simd->name, failures);
  }
  return failures > 0;
}
