// The tree stays strongly feasible (Cunningham 1976): an arc without flow points toward the root.
// That rules out cycling, however degenerate the weights. It is kept by letting the last blocking
// arc leave, going round the cycle from its apex in the direction of the new arc.
#include "tree.h"

tree tree_alloc(host *h, int nodes) {
  const int count = nodes + 1;
  return (tree){.root = nodes,
                .parent = NEW(h, int, count),
                .points_up = ZEROS(h, bool, count),
                .flow = ZEROS(h, int64_t, count),
                .cost = ZEROS(h, double, count),
                .next = NEW(h, int, count),
                .previous = NEW(h, int, count),
                .last = NEW(h, int, count),
                .path = {ZEROS(h, int, count), ZEROS(h, int, count)},
                .place = ZEROS(h, int, count),
                .potential = ZEROS(h, uint64_t, count)};
}

static void chain(tree *t, int first, int second) {
  t->next[first] = second;
  t->previous[second] = first;
}

void tree_link(tree *t) {
  // Each subtree is appended to its parent's when its last child has been.
  int *waiting = t->previous;
  for (int node = 0; node <= t->root; node++) {
    t->last[node] = node;
    waiting[node] = 0;
  }
  for (int node = 0; node < t->root; node++) {
    waiting[t->parent[node]]++;
  }
  for (int leaf = 0; leaf < t->root; leaf++) {
    for (int node = leaf; node != t->root && waiting[node] == 0; node = t->parent[node]) {
      const int parent = t->parent[node];
      t->next[t->last[parent]] = node;
      t->last[parent] = t->last[node];
      waiting[node] = -1;
      waiting[parent]--;
    }
  }
  t->parent[t->root] = -1;
  t->next[t->last[t->root]] = t->root;
  for (int node = 0; node <= t->root; node++) {
    t->previous[t->next[node]] = node;
  }
}

// Side 0 of a cycle is the way up from the tail of the new arc to the apex, and side 1 from its
// head.
typedef struct {
  int length[2];
} cycle;

// Climbs from both ends in step, so that two loads are in flight, until one meets the other's path.
static cycle find_cycle(const tree *t, int tail, int head) {
  const int *parent = t->parent;
  int *place = t->place, *path[] = {t->path[0], t->path[1]};
  int node[] = {tail, head}, climbed[] = {0, 0};
  for (;;) {
    UNROLLED for (int side = 0; side < 2; side++) {
      const int at = node[side];
      if (at < 0) {
        continue;
      }
      // An old place is told from a true one by what the path holds there.
      const int met = place[at];
      if (path[!side][met] == at && met < climbed[!side]) {
        return side == 0 ? (cycle){{climbed[0], met}} : (cycle){{met, climbed[1]}};
      }
      place[at] = climbed[side];
      path[side][climbed[side]++] = at;
      node[side] = parent[at];
    }
  }
}

typedef struct {
  int node, side; // The arc above this node
  int64_t flow;
} blockage;

// New flow comes down side 0 and goes up side 1, against some of their arcs.
static blockage last_blocking_arc(const tree *t, cycle c) {
  blockage found[] = {{-1, 0, INT64_MAX}, {-1, 1, INT64_MAX}};
  for (int k = 0; k < c.length[0]; k++) {
    const int node = t->path[0][k];
    const int64_t room = t->flow[node] | (t->points_up[node] ? 0 : INT64_MAX);
    if (room < found[0].flow) {
      found[0] = (blockage){node, 0, room};
    }
  }
  for (int k = c.length[1] - 1; k >= 0; k--) {
    const int node = t->path[1][k];
    const int64_t room = t->flow[node] | (t->points_up[node] ? INT64_MAX : 0);
    if (room < found[1].flow) {
      found[1] = (blockage){node, 1, room};
    }
  }
  return found[found[0].flow >= found[1].flow];
}

static void send_round(tree *t, cycle c, int64_t flow) {
  for (int side = 0; side < 2 && flow > 0; side++) {
    const int64_t up = side == 0 ? -flow : flow;
    for (int k = 0; k < c.length[side]; k++) {
      const int node = t->path[side][k];
      t->flow[node] += t->points_up[node] ? up : -up;
    }
  }
}

static void replace_last(tree *t, int node, int old_last, int new_last) {
  for (; node >= 0 && t->last[node] == old_last; node = t->parent[node]) {
    t->last[node] = new_last;
  }
}

