// Weights as whole numbers, which the exact solvers can add and compare without rounding.
#ifndef OTADAPT_MASSES_H
#define OTADAPT_MASSES_H

#include "problem.h"

// For the sources and then the targets, with the same total on each side.
typedef struct {
  int64_t *of_node;
  int64_t total, rounding;
} masses;

// Uniform weights and counts are kept exact, so that balanced groups stay balanced.
masses whole_masses(host *h, const problem *p);

#endif
