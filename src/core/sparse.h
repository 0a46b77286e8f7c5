// Products of a sparse matrix, stored by columns, with a dense one.
#ifndef OTADAPT_SPARSE_H
#define OTADAPT_SPARSE_H

#include "columns.h"

// Column j has the entries from starts[j] up to starts[j + 1], in rows counted from 0.
typedef struct {
  const int *starts, *rows;
  const double *values;
  int columns;
} sparse_columns;

// out = sparse' turned' + addend, which has a number for each column of `out`. The dense factor
// comes transposed so that each entry of `sparse` meets one run of its numbers.
void sparse_crossprod(host *h, sparse_columns sparse, matrix_view turned, const double *addend,
                      double *out);

#endif
