// Short lists of the cheapest entries met so far in a row or a column.
#ifndef OTADAPT_CANDIDATES_H
#define OTADAPT_CANDIDATES_H

#include "../core/host.h"

typedef struct {
  double reduced, cost;
  int index; // Negative in an empty place
} candidate;

// List k is candidates[k * length], and so on, cheapest first.
typedef struct {
  candidate *candidates;
  int length;
} candidate_lists;

// Every place holds `bound`, the reduced cost that an entry must beat.
candidate_lists candidate_lists_new(host *h, size_t count, int length, double bound);

static inline bool candidate_precedes(candidate a, candidate b) {
  return a.reduced < b.reduced || (a.reduced == b.reduced && a.index < b.index);
}

// Puts `entry` in its place and drops the last. Returns the reduced cost to beat from now on.
static inline double candidate_insert(candidate *list, int length, candidate entry) {
  int place = length - 1;
  for (; place > 0 && candidate_precedes(entry, list[place - 1]); place--) {
    list[place] = list[place - 1];
  }
  list[place] = entry;
  return list[length - 1].reduced;
}

// The same, if `entry` beats the last.
static inline double candidate_offer(candidate *list, int length, candidate entry) {
  return candidate_precedes(entry, list[length - 1]) ? candidate_insert(list, length, entry)
                                                     : list[length - 1].reduced;
}

#endif
