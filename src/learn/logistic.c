// Bohning's (1992) bound on the curvature makes every step safe, and momentum makes them quick.
#include "logistic.h"

#include <string.h>

#include "../core/algebra.h"
#include "../cost/products.h"

static double *weighted_design(host *h, const logistic_problem *p) {
  const size_t rows = (size_t)p->design.rows;
  double *weighted = NEW(h, double, rows * p->design.columns);
  for (size_t at = 0; at < rows * p->design.columns; at += rows) {
    simd->times(p->design.rows, p->design.values + at, p->weights, weighted + at);
  }
  return weighted;
}

static packed_points inverse_curvature(host *h, const logistic_problem *p, packed_points weighted) {
  const int size = p->design.columns;
  const size_t entries = (size_t)size * size;
  double *curvature = NEW(h, double, entries), *root = NEW(h, double, entries);
  packed_products(h, weighted, matrix_columns(p->design.values, p->design.rows, size), curvature);
  simd->rescale(size * size, curvature, 0, 0.5, 0, curvature);
  for (size_t k = 0; k < (size_t)size; k++) {
    curvature[k * (size + 1)] += p->ridge[k];
  }
  inverse_root(h, curvature, size, root);
  view_products(h, matrix_rows(root, size, size), matrix_rows(root, size, size), curvature);
  return points_pack(h, matrix_rows(curvature, size, size));
}

void logistic_fit(host *h, logistic_problem p, double *coefficients) {
  const int rows = p.design.rows, size = p.design.columns;
  const size_t count = (size_t)size * p.classes;
  const packed_points design = points_pack(h, matrix_rows(p.design.values, rows, size));
  const packed_points weighted = points_pack(h, matrix_columns(weighted_design(h, &p), rows, size));
  const packed_points inverse = inverse_curvature(h, &p, weighted);
  double *residuals = NEW(h, double, (size_t)rows *p.classes), *ahead = ZEROS(h, double, count);
  double *gradient = NEW(h, double, count), *step = NEW(h, double, count);
  memset(coefficients, 0, count * sizeof(double));
  for (int k = 0; k < p.steps; k++) {
    packed_products(h, design, matrix_columns(ahead, size, p.classes), residuals);
    softmax_rows(h, (matrix_view){residuals, rows, p.classes}, residuals);
    for (int i = 0; i < rows; i++) {
      residuals[i + (size_t)(p.class_of[i] - 1) * rows] -= 1;
    }
    packed_products(h, weighted, matrix_columns(residuals, rows, p.classes), gradient);
    for (size_t e = 0; e < count; e++) {
      gradient[e] += p.ridge[e % size] * ahead[e];
    }
    packed_products(h, inverse, matrix_columns(gradient, size, p.classes), step);
    for (size_t e = 0; e < count; e++) {
      const double next = ahead[e] - step[e];
      ahead[e] = next + k / (k + 3.0) * (next - coefficients[e]);
      coefficients[e] = next;
    }
  }
}
