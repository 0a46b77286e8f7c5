// Each thread gets a host of its own, whose callbacks jump no further than the start of its job.
// The main thread also polls the real host, and holds back any jump until the others have stopped.
#include "jobs.h"

#include <setjmp.h>
#include <stdio.h>
#include <unistd.h>

#include "threads.h"

// The main thread may wait for a shorter job than this without polling.
static const double LONG_JOB = 1e8;
enum { NAP_MICROSECONDS = 200, MESSAGE_BYTES = 200 };

#define LOAD(variable) __atomic_load_n(&(variable), __ATOMIC_SEQ_CST)
#define ADD(variable, amount) __atomic_fetch_add(&(variable), amount, __ATOMIC_SEQ_CST)

typedef struct {
  host *h;
  job_task task;
  void *context;
  int jobs;
  bool long_jobs, side_by_side;
  int taken, done, failures, interrupts;
  char message[MESSAGE_BYTES]; // Of the first failure
} queue;

typedef struct {
  host base;
  queue *queue;
  bool is_main;
  jmp_buf escape;
} worker;

static bool is_stopped(queue *q) {
  return LOAD(q->failures) + LOAD(q->interrupts) > 0;
}

static void poll_real_host(queue *q, double own_progress) {
  host_progress(q->h, (LOAD(q->done) + own_progress) / q->jobs);
  if (!is_stopped(q) && !q->h->try_poll(q->h)) {
    ADD(q->interrupts, 1);
  }
}

static void poll_worker(host *h) {
  worker *self = (worker *)h;
  if (self->is_main) {
    poll_real_host(self->queue, h->progress);
  }
  if (is_stopped(self->queue)) {
    longjmp(self->escape, 1);
  }
}

static void fail_worker(host *h, const char *message) {
  worker *self = (worker *)h;
  if (ADD(self->queue->failures, 1) == 0) {
    snprintf(self->queue->message, MESSAGE_BYTES, "%s", message);
  }
  longjmp(self->escape, 1);
}

static void take_jobs(worker *self) {
  queue *q = self->queue;
  if (setjmp(self->escape) != 0) {
    return;
  }
  for (int job; !is_stopped(q) && (job = ADD(q->taken, 1)) < q->jobs; ADD(q->done, 1)) {
    self->base.progress = 0;
    q->task(&self->base, q->context, job);
    scratch_release(&self->base, NULL);
  }
}

static void serve_queue(void *context, int item, int thread) {
  (void)item;
  queue *q = context;
  worker self = {
      .base = {.poll = poll_worker, .fail = fail_worker}, .queue = q, .is_main = thread == 0};
  threads_confine(q->side_by_side);
  take_jobs(&self);
  scratch_release(&self.base, NULL);
  while (self.is_main && q->long_jobs && !is_stopped(q) && LOAD(q->done) < q->jobs) {
    usleep(NAP_MICROSECONDS);
    poll_real_host(q, 0);
  }
  threads_confine(false);
}

// The loop that starts the threads polls as it ends, which must not come before a held jump.
static void skip_poll(host *h) {
  (void)h;
}

void parallel_jobs(host *h, int jobs, int most_at_once, double work_per_job, job_task task,
                   void *context) {
  const int available = threads_for(jobs * work_per_job);
  const int threads = min_int(available, min_int(jobs, most_at_once));
  // With most threads left idle, each job does better to share its own loops among them all.
  const bool side_by_side = threads > 1 && 2 * threads >= available;
  queue q = {.h = h,
             .task = task,
             .context = context,
             .jobs = jobs,
             .long_jobs = work_per_job > LONG_JOB,
             .side_by_side = side_by_side};
  if (side_by_side) {
    parallel_each(&(host){.poll = skip_poll}, threads, jobs * work_per_job, serve_queue, &q);
  } else {
    serve_queue(&q, 0, 0);
  }
  if (q.interrupts > 0) {
    h->resume_jump(h);
  }
  if (q.failures > 0) {
    h->fail(h, q.message);
  }
  host_work(h, jobs * work_per_job);
}
