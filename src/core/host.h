// What the numerical code needs from the program that runs it: memory, and a chance to stop.
#ifndef OTADAPT_HOST_H
#define OTADAPT_HOST_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct scratch_block scratch_block;

// Either callback may jump out of the computation, so only the main thread calls them, and the
// owner releases the scratch memory however the computation ends.
typedef struct host {
  void (*poll)(struct host *self);
  void (*fail)(struct host *self, const char *message); // Never returns
  // Polls, but returns false in place of a jump, which resume_jump() must then complete.
  bool (*try_poll)(struct host *self);
  void (*resume_jump)(struct host *self);
  double progress;  // Between 0 and 1; written by the outermost solver
  int depth;        // Solvers running inside another one, which leave `progress` alone
  bool single_pass; // The whole job is one parallel loop, whose progress is therefore the job's
  double work_since_poll;
  scratch_block *scratch;
} host;

// Aligned for any vector, and readable for one vector past its end.
void *scratch_alloc(host *h, size_t count, size_t size);
void *scratch_zeros(host *h, size_t count, size_t size);
void *scratch_copy(host *h, const void *from, size_t count, size_t size);
double *scratch_filled(host *h, size_t count, double value);
// Frees all that was allocated since `h->scratch` was `mark`.
void scratch_release(host *h, const scratch_block *mark);

// Lets tests see a leak, make an allocation fail, and measure work without a clock.
typedef struct {
  int64_t blocks;  // Those not yet freed
  int64_t fail_in; // Falls by one with each allocation, which fails if that makes it zero
  double work;     // All that host_work() has counted
} host_ledger;

// Each thread keeps its own.
extern __thread host_ledger host_totals;

// Faulting in small pages costs more than the pass that fills them.
void prefer_huge_pages(void *start, size_t bytes);

#define NEW(h, type, count) ((type *)scratch_alloc(h, (size_t)(count), sizeof(type)))
#define ZEROS(h, type, count) ((type *)scratch_zeros(h, (size_t)(count), sizeof(type)))
#define COPY(h, type, from, count) ((type *)scratch_copy(h, from, (size_t)(count), sizeof(type)))

// Counts arithmetic operations, roughly, and polls when enough have passed.
void host_work(host *h, double operations);
// Takes back what was counted for a loop that then skipped it.
void host_work_spared(double operations);
void host_progress(host *h, double fraction);
// Progress of an error that falls geometrically from `first` to `goal`.
void host_progress_toward(host *h, double first, double now, double goal);
double host_seconds(void);

// Accumulates in extended precision, where the processor has it.
double sum_of(const double *values, int count);

static inline int min_int(int a, int b) {
  return a < b ? a : b;
}

static inline int max_int(int a, int b) {
  return a > b ? a : b;
}

static inline int divide_up(int a, int b) {
  return (a + b - 1) / b;
}

// A fixed, well spread choice in [0, count) for each k.
static inline int scramble(int k, int count) {
  return (int)(((uint64_t)((uint32_t)k * 2654435769U) * (uint64_t)count) >> 32);
}

// Added to a divisor that may be zero, and lost in any other.
static const double TINY = 1e-300;

#define UNROLLED _Pragma("GCC unroll 16")

// Unlike fmin() and fmax(), these compile to one instruction.
static inline double lesser(double a, double b) {
  return a < b ? a : b;
}

static inline double greater(double a, double b) {
  return a > b ? a : b;
}

#endif
