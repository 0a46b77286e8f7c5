// Penalties that are quadratic in where the plan sends its points. With Y for the target's points,
// the source's side is <Z, A Z> at Z = P Y - offset, for a positive semidefinite A. The target's
// side is the same with P' X.
#ifndef OTADAPT_QUADRATIC_H
#define OTADAPT_QUADRATIC_H

#include "../penalty.h"
#include "../problem.h"

// A point this light has no barycentre, and dividing by its weight twice could overflow.
static const double WEIGHTLESS = 1e-100;

// Matrices of points are stored a point at a time here.
typedef struct {
  const double *onto; // The other domain's points, as a column-major matrix; null for no such side
  int dim;
  const double *offset; // May be null
  void (*apply)(host *h, const void *context, const double *z, int dim, double *out);
  const void *context;
  const double *diagonal; // Of A, roughly
} quadratic_side;

penalty *quadratic_penalty(host *h, const problem *p, quadratic_side source, quadratic_side target);

// The first side's Z at the current plan.
const double *quadratic_residual(const penalty *base);

// An undirected graph, with each edge listed once and its ends counted from 1.
typedef struct {
  int nodes;
  size_t edges;
  const int *from, *to;
  const double *weight;
} graph;

// The side whose A is factor * diag(1 / mass) L diag(1 / mass), for the graph's Laplacian L.
quadratic_side laplacian_side(host *h, graph g, const double *mass, double factor,
                              const double *onto, int dim);

#endif
