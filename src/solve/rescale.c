// Maximises the dual over the rows alone; the columns always take their best answer.
//
// Sinkhorn's step, with Anderson acceleration, is used while it cuts the error quickly. After that
// come damped Newton steps, by conjugate gradients, each of which costs one sweep just as
// Sinkhorn's does. They are not stalled by weakly linked clusters.
//
// The copy is rounded and truncated. Its row sums are therefore corrected by their known error at
// the start, which leaves an error in proportion to the distance travelled.
#include "rescale.h"

#include <float.h>
#include <math.h>
#include <string.h>

#include "anderson.h"
#include "newton.h"

// Newton's steps take over once a window of Sinkhorn's leaves more than this share of the error.
enum { PACE_WINDOW = 8 };
static const double SLOW_PACE = 0.35;
// Conjugate gradients leave at most this share of the error, and less as it shrinks.
static const double LOOSEST_FORCING = 0.2;
// A step must gain this share of what its slope promises.
static const double SUFFICIENT_GAIN = 0.1;
// From this share of the mass out of place, the way is so long that the first defect tells nothing.
static const double FAR_ERROR = 0.1;
// Keeps the logarithm of an empty row finite.
static const double LEAST_MASS = 1e-250;

typedef struct {
  double *change, *u;    // u = first_u * exp(change)
  double *wanted, *mass; // The row sums to reach, and those reached
  double *column_sums;
  double dual, dual_noise, error;
} iterate;

typedef struct {
  const gibbs *k;
  int n, m;
  double column_give; // 0 for a hard marginal, rising to 1 as it relaxes
  bool *movable;
  double *first_u, *defect, *rises;
  iterate at, trial;
  double *direction, *gradient, *diagonal, *preconditioner, *scaled, *curvature;
} model;

static iterate iterate_new(host *h, int n, int m) {
  return (iterate){.change = ZEROS(h, double, n),
                   .u = ZEROS(h, double, n),
                   .wanted = NEW(h, double, n),
                   .mass = NEW(h, double, n),
                   .column_sums = NEW(h, double, m)};
}

static double column_scaling(const void *context, int j, double sum) {
  const model *o = context;
  const double mass = o->k->column_mass[j];
  return o->column_give == 0 ? mass / sum : mass * pow(sum, o->column_give - 1);
}

static void add_to_dual(iterate *at, double term) {
  at->dual += term;
  at->dual_noise += DUAL_ROUNDING * fabs(term);
}

static void measure_error(const model *o, iterate *at) {
  at->error = 0;
  for (int i = 0; i < o->n; i++) {
    at->error += o->movable[i] ? fabs(at->wanted[i] - at->mass[i]) : 0;
  }
}

// The dual is measured from its value at the start, so that it keeps its digits.
static void evaluate(host *h, const model *o, iterate *at) {
  const gibbs *k = o->k;
  const problem *p = &k->problem;
  simd->exponential(o->n, 1, at->change, at->u);
  simd->times(o->n, at->u, o->first_u, at->u);
  gibbs_sweep(h, k, at->u, column_scaling, o, at->column_sums, at->mass);
  at->dual = at->dual_noise = 0;
  for (int i = 0; i < o->n; i++) {
    const double weight = o->movable[i] ? k->row_unit[i] : 0;
    const marginal_term term = marginal_at(weight, p->rho[0], p->entropy, 0, at->change[i]);
    at->mass[i] *= at->u[i];
    at->wanted[i] = term.mass - o->defect[i];
    at->dual_noise += DUAL_ROUNDING * weight;
    add_to_dual(at, term.dual - o->defect[i] * at->change[i]);
  }
  simd->logarithm(o->m, at->column_sums, DBL_MIN, o->rises);
  for (int j = 0; j < o->m; j++) {
    const double rise = at->column_sums[j] > 0 ? o->rises[j] : 0;
    const double give = o->column_give;
    add_to_dual(at, -k->column_mass[j] * (give == 0 ? rise : expm1(give * rise) / give));
  }
  measure_error(o, at);
}

// `step` may be `wanted`.
static void sinkhorn_step(const model *o, const double *wanted, const double *mass, double *step) {
  for (int i = 0; i < o->n; i++) {
    step[i] = greater(wanted[i], LEAST_MASS) / greater(mass[i], LEAST_MASS);
  }
  simd->logarithm(o->n, step, DBL_MIN, step);
  simd->rescale(o->n, step, 0, side_hardness(&o->k->problem, 0), 0, step);
}

