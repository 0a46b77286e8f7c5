// Weighted sets of points in one space, and what can be found between them.
#ifndef OTADAPT_CLOUDS_H
#define OTADAPT_CLOUDS_H

#include "../solve/sinkhorn.h"

typedef struct {
  point_view points;
  const double *weights; // They sum to 1
} cloud;

typedef struct {
  const cloud *clouds;
  int count, largest; // The second is the most points of any
} cloud_list;

// Pair k is between the clouds first[k] and second[k].
typedef struct {
  const int *first, *second;
  int count;
} pair_list;

// How the problems between clouds may use memory.
typedef struct {
  int most_at_once;
  bool store_costs;
  double kernel_capacity; // As for gibbs_new()
} solve_room;

// The problem between two clouds, with hard marginals.
problem cloud_problem(host *h, cloud x, cloud y, pair_function function, double entropy,
                      solve_room room);
// A rough count of the operations of one solve, with `rows` points against the largest cloud.
double solve_work(cloud_list list, int rows);

// The optimum for each pair, or NaN where a solve stopped short. With entropy, a cloud may be
// paired with itself.
void pair_optima(host *h, cloud_list list, pair_list pairs, pair_function function, double entropy,
                 sinkhorn_limits limits, solve_room room, double *optima);

// The mean of order `p`, over the `directions`, of each pair's p-Wasserstein distance along them.
void sliced_distances(host *h, cloud_list list, pair_list pairs, point_view directions, double p,
                      double *distances);
// Turns `count` vectors of independent normal draws into directions, in place.
void orthogonal_directions(host *h, double *vectors, int dim, int count);

// Moves the `size` rows of `points` to a local minimum of the sum of their squared 2-Wasserstein
// distances to the clouds, weighted by `shares`. The tolerance is on an iteration's relative gain.
void barycentre_solve(host *h, cloud_list list, const double *shares, sinkhorn_limits limits,
                      solve_room room, double *points, int size, solve_report *report);

#endif
