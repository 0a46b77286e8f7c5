#include "host.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#ifndef _WIN32
#include <sys/mman.h>
#endif

enum { VECTOR_BYTES = 64, HUGE_PAGE_BYTES = 1 << 21 };
// Some milliseconds of arithmetic, next to which a poll is free.
static const double WORK_PER_POLL = 2e7;

struct scratch_block {
  scratch_block *previous;
};

__thread host_ledger host_totals;

void prefer_huge_pages(void *start, size_t bytes) {
#ifdef MADV_HUGEPAGE
  const size_t skip = (HUGE_PAGE_BYTES - (uintptr_t)start % HUGE_PAGE_BYTES) % HUGE_PAGE_BYTES;
  if (bytes >= skip + HUGE_PAGE_BYTES) {
    madvise((char *)start + skip, bytes - skip, MADV_HUGEPAGE);
  }
#else
  (void)start, (void)bytes;
#endif
}

void *scratch_alloc(host *h, size_t count, size_t size) {
  const double wanted = (double)count * (double)size;
  const size_t alignment = wanted >= HUGE_PAGE_BYTES ? HUGE_PAGE_BYTES : VECTOR_BYTES;
  scratch_block *block = NULL;
  if (--host_totals.fail_in != 0 && wanted < (double)PTRDIFF_MAX / 2) {
    block = malloc(sizeof(scratch_block) + alignment + count * size + VECTOR_BYTES);
  }
  if (block == NULL) {
    char message[100];
    snprintf(message, sizeof message,
             "Can't allocate %.0f MB of working memory. Free some, or use fewer rows.",
             wanted / 1e6);
    h->fail(h, message);
    __builtin_unreachable();
  }
  host_totals.blocks++;
  block->previous = h->scratch;
  h->scratch = block;
  char *start = (char *)(block + 1);
  start += (alignment - (uintptr_t)start % alignment) % alignment;
  memset(start + count * size, 0, VECTOR_BYTES);
  prefer_huge_pages(start, count * size);
  return start;
}

void *scratch_zeros(host *h, size_t count, size_t size) {
  return memset(scratch_alloc(h, count, size), 0, count * size);
}

void *scratch_copy(host *h, const void *from, size_t count, size_t size) {
  return memcpy(scratch_alloc(h, count, size), from, count * size);
}

double *scratch_filled(host *h, size_t count, double value) {
  double *values = NEW(h, double, count);
  for (size_t i = 0; i < count; i++) {
    values[i] = value;
  }
  return values;
}

void scratch_release(host *h, const scratch_block *mark) {
  while (h->scratch != mark) {
    scratch_block *block = h->scratch;
    h->scratch = block->previous;
    host_totals.blocks--;
    free(block);
  }
}

void host_work(host *h, double operations) {
  host_totals.work += operations;
  h->work_since_poll += operations;
  if (h->work_since_poll >= WORK_PER_POLL) {
    h->work_since_poll = 0;
    h->poll(h);
  }
}

void host_work_spared(double operations) {
  host_totals.work -= operations;
}

void host_progress(host *h, double fraction) {
  if (h->depth == 0 && fraction > h->progress) {
    h->progress = lesser(fraction, 1);
  }
}

void host_progress_toward(host *h, double first, double now, double goal) {
  if (first > goal && now > 0 && goal > 0) {
    host_progress(h, log(first / now) / log(first / goal));
  }
}

double sum_of(const double *values, int count) {
  long double sum = 0;
  for (int k = 0; k < count; k++) {
    sum += values[k];
  }
  return (double)sum;
}

double host_seconds(void) {
  struct timeval now;
  gettimeofday(&now, NULL);
  return (double)now.tv_sec + 1e-6 * (double)now.tv_usec;
}
