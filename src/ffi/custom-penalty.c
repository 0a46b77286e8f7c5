// A penalty given by two R functions, which check their own results.
#include "ffi.h"

#include <string.h>

typedef struct {
  penalty base;
  int n, m;
  SEXP value, gradient; // Protected as parts of the routine's arguments
  double eta;
  double *slopes; // The gradient at the current plan
  double first_slope;
} custom;

static size_t entries(const custom *self) {
  return (size_t)self->n * (size_t)self->m;
}

static double inner(const custom *self, const double *a, const double *b) {
  double sum = 0;
  for (size_t at = 0; at < entries(self); at += (size_t)self->n) {
    sum += simd->dot(self->n, a + at, b + at);
  }
  return sum;
}

// The plan is bound to a name, so that an error's call does not print a whole matrix.
static SEXP call_on(SEXP function, SEXP plan) {
  SEXP env = PROTECT(R_NewEnv(R_BaseEnv, FALSE, 0));
  Rf_defineVar(Rf_install("plan"), plan, env);
  Rf_defineVar(Rf_install("penalty"), function, env);
  SEXP result = Rf_eval(PROTECT(Rf_lang2(Rf_install("penalty"), Rf_install("plan"))), env);
  UNPROTECT(2);
  return result;
}

// Each call gets a fresh matrix, since the function may keep it.
static SEXP mixed_plan(const custom *self, const double *from, const double *to, double t) {
  SEXP plan = new_matrix(self->n, self->m);
  double *values = REAL(plan);
  for (size_t k = 0; k < entries(self); k++) {
    values[k] = (1 - t) * from[k] + t * to[k];
  }
  return plan;
}

static void aim(host *h, penalty *base, const segment *s) {
  (void)h;
  custom *self = (custom *)base;
  self->first_slope = inner(self, self->slopes, s->to) - inner(self, self->slopes, s->from);
}

// The curvature is that of a secant.
static curve_point along(host *h, penalty *base, const segment *s, double t) {
  const custom *self = (custom *)base;
  SEXP plan = PROTECT(mixed_plan(self, s->from, s->to, t));
  const double value = self->eta * Rf_asReal(call_on(self->value, plan));
  const double *slopes = REAL_RO(PROTECT(call_on(self->gradient, plan)));
  const double slope = self->eta * (inner(self, slopes, s->to) - inner(self, slopes, s->from));
  UNPROTECT(2);
  host_work(h, 1e5 + 10.0 * (double)entries(self));
  return (curve_point){value, slope, t > 0 ? (slope - self->first_slope) / t : 0};
}

static void move(host *h, penalty *base, double t) {
  (void)h, (void)base, (void)t;
}

static double linearise(host *h, penalty *base, const double *current) {
  (void)h;
  const custom *self = (custom *)base;
  SEXP plan = PROTECT(mixed_plan(self, current, current, 0));
  const double value = self->eta * Rf_asReal(call_on(self->value, plan));
  const double *slopes = REAL_RO(PROTECT(call_on(self->gradient, plan)));
  for (size_t k = 0; k < entries(self); k++) {
    self->slopes[k] = self->eta * slopes[k];
  }
  UNPROTECT(2);
  return value - inner(self, self->slopes, current);
}

static void gradient(const penalty *base, const double *plan, int first, int count, double *out) {
  (void)plan;
  const custom *self = (const custom *)base;
  memcpy(out, self->slopes + (size_t)first * self->n, (size_t)count * self->n * sizeof(double));
}

penalty *custom_penalty(host *h, SEXP description, int n, int m) {
  const penalty_shape shape = integer_field(description, "convex") ? CONVEX : OF_ANY_SHAPE;
  const custom self = {.base = {.shape = shape,
                                .gradient_work = 1,
                                .aim = aim,
                                .along = along,
                                .move = move,
                                .linearise = linearise,
                                .gradient = gradient},
                       .n = n,
                       .m = m,
                       .value = field(description, "value"),
                       .gradient = field(description, "gradient"),
                       .eta = number_field(description, "eta"),
                       .slopes = ZEROS(h, double, (size_t)n *m)};
  return &COPY(h, custom, &self, 1)->base;
}
