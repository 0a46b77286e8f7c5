// Masses and reduced costs are whole numbers here, so pivots are exact and always terminate. Costs
// are measured from the current potentials in units of the widest radius, which is why neither an
// offset nor a huge unused entry costs any precision.
#include "simplex.h"

#include <math.h>

// A violation of more radii than this is corrected over several rounds.
enum { DEEPEST = 4 };
// The greedy start takes arcs in bands of reduced cost, each four times as wide as the last, which
// is nearly as good as sorting them.
enum { GREEDY_BANDS = 4 };
// An arc of an earlier plan misleads the start if its reduced cost is now more of its radius.
static const double PREFERRED_SHARE = 0.125;
// With fewer nodes than this, a radius would have more units than a double can count.
enum { FEWEST_NODES = 128 };
// A block of about the root of the arcs balances the search against the pivots that it saves.
static const double BLOCK_PER_ROOT = 0.8;
enum { SHORTEST_BLOCK = 16, PIVOTS_PER_BLOCK = 4 };

static void match(simplex *s, int64_t *left, arc a) {
  const int target = s->n + a.target;
  const int64_t flow = left[a.source] < left[target] ? left[a.source] : left[target];
  if (flow > 0) {
    left[a.source] -= flow;
    left[target] -= flow;
    const int child = left[target] == 0 ? target : a.source;
    s->tree.parent[child] = child == target ? a.source : target;
    s->tree.points_up[child] = child == a.source;
    s->tree.flow[child] = flow;
    s->tree.cost[child] = a.cost;
  }
}

static void match_below(simplex *s, int64_t *left, arc_list arcs, double share) {
  for (size_t k = 0; k < arcs.count; k++) {
    if (reduced_cost(s, arcs.arcs[k]) <= share * arc_radius(s, arcs.arcs[k])) {
      match(s, left, arcs.arcs[k]);
    }
  }
}

void simplex_start(host *h, simplex *s, arc_list preferred, arc_list arcs) {
  tree *t = &s->tree;
  const scratch_block *mark = h->scratch;
  int64_t *left = COPY(h, int64_t, s->mass, t->root);
  for (int node = 0; node < t->root; node++) {
    t->parent[node] = t->root;
  }
  match_below(s, left, preferred, PREFERRED_SHARE);
  for (int level = GREEDY_BANDS; level > 0; level--) {
    match_below(s, left, arcs, ldexp(1, 1 - 2 * level));
  }
  for (int node = 0; node < t->root; node++) {
    if (t->parent[node] == t->root) {
      t->points_up[node] = node < s->n || left[node] == 0;
      t->flow[node] = left[node];
    }
  }
  tree_link(t);
  scratch_release(h, mark);
}

arc simplex_tree_arc(const simplex *s, int node) {
  const int parent = s->tree.parent[node];
  return (arc){min_int(node, parent), max_int(node, parent) - s->n, s->tree.cost[node]};
}

// The widest arc's radius in whole units: as many as let a path through every node fit in 63 bits.
static int64_t radius_units(const simplex *s) {
  return INT64_MAX / 4 / DEEPEST / max_int(s->tree.root + 1, FEWEST_NODES);
}

double simplex_resolution(const simplex *s) {
  double widest = 0;
  for (int node = 0; node < s->tree.root; node++) {
    widest = greater(widest, s->radius[node]);
  }
  return 2 * widest / (double)radius_units(s);
}

typedef struct {
  int tail, head;
  int64_t cost;
} whole_arc;

typedef struct {
  whole_arc *arcs;
  double *costs;
  size_t count;
} network;

static int64_t arc_length(const simplex *s, arc a, double unit) {
  const double radius = arc_radius(s, a);
  return (int64_t)(greater(-DEEPEST * radius, lesser(reduced_cost(s, a), radius)) / unit);
}

static int64_t root_length(const simplex *s, int node, double unit) {
  return (int64_t)(s->radius[node] / unit);
}

static void add_arc(network *net, int tail, int head, int64_t units, double value) {
  net->costs[net->count] = value;
  net->arcs[net->count++] = (whole_arc){tail, head, units};
}

