#include "quadratic.h"

#include <math.h>
#include <string.h>

#include "../../cost/products.h"

// Numbers, and coordinates, that a thread takes at a time: they stay in its cache.
enum { STRETCH = 4096, PART_WIDTH = 64 };
// With fewer coordinates, single precision saves less than narrowing them takes.
enum { FEWEST_TO_NARROW = 32 };
static const double LEAST_BEND = 0.1;

// Of points: the largest length, and the root of the weighted sum of their squared lengths.
typedef struct {
  double largest, typical;
} point_sizes;

// The gradient is twice their products.
typedef struct {
  packed_points onto, pull;
} gradient_factors;

typedef struct {
  quadratic_side given;
  bool of_source;
  int count, other_count;
  const double *weights;
  double *onto, *onto_mean; // A point at a time
  point_sizes onto_sizes;
  gradient_factors exact, narrow;
  bool is_narrow;
  double *z, *pull, *aimed_z, *aimed_pull; // pull = A z
  double aimed_offset, aimed_product;      // <offset, aimed_pull>, and the same for the z of a b'
  double *stretch_sums;
  sparse_plan entries;
} side;

typedef struct {
  penalty base;
  int n, sides;
  side side[2];
  sparse_plan coupled;
  double from_from, from_to, to_to;
} quadratic;

static size_t side_size(const side *s) {
  return (size_t)s->count * (size_t)s->given.dim;
}

static int stretch_length(const side *s, size_t at) {
  return (int)lesser(STRETCH, (double)(side_size(s) - at));
}

static int stretch_count(const side *s) {
  return (int)((side_size(s) + STRETCH - 1) / STRETCH);
}

typedef struct {
  const side *side;
  const double *x;
  double *y, t;
} stretch_job;

static void multiply_stretch(void *context, int stretch, int thread) {
  (void)thread;
  const stretch_job *job = context;
  const size_t at = (size_t)stretch * STRETCH;
  job->side->stretch_sums[stretch] =
      simd->dot(stretch_length(job->side, at), job->x + at, job->y + at);
}

static double inner(host *h, const side *s, const double *x, double *y) {
  parallel_each(h, stretch_count(s), STRETCH, multiply_stretch, &(stretch_job){s, x, y, 0});
  return sum_of(s->stretch_sums, stretch_count(s));
}

static void blend_stretch(void *context, int stretch, int thread) {
  (void)thread;
  const stretch_job *job = context;
  const size_t at = (size_t)stretch * STRETCH;
  simd->blend(stretch_length(job->side, at), job->t, job->x + at, job->y + at);
}

static void blend(host *h, const side *s, double t, const double *x, double *y) {
  parallel_each(h, stretch_count(s), STRETCH, blend_stretch, &(stretch_job){s, x, y, t});
}

static size_t own_place(const side *s, arc a) {
  return (size_t)(s->of_source ? a.source : a.target) * s->given.dim;
}

static const double *other_point(const side *s, arc a) {
  return s->onto + (size_t)(s->of_source ? a.target : a.source) * s->given.dim;
}

// Each part takes its own range of coordinates, which then stays in the cache.
static void add_entries(void *context, int part, int thread) {
  (void)thread;
  const side *s = context;
  const int first = part * PART_WIDTH, width = min_int(PART_WIDTH, s->given.dim - first);
  for (size_t k = 0; k < (size_t)s->count; k++) {
    double *z = memset(s->aimed_z + k * s->given.dim + first, 0, (size_t)width * sizeof(double));
    simd->axpy(width, s->entries.product * s->weights[k], s->onto_mean + first, z);
  }
  for (size_t k = 0; k < s->entries.count; k++) {
    const arc a = s->entries.arcs[k];
    simd->axpy(width, s->entries.mass[k], other_point(s, a) + first,
               s->aimed_z + own_place(s, a) + first);
  }
}

static void aim_side(host *h, side *s, int n, const segment *line) {
  const int m = s->of_source ? s->other_count : s->count, dim = s->given.dim;
  s->entries = line->sparse_to;
  if (line->to == NULL || has_few_entries(s->entries, n, m)) {
    const double work = ((double)s->entries.count + s->count) * PART_WIDTH;
    parallel_each(h, divide_up(dim, PART_WIDTH), work, add_entries, s);
  } else {
    const point_view view = (s->of_source ? matrix_rows : matrix_columns)(line->to, n, m);
    view_products(h, matrix_rows(s->onto, dim, s->other_count), view, s->aimed_z);
  }
  const double *offset = s->given.offset;
  for (size_t at = 0; offset != NULL && at < side_size(s); at += STRETCH) {
    simd->axpy(stretch_length(s, at), -1, offset + at, s->aimed_z + at);
  }
  s->given.apply(h, s->given.context, s->aimed_z, dim, s->aimed_pull);
  s->aimed_offset = offset == NULL ? 0 : inner(h, s, offset, s->aimed_pull);
  s->aimed_product = 0;
  for (size_t k = 0; line->from == NULL && k < (size_t)s->count; k++) {
    s->aimed_product += s->weights[k] * simd->dot(dim, s->onto_mean, s->aimed_pull + k * dim);
  }
}

