// Sorts finite numbers in about linear time.
#ifndef OTADAPT_SORT_H
#define OTADAPT_SORT_H

#include "host.h"

// Room for one sort at a time, of up to `capacity` values.
typedef struct {
  double *values;
  int *order, *bucket_ends, *pending;
} sort_space;

sort_space sort_space_new(host *h, int capacity);
// Unless `order` is null, it gets the place that each value came from. Safe inside a thread.
void sort_values(sort_space space, double *values, int *order, int count);
// Sorts up to BLOCK lists of `count` values, which lie one after another.
void sort_lists(sort_space space, double *values, int count, int lists);
// Whether that is quicker than sorting them in turn.
bool sorts_together(int count);

#endif
