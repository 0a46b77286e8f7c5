// The monotone form of the accelerated projected gradient (Beck and Teboulle 2009), for a stiff
// quadratic penalty. Its optimum spreads each row over many columns, and so is a mix of hundreds of
// vertices, whereas one projection moves every entry. The steps are scaled by the Hessian's
// diagonal.
#include "momentum.h"

#include <math.h>

#include "projection.h"
#include "steps.h"

// A plan is spread out if its best step toward a b' is this long, or if this share of its entries
// is in use. A smaller problem has few enough vertices that mixing them is quick, and more precise.
static const double SPREAD_STEP = 0.8, SPREAD_ENTRIES = 0.1, FEWEST_PAIRS = 1e4;
// The stiffness is the Hessian's size over its diagonal's. It eases at each step, until one meets
// more than was assumed, and then goes somewhat above that.
static const double FIRST_STIFFNESS = 4, SOFTENING = 0.85, CAUTION = 1.5, FASTEST_STIFFENING = 100;
// A step this short means that the momentum leads nowhere, or that the projection was too
// rough. The momentum is dropped, and projections are made finer.
static const double RESTARTING_STEP = 0.1, TIGHTENING = 4;
enum { MOST_IDLE_STEPS = 20 };
// The penalty finds its way back from the point ahead only if that is not the end of the segment.
static const double LEAST_LEAP = 0.01;
// A bound takes an exact solve, which costs about as much as a step.
enum { STEPS_PER_BOUND = 4 };
// Rounding to the marginals then costs a small part of the gap.
static const double MARGINAL_ERROR_PER_GAP = 0.005;

typedef struct momentum {
  projection *projection;
  double *ahead, *gradient,
      intercept; // The point where the next step starts, and the tangent there
  double stiffness, speed, bound, error_per_gap;
} momentum;

static step step_toward_spread(host *h, descent *d) {
  objective_aim_sparse(h, &d->objective,
                       (sparse_plan){d->vertex.support.arcs, d->vertex.mass, 0, 1});
  return best_step_to_mix(h, d, (direction){0});
}

bool is_stiff_quadratic(host *h, descent *d) {
  const objective *o = &d->objective;
  const size_t pairs = (size_t)o->problem->cost->n * o->problem->cost->m;
  if (o->penalty->couple == NULL || o->problem->entropy > 0 || d->range.forbidden ||
      (double)pairs < FEWEST_PAIRS) {
    return false;
  }
  size_t used = 0;
  for (size_t k = 0; d->start.plan != NULL && k < pairs; k++) {
    used += o->plan[k] > 0;
  }
  return (double)used > SPREAD_ENTRIES * (double)pairs ||
         step_toward_spread(h, d).length > SPREAD_STEP;
}

static void start_momentum(host *h, descent *d) {
  objective *o = &d->objective;
  const cost *c = o->problem->cost;
  const size_t size = (size_t)c->n * c->m;
  descent_move(h, d, step_toward_spread(h, d));
  momentum m = {.projection = projection_new(h, o->problem, o->penalty),
                .ahead = COPY(h, double, o->plan, size),
                .gradient = NEW(h, double, size),
                .stiffness = FIRST_STIFFNESS,
                .speed = 1,
                .error_per_gap = MARGINAL_ERROR_PER_GAP,
                .bound = -INFINITY};
  m.intercept = objective_linearise_at(h, o, 0, m.gradient);
  d->linearised.cost = cost_dense(h, m.gradient, c->n, c->m);
  d->kept.momentum = COPY(h, momentum, &m, 1);
}

static direction aim_by_projection(host *h, descent *d) {
  objective *o = &d->objective;
  momentum *m = d->kept.momentum;
  direction found = {SOLVED, m->bound, true};
  if (d->iteration % STEPS_PER_BOUND == 0) {
    found = solve_for_vertex(h, d, m->intercept);
    found.indirect = true;
    m->bound = greater(m->bound, found.bound);
  }
  const double gap = lesser(1, (d->value - m->bound) / objective_scale(d));
  const projected_step taken = project(h, m->projection, m->ahead, m->gradient, m->stiffness,
                                       m->error_per_gap * gap, o->aim);
  objective_aim_dense(h, o, o->aim);
  const double above_tangent =
      objective_along(h, o, 1).value - m->intercept - o->penalty->gradient_error - taken.linear;
  const double met = 2 * above_tangent / taken.squared;
  m->stiffness = met > m->stiffness ? lesser(CAUTION * met, FASTEST_STIFFENING * m->stiffness)
                                    : SOFTENING * m->stiffness;
  return found;
}

typedef struct {
  const objective *objective;
  double t, *ahead;
} leap_job;

static void leap_column(void *context, int j, int thread) {
  (void)thread;
  const leap_job *job = context;
  const objective *o = job->objective;
  const int n = o->problem->cost->n;
  const size_t at = (size_t)j * n;
  simd->rescale(n, o->plan + at, 0, 1 - job->t, 0, job->ahead + at);
  simd->axpy(n, job->t, o->aim + at, job->ahead + at);
}

static void look_ahead(host *h, descent *d, double length) {
  objective *o = &d->objective;
  momentum *m = d->kept.momentum;
  const double speed = (1 + sqrt(1 + 4 * m->speed * m->speed)) / 2;
  double t = (m->speed + length * (speed - 1)) / speed;
  m->speed = speed;
  if (length < RESTARTING_STEP) {
    t = length;
    m->speed = 1;
    m->error_per_gap /= TIGHTENING;
  }
  t = fabs(t - 1) < LEAST_LEAP ? 1 + LEAST_LEAP : t;
  parallel_each(h, o->problem->cost->m, 3.0 * o->problem->cost->n, leap_column,
                &(leap_job){o, t, m->ahead});
  m->intercept = objective_linearise_at(h, o, t, m->gradient);
}

const direction_rule TO_PROJECTED_STEP = {start_momentum, aim_by_projection, look_ahead,
                                          MOST_IDLE_STEPS};
