#include "threads.h"

#include <string.h>
#include <unistd.h>

#include "pool.h"
#include "simd.h"

// Each slice's sums must be cleared and added up, at about this many operations each.
enum { MAX_SLICES = 16, WORK_PER_SUM = 16 };
// With several slices each, threads that finish early can relieve the others.
enum { SLICES_PER_THREAD = 4 };
// Less work than this does not repay waking a thread; more than a round would delay an interrupt.
static const double WORK_PER_THREAD = 3e4, WORK_PER_ROUND = 1e8;

static int thread_limit = 1;
static pid_t loading_process;

void threads_init(void) {
  loading_process = getpid();
}

// A forked child has none of its parent's threads, and its siblings have the other cores.
static bool is_forked(void) {
  return getpid() != loading_process;
}

void threads_stop(void) {
  if (!is_forked()) {
    pool_stop();
  }
}

static __thread bool is_confined;

void threads_confine(bool confined) {
  is_confined = confined;
}

int threads_get(void) {
  return thread_limit > 1 && !is_confined && !is_forked() ? thread_limit : 1;
}

void threads_set(int count) {
  thread_limit = max_int(1, min_int(count, MOST_THREADS));
}

int threads_for(double work) {
  return work < 2 * WORK_PER_THREAD ? 1 : (int)lesser(threads_get(), work / WORK_PER_THREAD);
}

int slices_for(double work, int sums) {
  const double overhead = (double)WORK_PER_SUM * sums;
  int slices = 1;
  while (slices < MAX_SLICES && work >= 2 * slices * greater(WORK_PER_THREAD, overhead * slices)) {
    slices *= 2;
  }
  return slices;
}

typedef struct {
  item_task task;
  void *context;
  int items, slices;
  int skipped, taken; // Items of each slice
} round_job;

int slice_start(int items, int slices, int slice) {
  return (int)((int64_t)items * slice / slices);
}

void add_slices(const double *vectors, int slices, int n, double *sum) {
  memmove(sum, vectors, (size_t)n * sizeof(double));
  for (int slice = 1; slice < slices; slice++) {
    simd->axpy(n, 1, vectors + (size_t)slice * padded(n), sum);
  }
}

double *own_sums(double *vectors, int n, int items, int slices, int slice, int item) {
  double *sums = vectors + (size_t)slice * padded(n);
  const bool first = item == slice_start(items, slices, slice);
  return first ? memset(sums, 0, (size_t)padded(n) * sizeof(double)) : sums;
}

static void run_slice(const void *context, int slice, int thread) {
  const round_job job = *(const round_job *)context;
  const int first = slice_start(job.items, job.slices, slice) + job.skipped;
  const int count = min_int(job.taken, slice_start(job.items, job.slices, slice + 1) - first);
  for (int item = first; item < first + count; item++) {
    job.task(job.context, item, slice, thread);
  }
}

static void run_round(round_job job, int threads) {
  if (threads > 1) {
    pool_run(threads, job.slices, run_slice, &job);
    return;
  }
  for (int slice = 0; slice < job.slices; slice++) {
    run_slice(&job, slice, 0);
  }
}

void parallel_items(host *h, int items, int slices, double work_per_item, item_task task,
                    void *context) {
  const int threads = min_int(min_int(slices, items), threads_for(items * work_per_item));
  // Threads cannot be interrupted, so they stop for a poll after each round.
  const int longest = divide_up(items, slices);
  const int per_round = (int)lesser(longest, WORK_PER_ROUND / (slices * work_per_item + 1) + 1);
  for (int skipped = 0; skipped < longest;) {
    const int taken = min_int(per_round, longest - skipped);
    run_round((round_job){task, context, items, slices, skipped, taken}, threads);
    skipped += taken;
    if (h->single_pass) {
      host_progress(h, (double)skipped / longest);
    }
    host_work(h, (double)taken * slices * work_per_item);
  }
}

typedef struct {
  plain_task task;
  void *context;
} each_job;

static void run_item(void *context, int item, int slice, int thread) {
  (void)slice;
  const each_job *job = context;
  job->task(job->context, item, thread);
}

void parallel_each(host *h, int items, double work_per_item, plain_task task, void *context) {
  const int threads = threads_for(items * work_per_item);
  const int slices = max_int(1, min_int(items, threads > 1 ? SLICES_PER_THREAD * threads : 1));
  parallel_items(h, items, slices, work_per_item, run_item, &(each_job){task, context});
}