static double span(const void *context, const double *change) {
  const model *o = context;
  double least = 0, most = 0;
  for (int i = 0; i < o->n; i++) {
    least = o->movable[i] ? lesser(change[i], least) : least;
    most = o->movable[i] ? greater(change[i], most) : most;
  }
  return most - least;
}

static double column_curvature(const void *context, int j, double sum) {
  return ((const model *)context)->curvature[j] * sum;
}

// The Hessian of the negated dual is diag(diagonal) - diag(u) K diag(curvature) K' diag(u).
static void multiply_by_hessian(host *h, const void *context, const double *x, double *product) {
  const model *o = context;
  simd->times(o->n, o->at.u, x, o->scaled);
  gibbs_sweep(h, o->k, o->scaled, column_curvature, o, o->trial.column_sums, product);
  for (int i = 0; i < o->n; i++) {
    product[i] = o->movable[i] ? o->diagonal[i] * x[i] - o->at.u[i] * product[i] : 0;
  }
}

static void prepare_hessian(host *h, const model *o, double damping) {
  const iterate *at = &o->at;
  const problem *p = &o->k->problem;
  for (int j = 0; j < o->m; j++) {
    const double sum = at->column_sums[j];
    o->curvature[j] = sum > 0 ? side_hardness(p, 1) * column_scaling(o, j, sum) / sum : 0;
  }
  for (int i = 0; i < o->n; i++) {
    const double wanted = fabs(at->wanted[i]);
    const double diagonal = at->mass[i] + wanted * (damping + p->entropy / p->rho[0]);
    o->diagonal[i] = o->movable[i] ? diagonal : 1;
  }
  // A row that has its columns to itself barely curves the dual, which CG must be told.
  gibbs_sweep(h, o->k, NULL, column_curvature, o, o->trial.column_sums, o->preconditioner);
  for (int i = 0; i < o->n; i++) {
    const double own = o->diagonal[i] - at->u[i] * (at->u[i] * o->preconditioner[i]);
    o->preconditioner[i] = 1 / greater(own, CURVATURE_ROUNDING * o->diagonal[i]);
  }
}

static void aim_by_newton(host *h, const model *o, double tolerance, double reach) {
  for (int i = 0; i < o->n; i++) {
    o->gradient[i] = o->movable[i] ? o->at.wanted[i] - o->at.mass[i] : 0;
  }
  const newton_system system = {o->n, o, multiply_by_hessian, span, o->preconditioner};
  newton_direction(h, system, o->gradient, tolerance, reach, o->direction);
}

static void try_step(host *h, model *o, double length) {
  for (int i = 0; i < o->n; i++) {
    o->trial.change[i] = o->at.change[i] + length * o->direction[i];
  }
  evaluate(h, o, &o->trial);
}

static void accept_trial(model *o) {
  const iterate old = o->at;
  o->at = o->trial;
  o->trial = old;
}

// Returns the share of the direction that was taken, or 0.
static double search_line(host *h, model *o, double reach) {
  double slope = 0;
  for (int i = 0; i < o->n; i++) {
    slope += (o->at.wanted[i] - o->at.mass[i]) * o->direction[i];
  }
  double length = lesser(1, reach / span(o, o->direction));
  for (int halving = 0; halving < MOST_HALVINGS && slope > 0; halving++, length /= 2) {
    try_step(h, o, length);
    if (o->trial.dual >= o->at.dual + SUFFICIENT_GAIN * length * slope - o->at.dual_noise) {
      accept_trial(o);
      return length;
    }
  }
  return 0;
}

static model model_new(host *h, const gibbs *k) {
  const problem *p = &k->problem;
  const int n = p->cost->n, m = p->cost->m;
  return (model){.k = k,
                 .n = n,
                 .m = m,
                 .column_give = p->entropy / (p->rho[1] + p->entropy),
                 .movable = NEW(h, bool, n),
                 .first_u = NEW(h, double, n),
                 .defect = ZEROS(h, double, n),
                 .rises = NEW(h, double, m),
                 .at = iterate_new(h, n, m),
                 .trial = iterate_new(h, n, m),
                 .direction = NEW(h, double, n),
                 .gradient = NEW(h, double, n),
                 .diagonal = NEW(h, double, n),
                 .preconditioner = NEW(h, double, n),
                 .scaled = ZEROS(h, double, n),
                 .curvature = NEW(h, double, m)};
}

