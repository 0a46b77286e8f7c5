#include "atoms.h"

#include <math.h>
#include <string.h>

// The atoms' Hessian stays in the cache, and reweighting them stays cheaper than finding one.
enum { MOST_ATOMS = 400, EXCHANGES_PER_ATOM = 200 };
// Beyond a modest number, the atoms' 32 bytes an entry stay within one more n x m matrix.
static const double MODEST_ENTRIES = 3e5, ENTRIES_PER_PAIR = 0.25;
// A step toward one vertex is cheaper than one toward a mix, so it may gain a little less.
static const double NEARLY_AS_GOOD = 0.8;

struct atoms {
  const problem *problem;
  int n, m, count, first_vertex;
  size_t capacity;
  arc *arcs;
  double *mass, *mixed_mass;
  size_t start[MOST_ATOMS + 1];
  double weight[MOST_ATOMS], proposed[MOST_ATOMS], slope[MOST_ATOMS];
  double (*hessian)[MOST_ATOMS];
  const penalty *quadratic;
  const double *gradient;
};

atoms *atoms_new(host *h, const problem *p, bool spread) {
  atoms *a = ZEROS(h, atoms, 1);
  const int n = a->n = p->cost->n, m = a->m = p->cost->m;
  a->problem = p;
  a->count = a->first_vertex = spread;
  // Only the part in use is ever touched.
  a->capacity = (size_t)n * m + (size_t)MOST_ATOMS * (n + m);
  a->arcs = NEW(h, arc, a->capacity);
  a->mass = NEW(h, double, a->capacity);
  a->mixed_mass = NEW(h, double, a->capacity);
  a->hessian = scratch_alloc(h, MOST_ATOMS, sizeof *a->hessian);
  return a;
}

static sparse_plan atom(const atoms *a, int k) {
  return (sparse_plan){a->arcs + a->start[k], a->mass + a->start[k], a->start[k + 1] - a->start[k],
                       k < a->first_vertex};
}

sparse_plan atoms_restart(atoms *a, const double *matrix) {
  size_t count = 0;
  for (int j = 0; j < a->m; j++) {
    for (int i = 0; i < a->n; i++, matrix++) {
      if (*matrix > 0) {
        a->arcs[count] = (arc){i, j, 0};
        a->mass[count++] = *matrix;
      }
    }
  }
  a->count = a->first_vertex + 1;
  a->start[a->count] = count;
  a->weight[a->first_vertex] = a->first_vertex > 0 ? 1 - a->weight[0] : 1;
  return atom(a, a->first_vertex);
}

static sparse_plan mix_of(const atoms *a, const double *weight, double factor) {
  for (int k = a->first_vertex; k < a->count; k++) {
    for (size_t e = a->start[k]; e < a->start[k + 1]; e++) {
      a->mixed_mass[e] = factor * weight[k] * a->mass[e];
    }
  }
  return (sparse_plan){a->arcs, a->mixed_mass, a->start[a->count], 0};
}

sparse_plan atoms_vertex_mix(atoms *a) {
  return mix_of(a, a->weight, 1 / sum_of(a->weight + a->first_vertex, a->count - a->first_vertex));
}

static sparse_plan atoms_propose_only(atoms *a, int k) {
  memset(a->proposed, 0, sizeof a->proposed);
  a->proposed[k] = 1;
  return atom(a, k);
}

sparse_plan atoms_propose_spread(atoms *a) {
  return atoms_propose_only(a, 0);
}

bool atoms_have_room(const atoms *a) {
  const double added = (double)a->start[a->count] - (double)a->start[a->first_vertex + 1];
  return a->count < MOST_ATOMS && added < greater(MODEST_ENTRIES, ENTRIES_PER_PAIR * a->n * a->m);
}

sparse_plan atoms_add(atoms *a, sparse_plan vertex) {
  const size_t start = a->start[a->count];
  memcpy(a->arcs + start, vertex.arcs, vertex.count * sizeof(arc));
  memcpy(a->mass + start, vertex.mass, vertex.count * sizeof(double));
  a->weight[a->count++] = 0;
  a->start[a->count] = start + vertex.count;
  return atom(a, a->count - 1);
}

static void couple_atom(void *context, int k, int thread) {
  (void)thread;
  const atoms *a = context;
  const int newest = a->count - 1;
  a->hessian[k][newest] = a->hessian[newest][k] = a->quadratic->couple(a->quadratic, atom(a, k));
}

void atoms_couple(host *h, atoms *a, const penalty *quadratic) {
  a->quadratic = quadratic;
  parallel_each(h, a->count, (a->n + a->m) * (10 + 4 * quadratic->gradient_work), couple_atom, a);
}

