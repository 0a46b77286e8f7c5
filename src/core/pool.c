// Each thread is dealt a run of slices, so that it meets the same data in every loop, and then
// takes from the far ends of the others' runs. So the caller never waits for a thread that has yet
// to wake, and when other work holds the cores a loop costs little more than it would on one
// thread.
#include "pool.h"

#include <math.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>

#include "host.h"

// Loops come in bursts, and waking a thread takes longer than a short one, so an idle thread first
// stays awake this long. It offers its core to other work meanwhile.
static const double AWAKE_SECONDS = 5e-4;

#define LOAD(variable) __atomic_load_n(&(variable), __ATOMIC_SEQ_CST)
#define STORE(variable, value) __atomic_store_n(&(variable), value, __ATOMIC_SEQ_CST)

// Slices that nobody has taken, and the threads that may. One word, to be changed all at once.
typedef union {
  struct {
    uint16_t first, end, threads;
  } part;
  uint64_t word;
} run;

typedef struct {
  uint64_t run;
  unsigned rings; // Of its bell, so far
  bool asleep;
  pthread_mutex_t lock;
  pthread_cond_t bell;
  pthread_t thread;
} __attribute__((aligned(128))) seat;

static struct {
  seat seats[MOST_THREADS];
  int size; // The seats that are taken, the caller's included
  bool stopping;
  // Read only by a thread that holds a slice, for which the loop waits.
  pool_task task;
  const void *context;
  int unfinished;
} pool;

static void ring(seat *s) {
  __atomic_add_fetch(&s->rings, 1, __ATOMIC_SEQ_CST);
  if (LOAD(s->asleep)) {
    pthread_mutex_lock(&s->lock);
    pthread_cond_signal(&s->bell);
    pthread_mutex_unlock(&s->lock);
  }
}

// Waits for more rings than were `heard`, and returns their count.
static unsigned await_ring(seat *s, unsigned heard) {
  const double started = host_seconds();
  while (LOAD(s->rings) == heard && fabs(host_seconds() - started) < AWAKE_SECONDS) {
    sched_yield();
  }
  if (LOAD(s->rings) == heard) {
    pthread_mutex_lock(&s->lock);
    STORE(s->asleep, true);
    while (LOAD(s->rings) == heard) {
      pthread_cond_wait(&s->bell, &s->lock);
    }
    STORE(s->asleep, false);
    pthread_mutex_unlock(&s->lock);
  }
  return LOAD(s->rings);
}

// A slice from the run of `owner`, or -1.
static int take_slice(int owner, int thread) {
  run seen = {.word = LOAD(pool.seats[owner].run)};
  while (seen.part.first < seen.part.end && thread < seen.part.threads) {
    run left = seen;
    const int slice = owner == thread ? left.part.first++ : --left.part.end;
    if (__atomic_compare_exchange_n(&pool.seats[owner].run, &seen.word, left.word, false,
                                    __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST)) {
      return slice;
    }
  }
  return -1;
}

static void work(int thread) {
  const int threads = (run){.word = LOAD(pool.seats[thread].run)}.part.threads;
  int finished = 0;
  for (int turn = 0; turn < threads; turn++) {
    for (int slice; (slice = take_slice((thread + turn) % threads, thread)) >= 0; finished++) {
      pool.task(pool.context, slice, thread);
    }
  }
  if (finished > 0 && __atomic_sub_fetch(&pool.unfinished, finished, __ATOMIC_SEQ_CST) == 0) {
    ring(pool.seats);
  }
}

static void *serve(void *own_seat) {
  seat *s = own_seat;
  for (unsigned heard = await_ring(s, 0); !LOAD(pool.stopping); heard = await_ring(s, heard)) {
    work((int)(s - pool.seats));
  }
  return NULL;
}

// Signals are for the host's own thread, so a new one starts with all of them blocked.
static bool start_thread(seat *s) {
#ifdef _WIN32
  return pthread_create(&s->thread, NULL, serve, s) == 0;
#else
  sigset_t all, before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  const bool started = pthread_create(&s->thread, NULL, serve, s) == 0;
  pthread_sigmask(SIG_SETMASK, &before, NULL);
  return started;
#endif
}

static void close_seat(seat *s) {
  pthread_cond_destroy(&s->bell);
  pthread_mutex_destroy(&s->lock);
}

// If the system refuses a thread, the loop makes do with those that there are.
static int grow_to(int threads) {
  for (; pool.size < threads; pool.size++) {
    seat *s = pool.seats + pool.size;
    s->rings = 0;
    pthread_mutex_init(&s->lock, NULL);
    pthread_cond_init(&s->bell, NULL);
    if (pool.size > 0 && !start_thread(s)) {
      close_seat(s);
      break;
    }
  }
  return min_int(threads, pool.size);
}

void pool_run(int threads, int slices, pool_task task, const void *context) {
  threads = grow_to(threads);
  pool.task = task;
  pool.context = context;
  STORE(pool.unfinished, slices);
  for (int thread = 0; thread < threads; thread++) {
    run dealt = {.word = 0};
    dealt.part.first = (uint16_t)(slices * thread / threads);
    dealt.part.end = (uint16_t)(slices * (thread + 1) / threads);
    dealt.part.threads = (uint16_t)threads;
    STORE(pool.seats[thread].run, dealt.word);
  }
  for (int thread = 1; thread < threads; thread++) {
    ring(pool.seats + thread);
  }
  work(0);
  for (unsigned heard = LOAD(pool.seats[0].rings); LOAD(pool.unfinished) > 0;) {
    heard = await_ring(pool.seats, heard);
  }
}

void pool_stop(void) {
  STORE(pool.stopping, true);
  for (; pool.size > 0; pool.size--) {
    seat *s = pool.seats + pool.size - 1;
    if (s != pool.seats) {
      ring(s);
      pthread_join(s->thread, NULL);
    }
    close_seat(s);
  }
  STORE(pool.stopping, false);
}
