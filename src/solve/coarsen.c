// Like rows are put in groups, and the heaviest of each takes the mass of all. So are the columns.
#include "coarsen.h"

#include <math.h>

// Larger groups give worse guesses, and below this size a guess saves less than it costs.
enum { GROUP = 4, FEWEST_TO_COARSEN = 128 };
// Likeness in more directions than this would need more rows to show.
enum { LANDMARKS = 8 };

// The smaller cost is read many times, so it is stored if entries are dear and it takes under 16
// MB.
static const double DEAR_ENTRY = 4, MOST_STORED = 2e6;

bool is_worth_coarsening(const cost *c) {
  return max_int(c->n, c->m) >= 2 * FEWEST_TO_COARSEN;
}

// Two rows are alike if their costs to a few columns differ by a constant, which a potential
// absorbs.
static const int *order_by_likeness(host *h, const cost *c, int side) {
  const int count = side == 0 ? c->n : c->m;
  const int *all = spaced_indices(h, count, count);
  const int *marks = spaced_indices(h, LANDMARKS, side == 0 ? c->m : c->n);
  double *costs =
      side == 0 ? transposed(h, cost_part(h, c, all, count, marks, LANDMARKS), count, LANDMARKS)
                : cost_part(h, c, marks, LANDMARKS, all, count);
  for (double *own = costs; own < costs + (size_t)count * LANDMARKS; own += LANDMARKS) {
    const double mean = sum_of(own, LANDMARKS) / LANDMARKS;
    for (int k = 0; k < LANDMARKS; k++) {
      own[k] = isfinite(own[k] - mean) ? own[k] - mean : 0;
    }
  }
  const packed_points profiles = points_pack(h, matrix_columns(costs, LANDMARKS, count));
  return kd_order(h, &profiles);
}

// Returns the number of groups. A side that is much the smaller stays whole.
static int group_side(host *h, const cost *c, const kd_tree *trees, int side, const int64_t *mass,
                      int *chosen, int64_t *group_mass) {
  const int count = side == 0 ? c->n : c->m, others = side == 0 ? c->m : c->n;
  const int size = count >= FEWEST_TO_COARSEN && count > others / GROUP ? GROUP : 1;
  const int *order = size == 1       ? spaced_indices(h, count, count)
                     : trees != NULL ? trees[side].order
                                     : order_by_likeness(h, c, side);
  const int groups = divide_up(count, size);
  for (int group = 0; group < groups; group++) {
    // An irregular choice among equals does not fall in step with periodic data.
    chosen[group] = order[min_int(count - 1, group * size + scramble(group, size))];
    group_mass[group] = 0;
    for (int k = group * size; k < min_int(count, (group + 1) * size); k++) {
      group_mass[group] += mass[order[k]];
      chosen[group] = mass[order[k]] > mass[chosen[group]] ? order[k] : chosen[group];
    }
  }
  return groups;
}

coarse_problem coarsen(host *h, const cost *c, masses mass, const kd_tree *trees) {
  int *rows = NEW(h, int, c->n), *columns = NEW(h, int, c->m);
  const masses few = {NEW(h, int64_t, c->n + c->m), mass.total, mass.rounding};
  const scratch_block *mark = h->scratch;
  const int n = group_side(h, c, trees, 0, mass.of_node, rows, few.of_node);
  const int m = group_side(h, c, trees, 1, mass.of_node + c->n, columns, few.of_node + n);
  scratch_release(h, mark);
  const cost *part = c->subset(h, c, rows, n, columns, m);
  if ((double)n * m <= MOST_STORED && part->work >= DEAR_ENTRY) {
    double *values = NEW(h, double, (size_t)n *m);
    cost_write(h, part, values);
    part = cost_dense(h, values, n, m);
  }
  return (coarse_problem){part, few, columns};
}