// An arc dearer than the radius is left out, since going unmatched is cheaper.
static network load_network(host *h, const simplex *s, arc_list arcs, double unit) {
  const int root = s->tree.root;
  network net = {NEW(h, whole_arc, arcs.count + root), NEW(h, double, arcs.count + root), 0};
  for (size_t k = 0; k < arcs.count; k++) {
    const arc a = arcs.arcs[k];
    if (reduced_cost(s, a) < arc_radius(s, a)) {
      add_arc(&net, a.source, s->n + a.target, arc_length(s, a, unit), a.cost);
    }
  }
  for (int node = 0; node < root; node++) {
    if (node < s->n) {
      add_arc(&net, node, root, root_length(s, node, unit), 0);
    } else if (s->mass[node] > 0) {
      add_arc(&net, root, node, root_length(s, node, unit), 0);
    }
  }
  return net;
}

static void load_tree(simplex *s, double unit) {
  tree *t = &s->tree;
  t->potential[t->root] = 0;
  for (int node = t->next[t->root]; node != t->root; node = t->next[node]) {
    int64_t length = t->points_up[node] && node >= s->n ? -root_length(s, node, unit)
                                                        : root_length(s, node, unit);
    if (t->parent[node] != t->root) {
      length = arc_length(s, simplex_tree_arc(s, node), unit);
    }
    t->potential[node] =
        t->potential[t->parent[node]] + (uint64_t)(t->points_up[node] ? length : -length);
  }
}

static int64_t whole_reduced(const uint64_t *potential, whole_arc a) {
  return a.cost + (int64_t)(potential[a.head] - potential[a.tail]);
}

// Pivots on the best of some arcs, again and again while they stay about as good. Returns the work.
static double pivot_among(simplex *s, network net, size_t *arcs, size_t count) {
  double work = 0;
  int64_t wanted = 0;
  for (int turn = 0; turn < PIVOTS_PER_BLOCK && s->pivots < s->max_pivots; turn++) {
    int64_t least = 0;
    size_t best = 0, kept = 0;
    for (size_t k = 0; k < count; k++) {
      const int64_t reduced = whole_reduced(s->tree.potential, net.arcs[arcs[k]]);
      best = reduced < least ? arcs[k] : best;
      least = reduced < least ? reduced : least;
      arcs[kept] = arcs[k];
      kept += reduced < 0;
    }
    if (least >= wanted) {
      break;
    }
    wanted = turn == 0 ? least / 2 : wanted;
    const whole_arc a = net.arcs[best];
    work += (double)count + tree_pivot(&s->tree, a.tail, a.head, net.costs[best], least);
    s->pivots++;
    count = kept;
  }
  return work;
}

// Searches the arcs in blocks, round and round, for those of negative reduced cost.
static void pivot_to_optimum(host *h, simplex *s, network net) {
  const size_t block = SHORTEST_BLOCK + (size_t)(BLOCK_PER_ROOT * sqrt((double)net.count));
  const uint64_t *potential = s->tree.potential;
  size_t *negative = NEW(h, size_t, block);
  for (size_t at = 0, clean = 0; clean < net.count && s->pivots < s->max_pivots;) {
    const size_t end = at + block < net.count ? at + block : net.count;
    size_t count = 0;
    for (size_t k = at; k < end; k++) {
      negative[count] = k;
      count += whole_reduced(potential, net.arcs[k]) < 0;
    }
    clean = count > 0 ? 0 : clean + end - at;
    at = end == net.count ? 0 : end;
    host_work(h, 4 * ((double)block + pivot_among(s, net, negative, count)));
  }
}

void simplex_optimise(host *h, simplex *s, arc_list arcs) {
  const scratch_block *mark = h->scratch;
  const tree *t = &s->tree;
  const double unit = simplex_resolution(s);
  load_tree(s, unit);
  pivot_to_optimum(h, s, load_network(h, s, arcs, unit));
  for (int node = 0; node < t->root; node++) {
    const double change = unit * (double)(int64_t)(t->potential[node] - t->potential[t->root]);
    s->f[node] += node < s->n ? change : -change;
  }
  scratch_release(h, mark);
}

int64_t simplex_unmatched(const simplex *s) {
  const tree *t = &s->tree;
  int64_t unmatched = 0;
  for (int top = t->next[t->root]; top != t->root; top = t->next[t->last[top]]) {
    unmatched += t->points_up[top] ? t->flow[top] : 0;
  }
  return unmatched;
}
