#include "ffi.h"

#include <string.h>

SEXP field(SEXP list, const char *name) {
  SEXP names = Rf_getAttrib(list, R_NamesSymbol);
  for (R_xlen_t k = 0; k < Rf_xlength(names); k++) {
    if (strcmp(CHAR(STRING_ELT(names, k)), name) == 0) {
      return VECTOR_ELT(list, k);
    }
  }
  return R_NilValue;
}

double number_field(SEXP list, const char *name) {
  return Rf_asReal(field(list, name));
}

int integer_field(SEXP list, const char *name) {
  return Rf_asInteger(field(list, name));
}

// Read-only access spares R from copying a vector that it has wrapped.
const double *numbers_field(SEXP list, const char *name) {
  SEXP value = field(list, name);
  return value == R_NilValue ? NULL : REAL_RO(value);
}

const int *integers_field(SEXP list, const char *name) {
  SEXP value = field(list, name);
  return value == R_NilValue ? NULL : INTEGER_RO(value);
}

matrix_view matrix_field(SEXP list, const char *name) {
  SEXP matrix = field(list, name);
  return (matrix_view){REAL_RO(matrix), Rf_nrows(matrix), Rf_ncols(matrix)};
}

point_view rows_field(SEXP list, const char *name) {
  const matrix_view matrix = matrix_field(list, name);
  return matrix_rows(matrix.values, matrix.rows, matrix.columns);
}

// A pairlist behind an empty first cell.
SEXP new_result(void) {
  return Rf_cons(R_NilValue, R_NilValue);
}

SEXP put(SEXP result, const char *name, SEXP value) {
  SETCDR(result, Rf_cons(value, CDR(result)));
  SET_TAG(CDR(result), Rf_install(name));
  return value;
}

void put_number(SEXP result, const char *name, double value) {
  put(result, name, Rf_ScalarReal(value));
}

SEXP new_numbers(const double *values, size_t count) {
  SEXP vector = Rf_allocVector(REALSXP, (R_xlen_t)count);
  if (count > 0) {
    prefer_huge_pages(REAL(vector), count * sizeof(double));
    memcpy(REAL(vector), values, count * sizeof(double));
  }
  return vector;
}

void put_numbers(SEXP result, const char *name, const double *values, size_t count) {
  put(result, name, new_numbers(values, count));
}

SEXP finish_result(SEXP result) {
  return Rf_PairToVectorList(CDR(result));
}

SEXP new_matrix(int rows, int columns) {
  SEXP matrix = Rf_allocMatrix(REALSXP, rows, columns);
  prefer_huge_pages(REAL(matrix), (size_t)rows * (size_t)columns * sizeof(double));
  return matrix;
}
