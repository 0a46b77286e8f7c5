// Neighbours in a graph should have nearby barycentres.
#include <string.h>

#include "quadratic.h"

// A's off-diagonal entries by row, and its diagonal.
typedef struct {
  int nodes;
  arc *entries;
  arcs_by_target rows;
  double *diagonal;
} laplacian;

typedef struct {
  const laplacian *matrix;
  const double *z;
  size_t dim;
  double *out;
} apply_job;

static void apply_row(void *context, int node, int thread) {
  (void)thread;
  const apply_job *job = context;
  const laplacian *l = job->matrix;
  double *out = memset(job->out + node * job->dim, 0, job->dim * sizeof(double));
  simd->axpy((int)job->dim, l->diagonal[node], job->z + node * job->dim, out);
  for (size_t k = l->rows.start[node]; k < l->rows.start[node + 1]; k++) {
    const arc entry = l->entries[l->rows.order[k]];
    simd->axpy((int)job->dim, entry.cost, job->z + entry.source * job->dim, out);
  }
}

static void apply(host *h, const void *context, const double *z, int dim, double *out) {
  const laplacian *l = context;
  const double degree = 1 + (double)l->rows.start[l->nodes] / l->nodes;
  parallel_each(h, l->nodes, degree * (dim + 10), apply_row, &(apply_job){l, z, (size_t)dim, out});
}

quadratic_side laplacian_side(host *h, graph g, const double *mass, double factor,
                              const double *onto, int dim) {
  laplacian *l = NEW(h, laplacian, 1);
  *l = (laplacian){
      .nodes = g.nodes, .entries = NEW(h, arc, 2 * g.edges), .diagonal = ZEROS(h, double, g.nodes)};
  size_t count = 0;
  for (size_t k = 0; k < 2 * g.edges; k++) {
    const int node = (k % 2 ? g.from : g.to)[k / 2] - 1, other = (k % 2 ? g.to : g.from)[k / 2] - 1;
    if (mass[node] > WEIGHTLESS && mass[other] > WEIGHTLESS) {
      const double weight = factor * g.weight[k / 2] / mass[node];
      l->diagonal[node] += weight / mass[node];
      l->entries[count++] = (arc){other, node, -weight / mass[other]};
    }
  }
  l->rows = group_by_target(h, (arc_list){l->entries, count, count}, g.nodes);
  return (quadratic_side){onto, dim, NULL, apply, l, l->diagonal};
}
