#include "arcs.h"

arcs_by_target group_by_target(host *h, arc_list list, int m) {
  const arcs_by_target groups = {ZEROS(h, size_t, m + 2), NEW(h, size_t, list.count)};
  for (size_t k = 0; k < list.count; k++) {
    groups.start[list.arcs[k].target + 2]++;
  }
  for (int j = 0; j < m; j++) {
    groups.start[j + 2] += groups.start[j + 1];
  }
  for (size_t k = 0; k < list.count; k++) {
    groups.order[groups.start[list.arcs[k].target + 1]++] = k;
  }
  return groups;
}

typedef struct {
  int n;
  arc *arcs;
  arcs_by_target groups;
  const cost_geometry *geometry;
} lookup_job;

static void look_up(void *context, const cost_tile *tile) {
  const lookup_job *job = context;
  const size_t *start = job->groups.start + tile->first;
  for (size_t k = start[0]; k < start[tile->count]; k++) {
    arc *a = job->arcs + job->groups.order[k];
    a->cost = tile_column(tile, job->n, a->target)[a->source];
  }
}

static void compute_arc(void *context, int k, int thread) {
  (void)thread;
  const lookup_job *job = context;
  arc *a = job->arcs + k;
  a->cost = geometry_entry(job->geometry, a->source, a->target);
}

void cost_of_arcs(host *h, const cost *c, arc_list list) {
  if (geometry_of(c) != NULL) {
    parallel_each(h, (int)list.count, 10 + 16 * c->work, compute_arc,
                  &(lookup_job){.arcs = list.arcs, .geometry = geometry_of(c)});
    return;
  }
  const scratch_block *mark = h->scratch;
  lookup_job job = {c->n, list.arcs, group_by_target(h, list, c->m), NULL};
  cost_scan(h, c, cost_threads(c), 0, look_up, &job);
  scratch_release(h, mark);
}
