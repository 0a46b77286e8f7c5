#include "circular.h"

#include <math.h>
#include <string.h>

#include "../cost/cheapest.h"
#include "../cost/products.h"

// P Y Y', multiplied from whichever end is quicker. Its tiles are made as they are read.
static const cost *summed_products(host *h, const circular_job *job) {
  const int n = job->plan.rows, m = job->plan.columns, dim = job->target.columns;
  const point_view plan = matrix_rows(job->plan.values, n, m);
  if (job->gram != NULL) {
    return narrow_products(h, plan, matrix_rows(job->gram, m, m));
  }
  double *sums = NEW(h, double, (size_t)n *dim);
  cost_write(h, narrow_products(h, plan, matrix_rows(job->turned_target, dim, m)), sums);
  return narrow_products(h, matrix_rows(sums, n, dim), matrix_rows(job->target.values, m, dim));
}

// What one slice has found in its columns so far.
typedef struct {
  double *lengths, *probe_lengths; // Sums of the barycentres' terms, and of the probe's
  double *least, *nearest;         // For each held-out row
  double *column;                  // Room to work in
} findings;

typedef struct {
  const circular_job *job;
  double *factors, *zeros; // Minus one over each row's mass
  double *costs;           // Minus the products of the barycentres with the target's rows
  double *probe_costs;
  findings *found;
} scan;

// |y|^2 / 2 - <z, y> for target row j, and each of the `rows` once it has moved to z.
static double *moved_costs(anchored_rows rows, int j, const double *of_barycentres, double *out) {
  const size_t count = (size_t)rows.offset_costs.rows;
  memcpy(out, rows.offset_costs.values + j * count, count * sizeof(double));
  for (size_t e = 0; e < rows.anchors.count; e++) {
    out[rows.anchors.row[e] - 1] +=
        rows.anchors.mass[e] * of_barycentres[rows.anchors.column[e] - 1];
  }
  return out;
}

// With z for a moved row and o for its offset, |z|^2 - |o|^2 is the product of z + o with its mean
// of barycentres.
static void add_probe_lengths(const scan *s, int j, const double *costs, double *lengths) {
  const circular_job *job = s->job;
  const sparse_entries anchors = job->probe.anchors;
  const matrix_view offsets = job->probe.offset_costs;
  const double *plan = job->plan.values + (size_t)j * job->plan.rows;
  for (size_t e = 0; e < anchors.count; e++) {
    const int row = anchors.row[e] - 1, i = anchors.column[e] - 1;
    const double offset_cost = offsets.values[row + (size_t)j * offsets.rows];
    lengths[row] -= anchors.mass[e] * s->factors[i] * plan[i] *
                    (job->squared_lengths[j] - costs[row] - offset_cost);
  }
}

static void read_products(void *context, const cost_tile *tile) {
  const scan *s = context;
  const circular_job *job = s->job;
  const findings own = s->found[tile->slice];
  const int n = job->plan.rows, probes = job->probe.offset_costs.rows;
  for (int j = tile->first; j < tile->first + tile->count; j++) {
    double *costs = s->costs + (size_t)j * n;
    simd->times(n, tile_column(tile, n, j), s->factors, costs);
    simd->times(n, costs, job->plan.values + (size_t)j * n, own.column);
    simd->axpy(n, 1, own.column, own.lengths);
    simd->relax(moved_costs(job->held_out, j, costs, own.column), job->held_out.offset_costs.rows,
                s->zeros, 0, j, own.least, own.nearest);
    add_probe_lengths(s, j, moved_costs(job->probe, j, costs, s->probe_costs + (size_t)j * probes),
                      own.probe_lengths);
  }
}

static void merge_findings(const circular_job *job, findings from, findings into) {
  simd->axpy(job->plan.rows, 1, from.lengths, into.lengths);
  simd->axpy(job->probe.offset_costs.rows, 1, from.probe_lengths, into.probe_lengths);
  for (int k = 0; k < job->held_out.offset_costs.rows; k++) {
    into.nearest[k] = from.least[k] < into.least[k] ? from.nearest[k] : into.nearest[k];
    into.least[k] = lesser(from.least[k], into.least[k]);
  }
}

void circular_neighbours(host *h, circular_job job, circular_result result) {
  const int n = job.plan.rows, m = job.plan.columns, probes = job.probe.offset_costs.rows;
  const int held = job.held_out.offset_costs.rows, slices = slices_for((double)n * m, n + held);
  scan s = {&job,
            NEW(h, double, n),
            ZEROS(h, double, padded(held)),
            NEW(h, double, (size_t)n *m),
            result.probe_costs,
            NEW(h, findings, slices)};
  for (int i = 0; i < n; i++) {
    s.factors[i] = -1 / job.row_mass[i];
  }
  for (int slice = 0; slice < slices; slice++) {
    s.found[slice] = (findings){ZEROS(h, double, n), ZEROS(h, double, probes),
                                scratch_filled(h, (size_t)padded(held), INFINITY),
                                ZEROS(h, double, padded(held)), NEW(h, double, max_int(n, held))};
  }
  cost_scan(h, summed_products(h, &job), slices, 6, read_products, &s);
  const findings all = s.found[0];
  for (int slice = 1; slice < slices; slice++) {
    merge_findings(&job, s.found[slice], all);
  }
  memcpy(result.probe_lengths, all.probe_lengths, (size_t)probes * sizeof(double));
  for (int k = 0; k < held; k++) {
    result.of_held_out[k] = (int)all.nearest[k] + 1;
  }

  // Minus half the squared length of each barycentre is its potential.
  simd->times(n, all.lengths, s.factors, all.lengths);
  simd->rescale(n, all.lengths, 0, -0.5, 0, all.lengths);
  const cheapest_query query = {.f = all.lengths, .bound = INFINITY, .per_column = 1};
  const candidate *found = cost_cheapest(h, cost_dense(h, s.costs, n, m), query).columns.candidates;
  for (int j = 0; j < m; j++) {
    result.of_targets[j] = max_int(0, found[j].index) + 1;
  }
}
