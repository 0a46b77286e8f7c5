#include "threads.h"

#include <string.h>
#include <unistd.h>
#ifdef _OPENMP
#include <omp.h>
#endif

#include "simd.h"

// Each slice's sums must be cleared and added up, at about this many operations each.
enum { MAX_SLICES = 16, WORK_PER_SUM = 16 };
// Less work than this does not repay waking a thread; more than a round would delay an interrupt.
static const double WORK_PER_THREAD = 3e4, WORK_PER_ROUND = 1e8;

static int thread_limit = 1;
static pid_t loading_process;

void threads_init(void) {
  loading_process = getpid();
}

int threads_available(void) {
#ifdef _OPENMP
  return min_int(omp_get_num_procs(), min_int(omp_get_max_threads(), omp_get_thread_limit()));
#else
  return 1;
#endif
}

int threads_get(void) {
  // A forked child would wait for ever for its parent's pool.
  return getpid() == loading_process ? thread_limit : 1;
}

void threads_set(int count) {
  thread_limit = max_int(1, min_int(count, threads_available()));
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

static void run_slice(round_job job, int slice, int thread) {
  const int first = slice_start(job.items, job.slices, slice) + job.skipped;
  const int count = min_int(job.taken, slice_start(job.items, job.slices, slice + 1) - first);
  for (int item = first; item < first + count; item++) {
    job.task(job.context, item, slice, thread);
  }
}

#ifdef _OPENMP
// When other work holds the cores, waiting for a thread takes far longer than a small round. So the
// time that threads save is counted, and once they have lost some they get a rest.
static const double MOST_SAVED = 0.03, MOST_LOST = 0.002, LONGEST_REST = 0.3, REST_PER_LOSS = 15;
static double saved_seconds = 0.01, rest_until;

static bool is_resting(double now) {
  return now < rest_until && now > rest_until - LONGEST_REST;
}

static void count_saving(double seconds, double now) {
  saved_seconds = lesser(saved_seconds + seconds, MOST_SAVED);
  if (saved_seconds < -MOST_LOST) {
    rest_until = now + lesser(-REST_PER_LOSS * saved_seconds, LONGEST_REST);
    saved_seconds = 0;
  }
}
#endif

static void run_round(round_job job, int threads) {
#ifdef _OPENMP
  if (threads > 1 && !is_resting(host_seconds())) {
    const double started = host_seconds();
    double busy = 0;
#pragma omp parallel for num_threads(threads) schedule(static) reduction(+ : busy)
    for (int slice = 0; slice < job.slices; slice++) {
      busy -= host_seconds() - started;
      run_slice(job, slice, omp_get_thread_num());
      busy += host_seconds() - started;
    }
    const double now = host_seconds();
    count_saving(busy - (now - started), now);
    return;
  }
#endif
  (void)threads;
  for (int slice = 0; slice < job.slices; slice++) {
    run_slice(job, slice, 0);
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
  const int slices = max_int(1, min_int(items, threads_for(items * work_per_item)));
  parallel_items(h, items, slices, work_per_item, run_item, &(each_job){task, context});
}
