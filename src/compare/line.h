// The p-Wasserstein distance on a line, which is that between the two quantile functions.
#ifndef OTADAPT_LINE_H
#define OTADAPT_LINE_H

#include "../core/host.h"

typedef struct {
  double *values; // Sorted
  double *levels; // The weight up to and including each value; null for equal weights
  int count;
} quantiles;

double line_distance(quantiles x, quantiles y, double p);
// (a^p + b^p)^(1 / p), for any p.
double joined_length(double a, double b, double p);

#endif
