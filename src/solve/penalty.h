// A penalty on the plan, with its weight eta included. It follows the plan of the conditional
// gradient driver, so that it can keep whatever summary of it makes the next step cheap.
#ifndef OTADAPT_PENALTY_H
#define OTADAPT_PENALTY_H

#include "../cost/arcs.h"

// A plan that is a multiple of a b' plus a few entries. A pair may be listed more than once.
typedef struct {
  const arc *arcs;
  const double *mass;
  size_t count;
  double product;
} sparse_plan;

// The vector kernels take about this many entries in the time that one sparse entry takes.
enum { DENSE_ADVANTAGE = 16 };

static inline bool has_few_entries(sparse_plan plan, int n, int m) {
  return plan.arcs != NULL && (double)plan.count < (double)n * m / DENSE_ADVANTAGE;
}

// From the current plan to the one that the driver aims at. Both are n x m matrices. A quadratic
// penalty may be given only the sparse entries of `to` and, before couple(), no `from`.
typedef struct {
  const double *from, *to;
  sparse_plan sparse_to; // The same as `to`, or without arcs
} segment;

typedef enum { CONVEX, CONCAVE, OF_ANY_SHAPE } penalty_shape;

typedef struct penalty penalty;
struct penalty {
  penalty_shape shape;
  double gradient_work; // Operations for one entry
  // A gradient may be rough, if that changes its product with any plan by at most `allowed_error`.
  // The intercept is then lowered by a bound on that change, `gradient_error`.
  double allowed_error, gradient_error;
  // Reads a new segment: whole, or a column at a time inside threads. One of these is null.
  void (*aim)(host *h, penalty *self, const segment *s);
  void (*aim_column)(const penalty *self, const segment *s, int j, int thread);
  // The penalty at (1 - t) from + t to.
  curve_point (*along)(host *h, penalty *self, const segment *s, double t);
  // Makes that point the current plan. A quadratic penalty stays aimed, and takes any `t`.
  void (*move)(host *h, penalty *self, double t);
  // Prepares the gradient G at the current plan P, and returns penalty(P) - <G, P>.
  double (*linearise)(host *h, penalty *self, const double *plan);
  // Writes columns [first, first + count) of G. Runs inside threads.
  void (*gradient)(const penalty *self, const double *plan, int first, int count, double *out);
  // Only for a quadratic penalty: its second derivative between `other` and the plan aimed at.
  double (*couple)(const penalty *self, sparse_plan other);
  // Likewise. Its second derivative in entry (i, j) is about the sum over k of
  // bend[0][k][i] * bend[1][k][j], which is positive.
  const double *bend[2][2];
  // Only for a sum of norms of parts of columns, times `slope`: replaces a column x by the y that
  // minimises |y - x|^2 / 2 + length * penalty(y), and returns its sum. Unless `slopes` is null, it
  // gets (x - y) / length. Runs inside threads.
  double (*shrink)(const penalty *self, double length, double *column, double *slopes, int thread);
  double slope;
};

#endif
