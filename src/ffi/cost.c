#include "ffi.h"

#include "../cost/cheapest.h"
#include "../cost/kd-tree.h"
#include "../cost/long-points.h"

static const cost *unpack_point_cost(host *h, SEXP description) {
  const point_view x = rows_field(description, "x"), y = rows_field(description, "y");
  return cost_between(h, points_against(h, x, y.count), points_against(h, y, x.count),
                      (pair_function)integer_field(description, "pair_function"),
                      number_field(description, "factor"));
}

const cost *unpack_cost(host *h, SEXP description) {
  if (Rf_isReal(description)) {
    return cost_dense(h, REAL_RO(description), Rf_nrows(description), Rf_ncols(description));
  }
  if (field(description, "row_class") != R_NilValue) {
    return cost_with_classes(h, unpack_cost(h, field(description, "base")),
                             integers_field(description, "row_class"),
                             integers_field(description, "column_class"));
  }
  const point_view x = rows_field(description, "x"), y = rows_field(description, "y");
  if (!are_few_and_long(x)) {
    return unpack_point_cost(h, description);
  }
  // The whole matrix is far smaller than `y`.
  double *values = NEW(h, double, (size_t)x.count *y.count);
  pair_long_points(h, x, y, (pair_function)integer_field(description, "pair_function"),
                   number_field(description, "factor"), values);
  return cost_dense(h, values, x.count, y.count);
}

SEXP ffi_cost_matrix(host *h, SEXP args) {
  const cost *c = unpack_cost(h, field(args, "cost"));
  SEXP matrix = PROTECT(new_matrix(c->n, c->m));
  h->single_pass = true;
  cost_write(h, c, REAL(matrix));
  UNPROTECT(1);
  return matrix;
}

static SEXP range_list(cost_range range) {
  SEXP result = PROTECT(new_result());
  put_number(result, "min", range.min);
  put_number(result, "max", range.max);
  put(result, "finite", Rf_ScalarLogical(range_is_valid(range) && !range.forbidden));
  result = finish_result(result);
  UNPROTECT(1);
  return result;
}

SEXP ffi_cost_range(host *h, SEXP args) {
  const cost *c = unpack_cost(h, field(args, "cost"));
  h->single_pass = true;
  return range_list(cost_row_minima(h, c, NULL, NEW(h, double, c->n)));
}

SEXP ffi_value_range(host *h, SEXP args) {
  SEXP x = field(args, "x");
  return range_list(range_of_values(h, REAL_RO(x), (size_t)Rf_xlength(x)));
}

SEXP ffi_nearest(host *h, SEXP args) {
  const cost *c = unpack_cost(h, field(args, "cost"));
  const int count = integer_field(args, "k");
  h->single_pass = true;
  const candidate *found =
      cost_cheapest(h, c, (cheapest_query){.bound = R_PosInf, .per_column = count})
          .columns.candidates;
  SEXP result = PROTECT(new_result());
  int *index = INTEGER(put(result, "index", Rf_allocMatrix(INTSXP, c->m, count)));
  double *distance = REAL(put(result, "cost", new_matrix(c->m, count)));
  for (size_t j = 0; j < (size_t)c->m; j++) {
    for (size_t k = 0; k < (size_t)count; k++) {
      const candidate neighbour = found[j * count + k];
      index[j + k * c->m] = neighbour.index < 0 ? NA_INTEGER : neighbour.index + 1;
      distance[j + k * c->m] = neighbour.reduced;
    }
  }
  result = finish_result(result);
  UNPROTECT(1);
  return result;
}

SEXP ffi_spatial_order(host *h, SEXP args) {
  const packed_points points = points_pack(h, rows_field(args, "x"));
  const int *order = kd_order(h, &points);
  SEXP result = Rf_allocVector(INTSXP, points.count);
  for (int k = 0; k < points.count; k++) {
    INTEGER(result)[k] = order[k] + 1;
  }
  return result;
}

// The mean cost from each class of rows to each column, over the `k` cheapest rows of the class.
SEXP ffi_class_distances(host *h, SEXP args) {
  const cost_geometry *all = geometry_of(unpack_point_cost(h, field(args, "cost")));
  SEXP members = field(args, "members");
  const int classes = Rf_length(members), m = all->y.count;
  SEXP distances = PROTECT(new_matrix(classes, m));
  double *out = REAL(distances);
  for (int c = 0; c < classes; c++) {
    const scratch_block *mark = h->scratch;
    SEXP rows = VECTOR_ELT(members, c);
    const int count = min_int(integer_field(args, "k"), Rf_length(rows));
    const cost *part = cost_between(h, points_subset(h, &all->x, INTEGER_RO(rows), Rf_length(rows)),
                                    all->y, all->function, all->factor);
    const candidate *found =
        cost_cheapest(h, part, (cheapest_query){.bound = R_PosInf, .per_column = count})
            .columns.candidates;
    for (size_t j = 0; j < (size_t)m; j++) {
      double sum = 0;
      for (int k = 0; k < count; k++) {
        sum += found[j * count + k].reduced;
      }
      out[c + j * classes] = sum / count;
    }
    scratch_release(h, mark);
  }
  UNPROTECT(1);
  return distances;
}
