// Reads any kind of cost, on several threads.
#include "cost.h"

typedef struct {
  const cost *cost;
  double *buffers;
  tile_visit visit;
  void *context;
} scan_job;

static size_t tile_size(const cost *c) {
  return (size_t)c->n * (size_t)c->tile_width;
}

static void scan_tile(void *context, int item, int slice, int thread) {
  const scan_job *job = context;
  const cost *c = job->cost;
  const int first = item * c->tile_width, count = min_int(c->tile_width, c->m - first);
  double *buffer = c->stored ? NULL : job->buffers + thread * tile_size(c);
  job->visit(job->context,
             &(cost_tile){c->tile(c, first, count, buffer), first, count, slice, thread});
}

int cost_threads(const cost *c) {
  return min_int(threads_for((double)c->n * c->m * (1 + c->work)), divide_up(c->m, c->tile_width));
}

void cost_scan(host *h, const cost *c, int slices, double work, tile_visit visit, void *context) {
  const scratch_block *mark = h->scratch;
  scan_job job = {c, NULL, visit, context};
  if (!c->stored) {
    job.buffers = NEW(h, double, min_int(slices, threads_get()) * tile_size(c));
  }
  parallel_items(h, divide_up(c->m, c->tile_width), slices, (double)tile_size(c) * (work + c->work),
                 scan_tile, &job);
  scratch_release(h, mark);
}

static void write_item(void *context, int item, int thread) {
  (void)thread;
  const scan_job *job = context;
  const cost *c = job->cost;
  const int first = item * c->tile_width;
  cost_write_tile(c, first, min_int(c->tile_width, c->m - first),
                  job->buffers + item * tile_size(c));
}

void cost_write(host *h, const cost *c, double *matrix) {
  scan_job job = {.cost = c, .buffers = matrix};
  parallel_each(h, divide_up(c->m, c->tile_width), (double)tile_size(c) * (1 + c->work), write_item,
                &job);
}

int *spaced_indices(host *h, int count, int among) {
  int *index = NEW(h, int, count);
  for (int k = 0; k < count; k++) {
    index[k] = (int)((k + 0.5) * among / count);
  }
  return index;
}

double *cost_part(host *h, const cost *c, const int *rows, int n, const int *columns, int m) {
  double *values = NEW(h, double, (size_t)n *m);
  cost_write(h, c->subset(h, c, rows, n, columns, m), values);
  return values;
}

double *cost_sample(host *h, const cost *c, int side) {
  return cost_part(h, c, spaced_indices(h, side, c->n), side, spaced_indices(h, side, c->m), side);
}
