// Multinomial logistic regression with a ridge, for the default method's classifier.
#ifndef OTADAPT_LOGISTIC_H
#define OTADAPT_LOGISTIC_H

#include "../core/columns.h"

typedef struct {
  matrix_view design;
  const int *class_of; // From 1
  int classes, steps;
  const double *weights, *ridge; // For each row of the design; for each column
} logistic_problem;

// Writes a column of coefficients for each class.
void logistic_fit(host *h, logistic_problem p, double *coefficients);

#endif
