#include "circular.h"

#include <math.h>

#include "../cost/cheapest.h"
#include "../cost/products.h"

// P Y Y', multiplied from whichever end is quicker.
static double *summed_products(host *h, const circular_job *job) {
  const int n = job->plan.rows, m = job->plan.columns, dim = job->target.columns;
  const point_view plan = matrix_rows(job->plan.values, n, m);
  double *products = NEW(h, double, (size_t)n *m);
  if (job->gram != NULL) {
    view_products(h, plan, matrix_columns(job->gram, m, m), products);
  } else {
    double *sums = NEW(h, double, (size_t)n *dim);
    view_products(h, plan, matrix_columns(job->target.values, m, dim), sums);
    packed_products(h, points_pack(h, matrix_rows(sums, n, dim)),
                    matrix_rows(job->target.values, m, dim), products);
  }
  return products;
}

typedef struct {
  const circular_job *job;
  double *products, *factors, *terms, *slice_sums;
} scaling;

// Turns a column into minus its products with the barycentres, and adds to their squared lengths.
static void scale_column(void *context, int j, int slice, int thread) {
  (void)thread;
  const scaling *s = context;
  const int n = s->job->plan.rows;
  double *column = s->products + (size_t)j * n, *terms = s->terms + (size_t)slice * padded(n);
  simd->times(n, column, s->factors, column);
  simd->times(n, column, s->job->plan.values + (size_t)j * n, terms);
  simd->axpy(n, 1, terms, s->slice_sums + (size_t)slice * padded(n));
}

// Returns minus half the squared length of each barycentre.
static double *scale_products(host *h, const circular_job *job, double *products) {
  const int n = job->plan.rows, m = job->plan.columns;
  const int slices = slices_for((double)n * m, 16.0 * n);
  scaling s = {job, products, NEW(h, double, n), NEW(h, double, (size_t)slices *padded(n)),
               ZEROS(h, double, (size_t)slices *padded(n))};
  for (int i = 0; i < n; i++) {
    s.factors[i] = -1 / job->row_mass[i];
  }
  parallel_items(h, m, slices, 2.0 * n, scale_column, &s);
  add_slices(s.slice_sums, slices, n, s.slice_sums);
  for (int i = 0; i < n; i++) {
    s.slice_sums[i] /= 2 * job->row_mass[i];
  }
  return s.slice_sums;
}

static void write_indices(candidate_lists lists, int count, int *index) {
  for (int k = 0; k < count; k++) {
    index[k] = max_int(0, lists.candidates[k].index) + 1;
  }
}

void circular_neighbours(host *h, circular_job job, int *of_targets, int *of_held_out) {
  const int n = job.plan.rows, m = job.plan.columns, held = job.offset_costs.rows;
  double *products = summed_products(h, &job);
  const cheapest_query by_column = {
      .f = scale_products(h, &job, products), .bound = INFINITY, .per_column = 1};
  write_indices(cost_cheapest(h, cost_dense(h, products, n, m), by_column).columns, m, of_targets);

  double *costs = NEW(h, double, (size_t)held *m);
  sparse_means(h, job.anchors, (matrix_view){products, n, m}, held, job.offset_costs.values, costs);
  const cheapest_query by_row = {.bound = INFINITY, .per_row = 1, .per_column = 1};
  write_indices(cost_cheapest(h, cost_dense(h, costs, held, m), by_row).rows, held, of_held_out);
}