typedef struct {
  int parent;
  bool points_up;
  int64_t flow;
  double cost;
} parent_arc;

static parent_arc swap_arc(tree *t, int node, parent_arc arc) {
  const parent_arc reversed = {node, !t->points_up[node], t->flow[node], t->cost[node]};
  t->parent[node] = arc.parent;
  t->points_up[node] = arc.points_up;
  t->flow[node] = arc.flow;
  t->cost[node] = arc.cost;
  return reversed;
}

// Cuts off the subtree under `old_top`, turns it over so that `top` leads, and hangs it by `arc`.
static void rehang(tree *t, int old_top, int top, parent_arc arc) {
  const int anchor = arc.parent;
  const int before_all = t->previous[old_top], after_all = t->next[t->last[old_top]];
  replace_last(t, t->parent[old_top], t->last[old_top], before_all);

  // Each node on the way up follows its former child, with what stood before and after that child.
  int end = t->last[top], before = t->previous[top], after = t->next[end];
  for (int node = top;;) {
    const int parent = t->parent[node];
    arc = swap_arc(t, node, arc);
    if (node == old_top) {
      break;
    }
    const int before_parent = t->previous[parent];
    chain(t, end, parent);
    end = before;
    if (t->last[parent] != t->last[node]) {
      chain(t, end, after);
      end = t->last[parent];
      after = t->next[end];
    }
    before = before_parent;
    node = parent;
  }
  for (int node = old_top; node != anchor; node = t->parent[node]) {
    t->last[node] = end;
  }
  chain(t, before_all, after_all);
  chain(t, end, t->next[anchor]);
  chain(t, anchor, top);
  replace_last(t, anchor, anchor, end);
}

// One of the two parts into which an arc cuts the tree.
typedef struct {
  const int *nodes;
  int count;
  bool below;
} part;

// Each part is a run of the ring. Both are listed inward from both ends, so that four loads are in
// flight, until the smaller is complete. The part is empty if `probe` is first seen to lie below.
static inline part smaller_part(const tree *t, int top, int probe) {
  const int *next = t->next, *previous = t->previous;
  int first[] = {top, next[t->last[top]]}, last[] = {t->last[top], previous[top]};
  int *listed[] = {t->path[0], t->path[1]};
  for (int count = 0;; count += 2) {
    if (probe >= 0) {
      probe = t->parent[probe];
      if (probe == top) {
        return (part){NULL, 0, true};
      }
    }
    UNROLLED for (int side = 0; side < 2; side++) {
      listed[side][count] = first[side];
      listed[side][count + 1] = last[side];
      const int second = next[first[side]];
      if (first[side] == last[side] || second == last[side]) {
        return (part){listed[side], count + 1 + (first[side] != last[side]), side == 0};
      }
      first[side] = second;
      last[side] = previous[last[side]];
    }
  }
}

// Only differences matter, so lowering the part above is as good as raising the one below.
static void raise_below(tree *t, part p, int64_t shift) {
  uint64_t *potential = t->potential;
  const uint64_t change = (uint64_t)(p.below ? shift : -shift);
  for (int k = 0; k < p.count; k++) {
    potential[p.nodes[k]] += change;
  }
}

int tree_pivot(tree *t, int tail, int head, double cost, int64_t reduced) {
  int work = 0;
  // Between equal masses most pivots move nothing: the empty arc above the tail leaves, unless the
  // head hangs under it too. The potentials tell, which spares the walk round a long cycle.
  if (t->points_up[tail] && t->flow[tail] == 0) {
    const uint64_t difference = t->potential[head] - t->potential[tail];
    const part cut = smaller_part(t, tail, head);
    raise_below(t, cut, reduced);
    work = cut.count;
    if (t->potential[head] - t->potential[tail] != difference) {
      rehang(t, tail, tail, (parent_arc){head, true, 0, cost});
      return work;
    }
    raise_below(t, cut, -reduced);
  }
  const cycle c = find_cycle(t, tail, head);
  const blockage leaving = last_blocking_arc(t, c);
  const bool above_tail = leaving.side == 0;
  const int top = above_tail ? tail : head, anchor = above_tail ? head : tail;
  send_round(t, c, leaving.flow);
  rehang(t, leaving.node, top, (parent_arc){anchor, above_tail, leaving.flow, cost});
  const part moved = smaller_part(t, top, -1);
  raise_below(t, moved, above_tail ? reduced : -reduced);
  return work + 2 * (c.length[0] + c.length[1]) + moved.count;
}
