// Maximises the dual over the rows' potentials, below their ceiling. The columns always take their
// best answer, which is to be filled to a common level.
//
// Filling the rows likewise is Sinkhorn's step, and finds the rows that belong at the ceiling.
// After each such step, a damped Newton step moves the others (as in More and Toraldo 1991).
#include "partial-rescale.h"

#include <string.h>

#include "filling.h"
#include "newton.h"

// While filling leaves less than this share of the error, Newton's step is not worth its sweeps.
static const double SLOW_PACE = 0.4;
// Conjugate gradients leave this share of the error, since the set of full rows may yet change.
static const double FORCING = 0.1;
// A point counts as half at its ceiling from this many times the damping away.
static const double NEAR_PER_DAMPING = 100;

typedef struct {
  double *change, *u, *row_mass;
  double *sums, *excess, *column_mass;
  double dual, error;
} iterate;

typedef struct {
  const gibbs *k;
  const partial_state *state;
  int n, m;
  const double *a;
  double *first_u, *first_sums, *row_correction; // What makes the copy agree with the exact pass
  iterate at, trial;
  double *direction, *factors, *unused_sums;
} model;

static iterate iterate_new(host *h, int n, int m) {
  return (iterate){.change = ZEROS(h, double, n),
                   .u = ZEROS(h, double, padded(n)),
                   .row_mass = NEW(h, double, n),
                   .sums = NEW(h, double, m),
                   .excess = NEW(h, double, m),
                   .column_mass = NEW(h, double, m)};
}

static double fixed_factor(const void *factors, int j, double sum) {
  (void)sum;
  return ((const double *)factors)[j];
}

static double factor_times_sum(const void *factors, int j, double sum) {
  return ((const double *)factors)[j] * sum;
}

static void sum_columns(host *h, const model *o, iterate *at) {
  for (int i = 0; i < o->n; i++) {
    at->u[i] = o->first_u[i] * exp(at->change[i]);
  }
  gibbs_sweep(h, o->k, at->u, fixed_factor, o->factors, at->sums, at->row_mass);
}

// The row sums when column j has the mass `o->factors[j]`.
static void sum_rows(host *h, const model *o, const iterate *at, double *row_mass) {
  for (int j = 0; j < o->m; j++) {
    o->factors[j] = at->sums[j] > 0 ? o->factors[j] / at->sums[j] : 0;
  }
  gibbs_sweep(h, o->k, at->u, fixed_factor, o->factors, o->unused_sums, row_mass);
  simd->times(o->n, at->u, row_mass, row_mass);
}

static double headroom(const model *o, const iterate *at, int i) {
  return o->state->headroom[i] - at->change[i];
}

// The dual is measured from its value at the start, so that it keeps its digits.
static void evaluate(host *h, const model *o, iterate *at) {
  const partial_state *state = o->state;
  sum_columns(h, o, at);
  for (int j = 0; j < o->m; j++) {
    o->factors[j] = at->sums[j] > 0 ? log(at->sums[j] / o->first_sums[j]) : 0;
    at->excess[j] = state->excess[j] + o->factors[j];
  }
  const double level = filling_level(h, at->excess, state->b, o->m, state->mass);
  at->dual = -state->mass * level;
  for (int j = 0; j < o->m; j++) {
    const double before = state->excess[j], rise = o->factors[j] - level;
    at->dual -= state->b[j] * (before > 0 ? greater(rise, -before) : greater(before + rise, 0));
    at->excess[j] -= level;
    at->column_mass[j] = o->factors[j] = filled(state->b[j], at->excess[j]);
  }
  sum_rows(h, o, at, at->row_mass);
  at->error = 0;
  for (int i = 0; i < o->n; i++) {
    at->dual += (o->a[i] - o->row_correction[i]) * at->change[i];
    at->error +=
        fabs(row_fault(o->a[i] - o->row_correction[i], at->row_mass[i], headroom(o, at, i)));
  }
}

static double longest(const model *o, const double *change) {
  double most = 0;
  for (int i = 0; i < o->n; i++) {
    most = greater(fabs(change[i]), most);
  }
  return most;
}

static void try_step(host *h, model *o, double length) {
  for (int i = 0; i < o->n; i++) {
    o->trial.change[i] = lesser(o->at.change[i] + length * o->direction[i], o->state->headroom[i]);
  }
  evaluate(h, o, &o->trial);
}

