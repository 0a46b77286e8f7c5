// Masses and reduced costs are whole numbers here, so pivots are exact and always terminate. Costs
// are measured from the current potentials in units of the radius, which is why neither an offset
// nor a huge unused entry costs any precision.
#include "simplex.h"

#include <math.h>

// A violation of more radii than this is corrected over several rounds.
enum { DEEPEST = 4 };
// The greedy start takes arcs in bands of reduced cost, each four times as wide as the last, which
// is nearly as good as sorting them.
enum { GREEDY_BANDS = 4 };
// With fewer nodes than this, a radius would have more units than a double can count.
enum { FEWEST_NODES = 128 };
// A block of about the root of the arcs balances the search against the pivots that it saves.
static const double BLOCK_PER_ROOT = 0.7;
enum { SHORTEST_BLOCK = 16 };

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

static void match_below(simplex *s, int64_t *left, arc_list arcs, double bound) {
  for (size_t k = 0; k < arcs.count; k++) {
    if (reduced_cost(s, arcs.arcs[k]) <= bound) {
      match(s, left, arcs.arcs[k]);
    }
  }
}

void simplex_start(host *h, simplex *s, arc_list preferred, arc_list arcs, double radius) {
  tree *t = &s->tree;
  const scratch_block *mark = h->scratch;
  int64_t *left = COPY(h, int64_t, s->mass, t->root);
  for (int node = 0; node < t->root; node++) {
    t->parent[node] = t->root;
  }
  match_below(s, left, preferred, radius);
  for (int level = GREEDY_BANDS; level > 0; level--) {
    match_below(s, left, arcs, ldexp(radius, 1 - 2 * level));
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

// The radius in whole units: as many as let a path through every node fit in 63 bits.
static int64_t radius_units(const simplex *s) {
  return INT64_MAX / 4 / DEEPEST / max_int(s->tree.root + 1, FEWEST_NODES);
}

double simplex_resolution(const simplex *s, double radius) {
  return radius / (double)radius_units(s);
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

static int64_t in_units(double reduced, double radius, int64_t units) {
  return (int64_t)(greater(-DEEPEST, lesser(reduced / radius, 1)) * (double)units);
}

static void add_arc(network *net, int tail, int head, int64_t units, double value) {
  net->costs[net->count] = value;
  net->arcs[net->count++] = (whole_arc){tail, head, units};
}

// An arc dearer than the radius is left out, since going unmatched is cheaper.
static network load_network(host *h, const simplex *s, arc_list arcs, double radius) {
  const int root = s->tree.root;
  const int64_t units = radius_units(s);
  network net = {NEW(h, whole_arc, arcs.count + root), NEW(h, double, arcs.count + root), 0};
  for (size_t k = 0; k < arcs.count; k++) {
    const arc a = arcs.arcs[k];
    const double reduced = reduced_cost(s, a);
    if (reduced < radius) {
      add_arc(&net, a.source, s->n + a.target, in_units(reduced, radius, units), a.cost);
    }
  }
  for (int node = 0; node < root; node++) {
    if (node < s->n) {
      add_arc(&net, node, root, 0, 0);
    } else if (s->mass[node] > 0) {
      add_arc(&net, root, node, units, 0);
    }
  }
  return net;
}

static void load_tree(simplex *s, double radius) {
  tree *t = &s->tree;
  const int64_t units = radius_units(s);
  t->potential[t->root] = 0;
  for (int node = t->next[t->root]; node != t->root; node = t->next[node]) {
    int64_t length = t->points_up[node] ? 0 : units;
    if (t->parent[node] != t->root) {
      length = in_units(reduced_cost(s, simplex_tree_arc(s, node)), radius, units);
    }
    t->potential[node] =
        t->potential[t->parent[node]] + (uint64_t)(t->points_up[node] ? length : -length);
  }
}

// Searches the arcs in blocks, round and round, and pivots on the best arc of each block.
static void pivot_to_optimum(host *h, simplex *s, network net) {
  const size_t block = SHORTEST_BLOCK + (size_t)(BLOCK_PER_ROOT * sqrt((double)net.count));
  const uint64_t *potential = s->tree.potential;
  size_t at = 0;
  for (size_t clean = 0; clean < net.count && s->pivots < s->max_pivots;) {
    const size_t end = at + block < net.count ? at + block : net.count;
    int64_t least = 0;
    size_t best = 0;
    for (size_t k = at; k < end; k++) {
      const whole_arc a = net.arcs[k];
      const int64_t reduced = a.cost + (int64_t)(potential[a.head] - potential[a.tail]);
      best = reduced < least ? k : best;
      least = reduced < least ? reduced : least;
    }
    clean += end - at;
    at = end == net.count ? 0 : end;
    if (least < 0) {
      const whole_arc a = net.arcs[best];
      host_work(
          h, 4.0 * (tree_pivot(&s->tree, a.tail, a.head, net.costs[best], least) + (double)clean));
      s->pivots++;
      clean = 0;
    }
  }
}

void simplex_optimise(host *h, simplex *s, arc_list arcs, double radius) {
  const scratch_block *mark = h->scratch;
  const tree *t = &s->tree;
  load_tree(s, radius);
  pivot_to_optimum(h, s, load_network(h, s, arcs, radius));
  const double unit = simplex_resolution(s, radius);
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