// A thinned copy has rows that are too heavy or too light throughout, so those are first rescaled.
static void correct_defect(host *h, model *o) {
  const gibbs *k = o->k;
  for (int i = 0; i < o->n; i++) {
    o->first_u[i] = k->row_unit[i] / k->unit_total * exp(k->x[i] - k->copied_x[i]);
  }
  // The first step needs only the exact sums, which saves a sweep.
  memcpy(o->at.wanted, k->row_unit, (size_t)o->n * sizeof(double));
  memcpy(o->at.mass, k->row_mass, (size_t)o->n * sizeof(double));
  measure_error(o, &o->at);
  if (k->thinning == 0 && o->at.error > FAR_ERROR * k->unit_total) {
    return;
  }
  evaluate(h, o, &o->at);
  if (k->thinning > 0) {
    for (int i = 0; i < o->n; i++) {
      o->first_u[i] *= o->at.mass[i] > 0 ? k->row_mass[i] / o->at.mass[i] : 1;
    }
    evaluate(h, o, &o->at);
  }
  for (int i = 0; i < o->n; i++) {
    o->defect[i] = o->movable[i] ? o->k->row_mass[i] - o->at.mass[i] : 0;
    o->at.wanted[i] -= o->defect[i];
  }
  measure_error(o, &o->at);
}

// Falls back on the plain step, which cannot lower the dual.
static void take_sinkhorn_step(host *h, model *o, anderson *past, double reach) {
  sinkhorn_step(o, o->at.wanted, o->at.mass, o->direction);
  for (int i = 0; i < o->n; i++) {
    o->direction[i] = o->movable[i] ? o->direction[i] : 0;
  }
  anderson_improve(past, o->at.change, o->direction);
  try_step(h, o, lesser(1, reach / span(o, o->direction)));
  if (past->seen > 1 && !(o->trial.dual >= o->at.dual - o->at.dual_noise)) {
    past->seen = 0;
    take_sinkhorn_step(h, o, past, reach);
  } else {
    accept_trial(o);
  }
}

static rescale_outcome climb(host *h, model *o, rescale_limits limits) {
  const double total = o->k->unit_total;
  anderson past = anderson_new(h, o->n, o->k->row_unit);
  double caution = FIRST_CAUTION, earlier_error = o->at.error, distance = 0;
  bool newton = false;
  int64_t steps = 0;
  do {
    steps++;
    if (newton) {
      const double share = lesser(o->at.error / total, 1);
      const double tolerance = lesser(LOOSEST_FORCING, sqrt(share)) * o->at.error;
      prepare_hessian(h, o, caution * share + CURVATURE_ROUNDING);
      aim_by_newton(h, o, greater(tolerance, limits.tolerance / 2), limits.reach);
      const double length = search_line(h, o, limits.reach);
      caution *= length == 1 ? 1 / CAUTION_FACTOR : CAUTION_FACTOR;
      newton = length > 0;
      past.seen = 0;
    } else {
      take_sinkhorn_step(h, o, &past, limits.reach);
      if (steps % PACE_WINDOW == 0) {
        newton = o->at.error > SLOW_PACE * earlier_error;
        earlier_error = o->at.error;
      }
    }
    distance = span(o, o->at.change);
  } while (distance < limits.reach && o->at.error > limits.tolerance && steps < limits.max_steps);
  return (rescale_outcome){steps, distance, o->at.error <= limits.tolerance};
}

rescale_outcome rescale_rows(host *h, const gibbs *k, rescale_limits limits, double *change) {
  const scratch_block *mark = h->scratch;
  const problem *p = &k->problem;
  model o = model_new(h, k);
  // A row too light for the copy only ever takes Sinkhorn's step, from its exact sum.
  for (int i = 0; i < o.n; i++) {
    change[i] = marginal_at(p->a[i], p->rho[0], p->entropy, k->f[i], k->x[i]).mass;
    o.movable[i] = change[i] == k->row_unit[i];
  }
  sinkhorn_step(&o, change, k->row_mass, change);
  rescale_outcome outcome = {1, span(&o, change), false};
  if (outcome.distance < limits.reach) {
    correct_defect(h, &o);
    outcome = climb(h, &o, limits);
    for (int i = 0; i < o.n; i++) {
      change[i] = o.movable[i] ? o.at.change[i] : change[i];
    }
  }
  scratch_release(h, mark);
  return outcome;
}