static void accept_trial(model *o) {
  const iterate old = o->at;
  o->at = o->trial;
  o->trial = old;
}

static void fill_rows(host *h, model *o, double reach) {
  double *appeal = o->trial.row_mass, *wanted = o->trial.change;
  for (int i = 0; i < o->n; i++) {
    wanted[i] = o->a[i] - o->row_correction[i];
    o->direction[i] = o->a[i] > 0 ? log(wanted[i] / (o->at.row_mass[i] + TINY)) : 0;
    appeal[i] = headroom(o, &o->at, i) - o->direction[i];
  }
  // A thinned copy may lack a column, and so some of the mass.
  const double level = filling_level(h, appeal, wanted, o->n, sum_of(o->at.row_mass, o->n));
  for (int i = 0; i < o->n; i++) {
    o->direction[i] = o->a[i] > 0 ? lesser(o->direction[i] + level, headroom(o, &o->at, i)) : 0;
  }
  try_step(h, o, lesser(1, reach / longest(o, o->direction)));
  accept_trial(o);
}

// The Hessian of the negated dual is diag(diagonal) - diag(u) K diag(factors) K' diag(u) - w w'.
// The columns that are not full act as one; `w` is the rows' mass there, over its total's root.
typedef struct {
  const model *model;
  double *diagonal, *w;
  double *preconditioner; // Zero for a row that stays at the ceiling
} hessian;

// The dual has a kink where a point meets its ceiling, and steps that ignore the near ones zigzag
// across them. So a point counts as partly there already, as in Coleman and Li's affine scaling.
static double nearness(double distance, double damping) {
  return distance <= 0 ? 1 : damping / (damping + distance / NEAR_PER_DAMPING);
}

static hessian hessian_new(host *h, const model *o, double damping) {
  const iterate *at = &o->at;
  const hessian found = {o, NEW(h, double, o->n), NEW(h, double, o->n), NEW(h, double, o->n)};
  for (int j = 0; j < o->m; j++) {
    o->factors[j] = nearness(at->excess[j], damping) * at->column_mass[j];
  }
  const double root = sqrt(sum_of(o->factors, o->m));
  sum_rows(h, o, at, found.w);
  for (int j = 0; j < o->m; j++) {
    const double mass = (1 - nearness(at->excess[j], damping)) * at->column_mass[j];
    o->factors[j] = at->sums[j] > 0 ? mass / at->sums[j] / at->sums[j] : 0;
  }
  gibbs_sweep(h, o->k, NULL, fixed_factor, o->factors, o->unused_sums, found.preconditioner);
  for (int i = 0; i < o->n; i++) {
    found.w[i] /= root + TINY;
    found.diagonal[i] =
        at->row_mass[i] + (damping + nearness(headroom(o, at, i), damping)) * o->a[i];
    const double own = found.diagonal[i] - found.w[i] * found.w[i] -
                       at->u[i] * (at->u[i] * found.preconditioner[i]);
    const double lack = o->a[i] - o->row_correction[i] - at->row_mass[i];
    const bool moves = o->a[i] > 0 && lack < at->row_mass[i] * headroom(o, at, i);
    found.preconditioner[i] = moves ? 1 / greater(own, CURVATURE_ROUNDING * found.diagonal[i]) : 0;
  }
  return found;
}

static void multiply_by_hessian(host *h, const void *context, const double *x, double *product) {
  const hessian *curve = context;
  const model *o = curve->model;
  simd->times(o->n, o->at.u, x, o->trial.u);
  gibbs_sweep(h, o->k, o->trial.u, factor_times_sum, o->factors, o->unused_sums, product);
  const double shared = simd->dot(o->n, curve->w, x);
  for (int i = 0; i < o->n; i++) {
    product[i] = curve->diagonal[i] * x[i] - o->at.u[i] * product[i] - curve->w[i] * shared;
  }
}

static double direction_length(const void *context, const double *direction) {
  return longest(((const hessian *)context)->model, direction);
}

