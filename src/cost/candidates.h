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

// Each list is filled with what an entry must beat: `bound`, times its scale unless those are null.
candidate_lists candidate_lists_new(host *h, size_t count, int length, double bound,
                                    const double *scales);

// Equal rows would all list the same few columns. So negative reduced costs may be discounted by a
// factor that is arbitrary for each pair, which spreads the choice among those of like size.
static const double LEAST_DISCOUNT = 0.5;
// Columns read the factors from this many places in one table.
enum { DISCOUNT_STARTS = 4096 };
// That table, for columns of `n` entries.
double *discounts_new(host *h, int n);

// Those of column j, from row `first` on.
static inline const double *discounts_from(const double *table, int j, int first) {
  return table == NULL ? NULL : table + scramble(j, DISCOUNT_STARTS) + first;
}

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
