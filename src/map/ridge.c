// Rows are scaled by the roots of their weights, which makes the regression an ordinary one.
// With few coordinates, A = I - X (X'X + lambda I)^-1 X' is applied in factors. Otherwise
// A = lambda (K + lambda I)^-1 is stored. A bias is removed by centring, which keeps the system
// as well conditioned as K + lambda I itself.
#include "ridge.h"

#include <math.h>
#include <string.h>

#include "../core/algebra.h"
#include "../cost/products.h"

struct ridge {
  ridge_problem p;
  double *root, *inverse_root; // Of the weights; the inverse of zero is zero
  // Primal, with weights: the rows of (X'X + lambda I)^-1 X', and of X. Dual: the rows of A.
  bool primal, stiff;
  point_view solver, design; // Stored a row at a time
};

// Lambda is raised to at least this share of the trace. The primal system must only factorise, but
// the dual's coefficients grow as 1 / lambda, and must still cancel to several digits.
static const double LEAST_PRIMAL_RIDGE = 1e-14, LEAST_DUAL_RIDGE = 1e-11;
// Below this share, a product with the stored inverse would spoil that cancellation.
static const double STIFF_RIDGE = 1e-5;

static double trace_of(const double *gram, int size) {
  double total = 0;
  for (size_t k = 0; k < (size_t)size; k++) {
    total += gram[k * (size + 1)];
  }
  return total;
}

static void add_ridge(double *gram, int size, double lambda) {
  for (size_t k = 0; k < (size_t)size; k++) {
    gram[k * (size + 1)] += lambda;
  }
}

static void scale_rows(double *matrix, int rows, int columns, const double *factors) {
  for (int k = 0; k < columns; k++, matrix += rows) {
    for (int i = 0; i < rows; i++) {
      matrix[i] *= factors[i];
    }
  }
}

static void factorise_primal(host *h, ridge *r) {
  const int n = r->p.n, dim = r->p.dim;
  double *rows = NEW(h, double, (size_t)n *dim);
  r->solver = matrix_columns(rows, n, dim);
  r->design = matrix_columns(transposed(h, r->p.x, n, dim), dim, n);
  const scratch_block *mark = h->scratch;
  double *x = COPY(h, double, r->p.x, (size_t)n *dim), *gram = NEW(h, double, (size_t)dim *dim);
  scale_rows(x, n, dim, r->root);
  view_products(h, matrix_columns(x, n, dim), matrix_columns(x, n, dim), gram);
  add_ridge(gram, dim, greater(r->p.lambda, LEAST_PRIMAL_RIDGE * trace_of(gram, dim) + TINY));
  double *solver = transposed(h, r->p.x, n, dim);
  solve_definite(h, gram, dim, solver, n);
  memcpy(rows, transposed(h, solver, dim, n), (size_t)n * dim * sizeof(double));
  scratch_release(h, mark);
}

static void kernel_matrix(host *h, const ridge_problem *p, double *kernel) {
  const packed_points points = points_against(h, matrix_rows(p->x, p->n, p->dim), p->n);
  cost_write(h, cost_between(h, points, points, p->sigma > 0 ? PAIR_SQUARED : PAIR_PRODUCT, 1),
             kernel);
  for (int j = 0; p->sigma > 0 && j < p->n; j++, kernel += p->n) {
    simd->exponential(p->n, -0.5 / (p->sigma * p->sigma), kernel, kernel);
  }
}

static void centre_kernel(host *h, const ridge_problem *p, double *kernel) {
  const int n = p->n;
  double *means = NEW(h, double, n);
  for (size_t j = 0; j < (size_t)n; j++) {
    means[j] = simd->dot(n, p->a, kernel + j * n);
  }
  const double mean = simd->dot(n, p->a, means);
  for (int j = 0; j < n; j++, kernel += n) {
    for (int i = 0; i < n; i++) {
      kernel[i] += mean - means[i] - means[j];
    }
  }
}

static void scale_both_sides(double *matrix, int n, const double *factors, double factor) {
  for (int j = 0; j < n; j++, matrix += n) {
    for (int i = 0; i < n; i++) {
      matrix[i] *= factor * factors[i] * factors[j];
    }
  }
}

static double *weighted_kernel(host *h, const ridge *r) {
  double *kernel = NEW(h, double, (size_t)r->p.n * r->p.n);
  const scratch_block *mark = h->scratch;
  kernel_matrix(h, &r->p, kernel);
  if (r->p.bias) {
    centre_kernel(h, &r->p, kernel);
  }
  scale_both_sides(kernel, r->p.n, r->root, 1);
  scratch_release(h, mark);
  return kernel;
}