static void aim_by_newton(host *h, const model *o, double damping, rescale_limits limits) {
  const scratch_block *mark = h->scratch;
  const hessian curve = hessian_new(h, o, damping);
  double *gradient = NEW(h, double, o->n);
  for (int i = 0; i < o->n; i++) {
    gradient[i] = o->a[i] - o->row_correction[i] - o->at.row_mass[i];
  }
  const newton_system system = {o->n, &curve, multiply_by_hessian, direction_length,
                                curve.preconditioner};
  const double tolerance = greater(FORCING * o->at.error, limits.tolerance / 2);
  newton_direction(h, system, gradient, tolerance, limits.reach, o->direction);
  scratch_release(h, mark);
}

// Returns whether the whole step was taken.
static bool take_newton_step(host *h, model *o, double caution, rescale_limits limits) {
  const double share = lesser(o->at.error / o->state->mass, 1);
  aim_by_newton(h, o, caution * share + o->state->doubt + CURVATURE_ROUNDING, limits);
  double length = lesser(1, limits.reach / longest(o, o->direction));
  for (int halving = 0; halving < MOST_HALVINGS; halving++, length /= 2) {
    try_step(h, o, length);
    if (o->trial.dual >= o->at.dual - DUAL_ROUNDING * o->state->mass) {
      accept_trial(o);
      return halving == 0;
    }
  }
  return false;
}

// The copy's row sums at the start, under the column masses of the exact pass.
static const double *first_row_sums(host *h, model *o) {
  sum_columns(h, o, &o->at);
  memcpy(o->factors, o->k->column_mass, (size_t)o->m * sizeof(double));
  sum_rows(h, o, &o->at, o->trial.row_mass);
  return o->trial.row_mass;
}

// A thinned copy has rows that are too heavy or too light throughout, so those are first rescaled.
static void agree_with_pass(host *h, model *o) {
  const gibbs *k = o->k;
  for (int i = 0; i < o->n; i++) {
    o->first_u[i] = o->a[i] > 0 ? k->row_unit[i] / k->unit_total : 0;
  }
  const double *sums = first_row_sums(h, o);
  if (k->thinning > 0) {
    for (int i = 0; i < o->n; i++) {
      o->first_u[i] *= sums[i] > 0 ? k->row_mass[i] / sums[i] : 1;
    }
    sums = first_row_sums(h, o);
  }
  o->first_sums = COPY(h, double, o->at.sums, o->m);
  for (int i = 0; i < o->n; i++) {
    o->row_correction[i] = lesser(k->row_mass[i] - sums[i], o->a[i] / 2);
  }
}

static model model_new(host *h, const gibbs *k, const partial_state *state) {
  const int n = k->problem.cost->n, m = k->problem.cost->m;
  model o = {.k = k,
             .state = state,
             .n = n,
             .m = m,
             .a = k->problem.a,
             .first_u = NEW(h, double, n),
             .row_correction = NEW(h, double, n),
             .at = iterate_new(h, n, m),
             .trial = iterate_new(h, n, m),
             .direction = NEW(h, double, n),
             .factors = ZEROS(h, double, m),
             .unused_sums = NEW(h, double, m)};
  agree_with_pass(h, &o);
  return o;
}

rescale_outcome rescale_partial_rows(host *h, const gibbs *k, const partial_state *state,
                                     rescale_limits limits, double *change, double *column_mass) {
  const scratch_block *mark = h->scratch;
  model o = model_new(h, k, state);
  evaluate(h, &o, &o.at);
  rescale_outcome outcome = {0};
  double caution = FIRST_CAUTION;
  for (bool newton = false;
       !outcome.arrived && outcome.distance < limits.reach && outcome.steps < limits.max_steps;) {
    const double error = o.at.error;
    if (newton) {
      caution *= take_newton_step(h, &o, caution, limits) ? 1 / CAUTION_FACTOR : CAUTION_FACTOR;
    } else {
      fill_rows(h, &o, limits.reach);
    }
    newton = !newton && o.at.error > SLOW_PACE * error;
    outcome = (rescale_outcome){outcome.steps + 1, longest(&o, o.at.change),
                                o.at.error <= limits.tolerance};
  }
  memcpy(change, o.at.change, (size_t)o.n * sizeof(double));
  memcpy(column_mass, o.at.column_mass, (size_t)o.m * sizeof(double));
  scratch_release(h, mark);
  return outcome;
}
