// Shares a mass among points in proportion to weight * exp(appeal), but gives none over its weight.
#ifndef OTADAPT_FILLING_H
#define OTADAPT_FILLING_H

#include <math.h>

#include "../core/host.h"

// What a point gets, when its appeal exceeds the level by `excess`.
static inline double filled(double weight, double excess) {
  return excess >= 0 ? weight : weight * exp(excess);
}

// The level at which the points get `mass` in all: 0, if that is right but for rounding. An appeal
// may be minus infinity.
double filling_level(host *h, const double *appeal, const double *weights, int count, double mass);

#endif
