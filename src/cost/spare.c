#include "spare.h"

#include <math.h>
#include <string.h>

// The whole is a row and a column larger than `inner`. A subset may have spares anywhere, so its
// `inner` is of its own size, with other entries in their places.
typedef struct {
  cost base;
  const cost *inner;
  const bool *row_is_spare, *column_is_spare;
  const int *spare_rows;
  int spare_row_count;
} spare_cost;

static const double *spare_tile(const cost *self, int first, int count, double *buffer) {
  const spare_cost *spares = (const spare_cost *)self;
  const cost *inner = spares->inner;
  const int inner_count = min_int(count, inner->m - first);
  const double *values = inner_count > 0 ? inner->tile(inner, first, inner_count, buffer) : buffer;
  // Columns spread out within the buffer, so the last must move first.
  for (int k = count - 1; k >= 0; k--) {
    double *column = buffer + (size_t)k * self->n;
    const double *from = values + (size_t)k * inner->n;
    const bool is_spare = spares->column_is_spare[first + k];
    if (is_spare) {
      memset(column, 0, (size_t)self->n * sizeof(double));
    } else if (column != from) {
      memmove(column, from, (size_t)inner->n * sizeof(double));
    }
    for (int place = 0; place < spares->spare_row_count; place++) {
      column[spares->spare_rows[place]] = is_spare ? INFINITY : 0;
    }
  }
  return buffer;
}

static const cost *spare_subset(host *h, const cost *self, const int *rows, int n,
                                const int *columns, int m);

static const cost *spare_cost_new(host *h, const cost *inner, const bool *row_is_spare, int n,
                                  const bool *column_is_spare, int m) {
  int *rows = NEW(h, int, n), count = 0;
  for (int i = 0; i < n; i++) {
    rows[count] = i;
    count += row_is_spare[i];
  }
  const cost base = {.n = n,
                     .m = m,
                     .tile_width = inner->stored ? BLOCK : inner->tile_width,
                     .work = inner->work + 1,
                     .tile = spare_tile,
                     .subset = spare_subset};
  const spare_cost spares = {base, inner, row_is_spare, column_is_spare, rows, count};
  return &COPY(h, spare_cost, &spares, 1)->base;
}

typedef struct {
  int *inner_index;
  bool *is_spare;
} choice;

static choice choose(host *h, const bool *is_spare, int inner_count, const int *index, int count) {
  const choice chosen = {NEW(h, int, count), NEW(h, bool, count)};
  for (int k = 0; k < count; k++) {
    chosen.inner_index[k] = min_int(index[k], inner_count - 1);
    chosen.is_spare[k] = is_spare[index[k]];
  }
  return chosen;
}

static const cost *spare_subset(host *h, const cost *self, const int *rows, int n,
                                const int *columns, int m) {
  const spare_cost *spares = (const spare_cost *)self;
  const cost *inner = spares->inner;
  const choice row = choose(h, spares->row_is_spare, inner->n, rows, n);
  const choice column = choose(h, spares->column_is_spare, inner->m, columns, m);
  return spare_cost_new(h, inner->subset(h, inner, row.inner_index, n, column.inner_index, m),
                        row.is_spare, n, column.is_spare, m);
}

static const bool *only_last(host *h, int count) {
  bool *flags = ZEROS(h, bool, count);
  flags[count - 1] = true;
  return flags;
}

const cost *cost_with_spares(host *h, const cost *base) {
  const int n = base->n + 1, m = base->m + 1;
  return spare_cost_new(h, base, only_last(h, n), n, only_last(h, m), m);
}