static void factorise_dual(host *h, ridge *r) {
  const int n = r->p.n;
  double *kernel = weighted_kernel(h, r);
  // Centring can leave a wide kernel with little but the rounding of its ones.
  const double size = r->p.sigma > 0 ? 1 : trace_of(kernel, n);
  r->stiff = r->p.lambda < STIFF_RIDGE * size;
  r->p.lambda = greater(r->p.lambda, LEAST_DUAL_RIDGE * size + TINY);
  add_ridge(kernel, n, r->p.lambda);
  invert_definite(h, kernel, n);
  scale_both_sides(kernel, n, r->inverse_root, r->p.factor * r->p.lambda);
  r->solver = matrix_columns(kernel, n, n);
}

// Fewer coordinates than rows leave a null space in the dual, which needs a sizeable lambda.
static bool prefers_primal(const ridge_problem *p) {
  if (p->sigma > 0 || p->dim >= p->n || 2 * p->dim <= p->n) {
    return p->sigma == 0 && p->dim < p->n;
  }
  double size = 0;
  for (size_t k = 0; k < (size_t)p->n * p->dim; k++) {
    size += p->a[k % p->n] * p->x[k] * p->x[k];
  }
  return p->lambda < STIFF_RIDGE * size;
}

ridge *ridge_new(host *h, ridge_problem p) {
  ridge *r = NEW(h, ridge, 1);
  *r = (ridge){.p = p,
               .root = NEW(h, double, p.n),
               .inverse_root = NEW(h, double, p.n),
               .primal = prefers_primal(&p)};
  for (int i = 0; i < p.n; i++) {
    r->root[i] = p.a[i] > WEIGHTLESS ? sqrt(p.a[i]) : 0;
    r->inverse_root[i] = r->root[i] > 0 ? 1 / r->root[i] : 0;
  }
  (r->primal ? factorise_primal : factorise_dual)(h, r);
  return r;
}

bool ridge_is_primal(const ridge *r) {
  return r->primal;
}

const double *ridge_diagonal(host *h, const ridge *r) {
  double *diagonal = NEW(h, double, r->p.n);
  for (int i = 0; i < r->p.n; i++) {
    diagonal[i] = r->p.factor * r->inverse_root[i] * r->inverse_root[i];
  }
  return diagonal;
}

double ridge_lambda(const ridge *r) {
  return r->p.lambda;
}

void ridge_apply(host *h, const void *context, const double *z, int width, double *out) {
  const ridge *r = context;
  if (!r->primal) {
    view_products(h, matrix_rows(z, width, r->p.n), r->solver, out);
    return;
  }
  const scratch_block *mark = h->scratch;
  double *coefficients = NEW(h, double, (size_t)r->p.dim *width);
  view_products(h, matrix_rows(z, width, r->p.n), r->solver, coefficients);
  view_products(h, matrix_rows(coefficients, width, r->p.dim), r->design, out);
  for (int i = 0; i < r->p.n; i++, z += width, out += width) {
    const double inverse_weight = r->inverse_root[i] * r->inverse_root[i];
    for (int k = 0; k < width; k++) {
      out[k] = r->p.factor * (z[k] * inverse_weight - out[k]);
    }
  }
  scratch_release(h, mark);
}

static void solve_for_coefficients(host *h, const ridge *r, const double *z, int width,
                                   double *out) {
  const scratch_block *mark = h->scratch;
  const int n = r->p.n;
  double *kernel = weighted_kernel(h, r), *sides = transposed(h, z, width, n);
  add_ridge(kernel, n, r->p.lambda);
  scale_rows(sides, n, width, r->inverse_root);
  solve_definite(h, kernel, n, sides, width);
  scale_rows(sides, n, width, r->root);
  // With a bias they sum to zero, which is the one direction that centring leaves to rounding.
  for (double *column = sides; r->p.bias && column < sides + (size_t)n * width; column += n) {
    simd->axpy(n, -sum_of(column, n), r->p.a, column);
  }
  memcpy(out, transposed(h, sides, n, width), (size_t)n * width * sizeof(double));
  scratch_release(h, mark);
}

void ridge_coefficients(host *h, const ridge *r, const double *z, int width, double *out) {
  if (r->stiff) {
    solve_for_coefficients(h, r, z, width, out);
    return;
  }
  view_products(h, matrix_rows(z, width, r->p.n), r->solver, out);
  for (int i = 0; !r->primal && i < r->p.n; i++, out += width) {
    for (int k = 0; k < width; k++) {
      out[k] *= r->p.a[i] / (r->p.factor * r->p.lambda);
    }
  }
}
