// Penalties on the groups of a plan: the entries of one column whose rows share a class.
#ifndef OTADAPT_GROUPS_H
#define OTADAPT_GROUPS_H

#include "../line-search.h"
#include "../penalty.h"

typedef struct {
  int n, m, classes;
  const int *class_of; // From 1; a row of class 0 is in no group
  int *order, *start;  // Class c, from 0, has rows order[start[c]] to order[start[c + 1] - 1]
  double *buffers;     // Two of n + 1 numbers for each thread
  curve_point *column_curves;
  bool in_order; // The rows already are
} row_groups;

row_groups row_groups_new(host *h, int n, int m, const int *class_of, int classes);
// Column j of `plan` in the order of the classes. `slot` is 0 or 1.
const double *grouped_column(const row_groups *g, const double *plan, int j, int thread, int slot);

penalty *group_lasso_penalty(host *h, row_groups groups, double eta);
penalty *lpl1_penalty(host *h, row_groups groups, double eta, double p, double eps);

#endif