static void aim(host *h, penalty *base, const segment *line) {
  quadratic *self = (quadratic *)base;
  // The driver often steps toward the very atom that it has just coupled.
  const sparse_plan entries = line->sparse_to;
  const bool repeated = line->from != NULL && entries.arcs != NULL &&
                        entries.mass == self->coupled.mass && entries.count == self->coupled.count;
  self->coupled = line->from == NULL ? entries : (sparse_plan){0};
  if (repeated) {
    return;
  }
  self->from_to = self->to_to = 0;
  for (side *s = self->side; s < self->side + self->sides; s++) {
    aim_side(h, s, self->n, line);
    self->from_to += inner(h, s, s->z, s->aimed_pull);
    self->to_to += inner(h, s, s->aimed_z, s->aimed_pull);
  }
}

static curve_point along(host *h, penalty *base, const segment *line, double t) {
  (void)h, (void)line;
  const quadratic *q = (const quadratic *)base;
  return (curve_point){(1 - t) * ((1 - t) * q->from_from + 2 * t * q->from_to) + t * t * q->to_to,
                       2 * ((1 - t) * (q->from_to - q->from_from) + t * (q->to_to - q->from_to)),
                       2 * greater(0, q->from_from - 2 * q->from_to + q->to_to)};
}

static void move(host *h, penalty *base, double t) {
  quadratic *self = (quadratic *)base;
  self->from_from = along(h, base, NULL, t).value;
  self->from_to += t * (self->to_to - self->from_to);
  for (side *s = self->side; s < self->side + self->sides; s++) {
    blend(h, s, t, s->aimed_z, s->z);
    blend(h, s, t, s->aimed_pull, s->pull);
  }
}

static point_sizes sizes_of(const double *points, int count, int dim, const double *weights) {
  double largest = 0, sum = 0;
  for (int k = 0; k < count; k++, points += dim) {
    const double squared = simd->dot(dim, points, points);
    largest = greater(largest, squared);
    sum += weights[k] * squared;
  }
  return (point_sizes){sqrt(largest), sqrt(sum)};
}

// Returns a bound on what single precision does to the gradient's product with a plan.
static double prepare_gradient(host *h, side *s, double allowed_error) {
  const point_view pull = matrix_columns(s->pull, s->given.dim, s->count);
  if (s->narrow.onto.count > 0 && allowed_error > 0) {
    const point_sizes sizes = sizes_of(s->pull, s->count, s->given.dim, s->weights);
    const double rounding = narrow_rounding(&s->narrow.onto);
    // The terms in the largest lengths cover the coordinates that are narrowed to zero.
    const double error = 2 * rounding * (sizes.typical + rounding * sizes.largest) *
                         (s->onto_sizes.typical + rounding * s->onto_sizes.largest);
    s->is_narrow = error <= allowed_error && isnormal(error) && isnormal(sizes.largest);
    if (s->is_narrow) {
      s->narrow.pull.narrowing = 1 / sizes.largest;
      points_refresh(h, &s->narrow.pull, pull);
      return error;
    }
  }
  s->is_narrow = false;
  points_refresh(h, &s->exact.pull, pull);
  return 0;
}

static double linearise(host *h, penalty *base, const double *plan) {
  (void)plan;
  quadratic *self = (quadratic *)base;
  double intercept = -self->from_from;
  base->gradient_error = 0;
  for (side *s = self->side; s < self->side + self->sides; s++) {
    base->gradient_error += prepare_gradient(h, s, base->allowed_error / self->sides);
    intercept -= s->given.offset == NULL ? 0 : 2 * inner(h, s, s->given.offset, s->pull);
  }
  return intercept - base->gradient_error;
}

static void gradient(const penalty *base, const double *plan, int first, int count, double *out) {
  (void)plan;
  const quadratic *self = (const quadratic *)base;
  for (int k = 0; k < self->sides; k++) {
    const side *s = self->side + k;
    const gradient_factors *by = s->is_narrow ? &s->narrow : &s->exact;
    simd->tile(&(tile_job){.x = s->of_source ? &by->pull : &by->onto,
                           .y = s->of_source ? &by->onto : &by->pull,
                           .function = s->is_narrow ? PAIR_NARROW_PRODUCT : PAIR_PRODUCT,
                           .factor = s->is_narrow ? 2 / by->pull.narrowing / by->onto.narrowing : 2,
                           .accumulate = k > 0,
                           .count_x = self->n,
                           .first_y = first,
                           .count_y = count,
                           .out = out,
                           .stride = (size_t)self->n});
  }
}

