// Matrix products on the package's own threads. A BLAS's pool would contend with them, and would
// not round a row the same alone as in a batch.
#ifndef OTADAPT_PRODUCTS_H
#define OTADAPT_PRODUCTS_H

#include "cost.h"

// out[i + j * x.count] = <x[i], y[j]>. Only a few points of `x` are packed at a time.
void view_products(host *h, point_view x, point_view y, double *out);
// The same, for an `x` that serves many products.
void packed_products(host *h, packed_points x, point_view y, double *out);

// The same as a cost, in single precision. For coordinates that are neither tiny nor huge.
const cost *narrow_products(host *h, point_view x, point_view y);

#endif