static void price_atom(void *context, int k, int thread) {
  (void)thread;
  atoms *a = context;
  const sparse_plan p = atom(a, k);
  long double slope = 0;
  for (size_t e = 0; e < p.count; e++) {
    slope += p.mass[e] * a->gradient[p.arcs[e].source + (size_t)p.arcs[e].target * a->n];
  }
  for (size_t j = 0; p.product > 0 && j < (size_t)a->m; j++) {
    slope += a->problem->b[j] * simd->dot(a->n, a->gradient + j * a->n, a->problem->a);
  }
  a->slope[k] = (double)slope;
}

void atoms_price(host *h, atoms *a, const double *gradient) {
  a->gradient = gradient;
  parallel_each(h, a->count, 10.0 * (a->n + a->m), price_atom, a);
}

static double exchange_curvature(const atoms *a, int k, int l) {
  return greater(a->hessian[k][k] + a->hessian[l][l] - 2 * a->hessian[k][l], TINY);
}

// The atom whose weight is most worth giving to `best`; -1 if the mix is within `tolerance`.
static int choose_donor(const atoms *a, int best, bool curved, double tolerance) {
  int donor = -1;
  double largest_gain = 0, gap = 0;
  for (int k = 0; k < a->count; k++) {
    const double excess = a->slope[k] - a->slope[best];
    gap += a->proposed[k] * excess;
    if (a->proposed[k] > 0) {
      const double gain = curved ? excess * excess / exchange_curvature(a, k, best) : excess;
      donor = gain > largest_gain ? k : donor;
      largest_gain = greater(gain, largest_gain);
    }
  }
  return gap > tolerance ? donor : -1;
}

// Minimises the quadratic over the mixes by exchanges between two atoms at a time.
static void reweight(host *h, atoms *a, bool curved, double tolerance) {
  for (int step = 0; step < (curved ? EXCHANGES_PER_ATOM * a->count : 1); step++) {
    int best = 0;
    for (int k = 1; k < a->count; k++) {
      best = a->slope[k] < a->slope[best] ? k : best;
    }
    const int donor = choose_donor(a, best, curved, tolerance);
    if (donor < 0) {
      return;
    }
    double amount = a->proposed[donor];
    if (curved) {
      const double excess = a->slope[donor] - a->slope[best];
      amount = lesser(amount, excess / exchange_curvature(a, donor, best));
      simd->axpy(a->count, amount, a->hessian[best], a->slope);
      simd->axpy(a->count, -amount, a->hessian[donor], a->slope);
    }
    a->proposed[donor] -= amount;
    a->proposed[best] += amount;
    host_work(h, 10.0 * a->count);
  }
}

// What the best step straight toward the newest atom would gain.
static double plain_gain(const atoms *a) {
  const int newest = a->count - 1;
  const double descent = simd->dot(a->count, a->weight, a->slope) - a->slope[newest];
  double curvature = a->hessian[newest][newest];
  for (int k = 0; k < newest; k++) {
    curvature +=
        a->weight[k] * (simd->dot(newest, a->weight, a->hessian[k]) - 2 * a->hessian[k][newest]);
  }
  const double t = curvature > descent ? descent / curvature : 1;
  return t * (descent - t * curvature / 2);
}

sparse_plan atoms_propose(host *h, atoms *a, bool curved, double tolerance) {
  double first_slope[MOST_ATOMS], gain = 0;
  memcpy(first_slope, a->slope, sizeof a->slope);
  memcpy(a->proposed, a->weight, sizeof a->weight);
  const double plain = curved ? plain_gain(a) : 0;
  reweight(h, a, curved, tolerance);
  for (int k = 0; k < a->count; k++) {
    gain += (a->weight[k] - a->proposed[k]) * (first_slope[k] + a->slope[k]) / 2;
  }
  if (curved && plain >= NEARLY_AS_GOOD * gain) {
    return atoms_propose_only(a, a->count - 1);
  }
  sparse_plan mix = mix_of(a, a->proposed, 1);
  mix.product = a->first_vertex > 0 ? a->proposed[0] : 0;
  return mix;
}

void atoms_move(atoms *a, double t) {
  int kept[MOST_ATOMS], count = 0;
  for (int k = 0; k < a->count; k++) {
    const double weight = (1 - t) * a->weight[k] + t * a->proposed[k];
    if (weight > 0 || k < a->first_vertex) {
      const sparse_plan p = atom(a, k);
      memmove(a->arcs + a->start[count], p.arcs, p.count * sizeof(arc));
      memmove(a->mass + a->start[count], p.mass, p.count * sizeof(double));
      a->start[count + 1] = a->start[count] + p.count;
      a->weight[count] = weight;
      kept[count++] = k;
    }
  }
  for (int k = 0; k < count && count < a->count && a->quadratic != NULL; k++) {
    for (int l = 0; l < count; l++) {
      a->hessian[k][l] = a->hessian[kept[k]][kept[l]];
    }
  }
  a->count = count;
}
