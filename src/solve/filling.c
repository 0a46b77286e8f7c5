#include "filling.h"

#include "../core/sort.h"

static const double MASS_ROUNDING = 1e-15;
// Such an appeal brings a point nothing at any level that matters, and differences stay finite.
static const double WIDEST_APPEAL = 1e300;

double filling_level(host *h, const double *appeal, const double *weights, int count, double mass) {
  long double at_zero = 0;
  for (int k = 0; k < count; k++) {
    at_zero += filled(weights[k], appeal[k]);
  }
  if (fabs((double)at_zero - mass) <= MASS_ROUNDING * mass) {
    return 0;
  }
  const scratch_block *mark = h->scratch;
  double *sorted = NEW(h, double, count);
  int *order = NEW(h, int, count);
  for (int k = 0; k < count; k++) {
    sorted[k] = lesser(greater(appeal[k], -WIDEST_APPEAL), WIDEST_APPEAL);
  }
  sort_values(sort_space_new(h, count), sorted, order, count);
  // With the level at the k-th appeal, the points after it are full, and leave room[k] of the mass.
  double *room = NEW(h, double, count);
  long double left = mass;
  for (int k = count - 1; k >= 0; k--) {
    room[k] = (double)left;
    left -= weights[order[k]];
  }
  // The others would take `wanted`. The level lies above the last appeal at which that is too much.
  double wanted = 0, level = sorted[0];
  for (int k = 0; k < count; k++) {
    wanted = weights[order[k]] + (k > 0 ? wanted * exp(sorted[k - 1] - sorted[k]) : 0);
    if (wanted <= room[k]) {
      break;
    }
    const double next = k + 1 < count ? sorted[k + 1] : INFINITY;
    level = room[k] > 0 ? lesser(sorted[k] + log(wanted / room[k]), next) : next;
  }
  scratch_release(h, mark);
  host_work(h, 100.0 * count);
  return level;
}
