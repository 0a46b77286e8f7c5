// The tree stays strongly feasible (Cunningham 1976): an arc without flow points toward the root.
// That rules out cycling, however degenerate the weights. It is kept by letting the last blocking
// arc leave, going round the cycle from its apex in the direction of the new arc.
#include "tree.h"

tree tree_alloc(host *h, int nodes) {
  const int count = nodes + 1;
  return (tree){.root = nodes,
                .parent = NEW(h, int, count),
                .points_up = NEW(h, bool, count),
                .flow = NEW(h, int64_t, count),
                .cost = ZEROS(h, double, count),
                .next = NEW(h, int, count),
                .previous = NEW(h, int, count),
                .last = NEW(h, int, count),
                .size = NEW(h, int, count),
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
    t->size[node] = 1;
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
      t->size[parent] += t->size[node];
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

typedef struct {
  int apex, leaving, length;
  int64_t flow;
  bool above_tail;
} cycle;

static cycle find_cycle(const tree *t, int tail, int head) {
  int64_t tail_room = INT64_MAX, head_room = INT64_MAX;
  int tail_block = -1, head_block = -1, length = 0;
  for (; tail != head; length++) {
    if (t->size[tail] < t->size[head]) {
      if (t->points_up[tail] && t->flow[tail] < tail_room) {
        tail_room = t->flow[tail];
        tail_block = tail;
      }
      tail = t->parent[tail];
    } else {
      if (!t->points_up[head] && t->flow[head] <= head_room) {
        head_room = t->flow[head];
        head_block = head;
      }
      head = t->parent[head];
    }
  }
  return tail_room < head_room ? (cycle){tail, tail_block, length, tail_room, true}
                               : (cycle){tail, head_block, length, head_room, false};
}

// Sends `flow` up from `node` to the apex, and adds `growth` to the subtrees above `below`.
static void update_path(tree *t, int node, int apex, int64_t flow, int below, int growth) {
  bool above = below < 0;
  for (; node != apex; node = t->parent[node]) {
    t->flow[node] += t->points_up[node] ? flow : -flow;
    t->size[node] += above ? growth : 0;
    above |= node == below;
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
  const int anchor = arc.parent, total = t->size[old_top];
  const int before_all = t->previous[old_top], after_all = t->next[t->last[old_top]];
  replace_last(t, t->parent[old_top], t->last[old_top], before_all);

  // Each node on the way up follows its former child, with what stood before and after that child.
  int end = t->last[top], before = t->previous[top], after = t->next[end];
  int size_below = 0;
  for (int node = top;;) {
    const int parent = t->parent[node], size = t->size[node];
    arc = swap_arc(t, node, arc);
    t->size[node] = total - size_below;
    size_below = size;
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

// Walks in from both ends, so that two loads are always in flight.
static void shift_run(tree *t, int first, int last, int count, uint64_t shift) {
  const int *next = t->next, *previous = t->previous;
  uint64_t *potential = t->potential;
  for (; count >= 2; count -= 2) {
    potential[first] += shift;
    potential[last] += shift;
    first = next[first];
    last = previous[last];
  }
  if (count == 1) {
    potential[first] += shift;
  }
}

int tree_pivot(tree *t, int tail, int head, double cost, int64_t reduced) {
  const cycle c = find_cycle(t, tail, head);
  const int top = c.above_tail ? tail : head, anchor = c.above_tail ? head : tail;
  const int64_t flow_up = c.above_tail ? -c.flow : c.flow;
  const int moved = t->size[c.leaving], others = t->root + 1 - moved;
  update_path(t, top, c.apex, flow_up, c.leaving, -moved);
  update_path(t, anchor, c.apex, -flow_up, -1, moved);
  rehang(t, c.leaving, top, (parent_arc){anchor, c.above_tail, c.flow, cost});

  const uint64_t shift = (uint64_t)(c.above_tail ? reduced : -reduced);
  if (moved <= others) {
    shift_run(t, top, t->last[top], moved, shift);
  } else {
    shift_run(t, t->next[t->last[top]], t->previous[top], others, -shift);
  }
  return 4 * c.length + min_int(moved, others);
}
