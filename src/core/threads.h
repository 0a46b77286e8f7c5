// The one place where threads start.
#ifndef OTADAPT_THREADS_H
#define OTADAPT_THREADS_H

#include "host.h"

void threads_init(void);
void threads_stop(void);
int threads_get(void);
void threads_set(int count);
// While a thread is confined, the loops that it starts run on it alone.
void threads_confine(bool confined);

// Work is dealt to slices: each takes a run of items, in order. What a slice accumulates is
// therefore the same on any number of threads, and a thread meets the same data in every loop.
typedef void (*item_task)(void *context, int item, int slice, int thread);
void parallel_items(host *h, int items, int slices, double work_per_item, item_task task,
                    void *context);
int slice_start(int items, int slices, int slice);
// Adds up a vector of `n` for each slice; they lie padded(n) apart.
void add_slices(const double *vectors, int slices, int n, double *sum);
// The vector of a slice, which it clears at its first item, and so keeps in the cache of its core.
double *own_sums(double *vectors, int n, int items, int slices, int slice, int item);

// As parallel_items(), for items that share nothing.
typedef void (*plain_task)(void *context, int item, int thread);
void parallel_each(host *h, int items, double work_per_item, plain_task task, void *context);

// The threads worth starting for this many operations.
int threads_for(double work);
// A slice count that depends on the problem alone, when each slice keeps `sums` sums of its own.
int slices_for(double work, int sums);

#endif
