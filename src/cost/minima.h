// The least reduced cost of each row or column.
#ifndef OTADAPT_MINIMA_H
#define OTADAPT_MINIMA_H

#include "cost.h"

// f[i] = min over j of C[i, j] - g[j], where a null `g` is zero. Also gives the range of the cost.
cost_range cost_row_minima(host *h, const cost *c, const double *g, double *f);
// g[j] = min over i of C[i, j] - f[i].
void cost_column_minima(host *h, const cost *c, const double *f, double *g);
// The range of any numbers, as if they were a cost.
cost_range range_of_values(host *h, const double *values, size_t count);

#endif