static double couple(const penalty *base, sparse_plan other) {
  const quadratic *self = (const quadratic *)base;
  double sum = 0;
  for (const side *s = self->side; s < self->side + self->sides; s++) {
    for (size_t k = 0; k < other.count; k++) {
      const arc a = other.arcs[k];
      sum += other.mass[k] *
             simd->dot(s->given.dim, s->aimed_pull + own_place(s, a), other_point(s, a));
    }
    sum += other.product * s->aimed_product - s->aimed_offset;
  }
  return 2 * sum;
}

// No entry may seem to have no curvature, so each factor gets a share of its typical size.
static void describe_bend(host *h, penalty *base, const side *s, const double *other_weights) {
  double *own = NEW(h, double, s->count), *other = ZEROS(h, double, s->other_count), typical = 0;
  for (int k = 0; k < s->count; k++) {
    typical += s->given.diagonal[k] * s->weights[k] * s->weights[k] / s->count;
  }
  for (int k = 0; k < s->count; k++) {
    const double weight = greater(s->weights[k], WEIGHTLESS);
    own[k] = 2 * (s->given.diagonal[k] + LEAST_BEND * typical / weight / weight);
  }
  for (size_t k = 0; k < (size_t)s->other_count; k++) {
    other[k] = simd->pair(PAIR_SQUARED, matrix_columns(s->onto + k * s->given.dim, s->given.dim, 1),
                          matrix_columns(s->onto_mean, s->given.dim, 1));
  }
  simd->rescale(s->other_count, other, 0, 1,
                LEAST_BEND * simd->dot(s->other_count, other, other_weights), other);
  base->bend[!s->of_source][!s->of_source] = own;
  base->bend[s->of_source][!s->of_source] = other;
}

static void add_side(host *h, quadratic *self, const problem *p, quadratic_side given,
                     bool of_source) {
  if (given.onto == NULL) {
    return;
  }
  const int count = of_source ? p->cost->n : p->cost->m;
  const int other_count = of_source ? p->cost->m : p->cost->n;
  const size_t size = (size_t)count * given.dim;
  side *s = self->side + self->sides++;
  *s = (side){.given = given,
              .of_source = of_source,
              .count = count,
              .other_count = other_count,
              .weights = of_source ? p->a : p->b,
              .onto_mean = NEW(h, double, given.dim),
              .onto = transposed(h, given.onto, other_count, given.dim),
              .z = ZEROS(h, double, size),
              .pull = ZEROS(h, double, size),
              .aimed_z = NEW(h, double, size),
              .aimed_pull = NEW(h, double, size)};
  s->stretch_sums = NEW(h, double, stretch_count(s));
  const point_view onto = matrix_columns(s->onto, given.dim, other_count);
  const point_view pull = matrix_columns(s->pull, given.dim, count);
  s->exact = of_source
                 ? (gradient_factors){points_in_place(h, onto), points_alloc(h, count, given.dim)}
                 : (gradient_factors){points_pack(h, onto), points_in_place(h, pull)};
  s->onto_sizes = sizes_of(s->onto, other_count, given.dim, of_source ? p->b : p->a);
  // The bound on the rounding needs the plan's marginals.
  const bool hard = isinf(p->rho[0]) && isinf(p->rho[1]);
  if (hard && given.dim >= FEWEST_TO_NARROW && isnormal(s->onto_sizes.largest)) {
    s->narrow.onto = points_narrowed(h, onto, 1 / s->onto_sizes.largest);
    s->narrow.pull = points_alloc(h, count, s->narrow.onto.dim);
  }
  for (size_t k = 0; k < (size_t)given.dim; k++) {
    s->onto_mean[k] = simd->dot(other_count, given.onto + k * other_count, of_source ? p->b : p->a);
  }
  describe_bend(h, &self->base, s, of_source ? p->b : p->a);
  self->base.gradient_work += given.dim / 4.0;
}

penalty *quadratic_penalty(host *h, const problem *p, quadratic_side source,
                           quadratic_side target) {
  quadratic *self = ZEROS(h, quadratic, 1);
  self->base = (penalty){.shape = CONVEX,
                         .gradient_work = 1,
                         .aim = aim,
                         .along = along,
                         .move = move,
                         .linearise = linearise,
                         .gradient = gradient,
                         .couple = couple};
  self->n = p->cost->n;
  for (int k = 0; k < 2; k++) {
    self->base.bend[0][k] = ZEROS(h, double, p->cost->n);
    self->base.bend[1][k] = ZEROS(h, double, p->cost->m);
  }
  add_side(h, self, p, source, true);
  add_side(h, self, p, target, false);
  return &self->base;
}

const double *quadratic_residual(const penalty *base) {
  return ((const quadratic *)base)->side[0].z;
}
