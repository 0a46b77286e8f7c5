#include "ffi.h"

#include <R_ext/Random.h>
#include <math.h>

#include "../compare/clouds.h"

enum { DRAWS_PER_POLL = 1 << 18 };

static cloud_list unpack_clouds(host *h, SEXP args) {
  SEXP given = field(args, "clouds");
  cloud *clouds = NEW(h, cloud, Rf_length(given));
  cloud_list list = {clouds, Rf_length(given), 0};
  for (int k = 0; k < list.count; k++) {
    SEXP one = VECTOR_ELT(given, k);
    clouds[k] = (cloud){rows_field(one, "x"), numbers_field(one, "weights")};
    list.largest = max_int(list.largest, clouds[k].points.count);
  }
  return list;
}

// Clouds are numbered from 0.
static pair_list unpack_pairs(SEXP args) {
  return (pair_list){integers_field(args, "first"), integers_field(args, "second"),
                     Rf_length(field(args, "first"))};
}

static solve_room unpack_room(SEXP args) {
  return (solve_room){integer_field(args, "most_at_once"), integer_field(args, "store_costs"),
                      number_field(args, "capacity")};
}

static sinkhorn_limits unpack_limits(SEXP args) {
  return (sinkhorn_limits){number_field(args, "tolerance"),
                           (int64_t)number_field(args, "max_iter")};
}

SEXP ffi_pair_optima(host *h, SEXP args) {
  const pair_list pairs = unpack_pairs(args);
  SEXP optima = PROTECT(Rf_allocVector(REALSXP, pairs.count));
  pair_optima(h, unpack_clouds(h, args), pairs, (pair_function)integer_field(args, "pair_function"),
              number_field(args, "entropy"), unpack_limits(args), unpack_room(args), REAL(optima));
  UNPROTECT(1);
  return optima;
}

// Marsaglia's polar method on R's uniform generator, which takes half the time of R's inversion.
static void draw_normals(double *values, size_t count) {
  GetRNGstate();
  for (size_t k = 0; k < count;) {
    const double u = 2 * unif_rand() - 1, v = 2 * unif_rand() - 1, square = u * u + v * v;
    if (square < 1 && square > 0) {
      const double factor = sqrt(-2 * log(square) / square);
      values[k++] = u * factor;
      if (k < count) {
        values[k++] = v * factor;
      }
    }
  }
  PutRNGstate();
}

SEXP ffi_directions(host *h, SEXP args) {
  const int dim = integer_field(args, "columns"), count = integer_field(args, "slices");
  SEXP directions = PROTECT(new_matrix(dim, count));
  const size_t entries = (size_t)dim * count;
  for (size_t first = 0; first < entries; first += DRAWS_PER_POLL) {
    draw_normals(REAL(directions) + first,
                 entries - first < DRAWS_PER_POLL ? entries - first : DRAWS_PER_POLL);
    host_work(h, (double)DRAWS_PER_POLL);
  }
  orthogonal_directions(h, REAL(directions), dim, count);
  UNPROTECT(1);
  return directions;
}

SEXP ffi_sliced(host *h, SEXP args) {
  const pair_list pairs = unpack_pairs(args);
  const matrix_view directions = matrix_field(args, "directions");
  SEXP distances = PROTECT(Rf_allocVector(REALSXP, pairs.count));
  sliced_distances(h, unpack_clouds(h, args), pairs,
                   matrix_columns(directions.values, directions.rows, directions.columns),
                   number_field(args, "p"), REAL(distances));
  UNPROTECT(1);
  return distances;
}

SEXP ffi_barycentre(host *h, SEXP args) {
  SEXP result = PROTECT(new_result());
  SEXP points = put(result, "points", Rf_duplicate(field(args, "init")));
  solve_report report = {0};
  barycentre_solve(h, unpack_clouds(h, args), numbers_field(args, "shares"), unpack_limits(args),
                   unpack_room(args), REAL(points), Rf_nrows(points), &report);
  put(result, "converged", Rf_ScalarLogical(report.status == SOLVED));
  put_number(result, "iterations", (double)report.iterations);
  result = finish_result(result);
  UNPROTECT(1);
  return result;
}
