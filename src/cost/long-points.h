// Distances or products between points of very many coordinates. The threads share out the
// coordinates, so each point is read once, and in the order in which it lies in memory.
#ifndef OTADAPT_LONG_POINTS_H
#define OTADAPT_LONG_POINTS_H

#include "points.h"

// Whether that is the quicker way against these points. It must not depend on the others, whose
// results would then be rounded differently alone and in a batch.
bool are_few_and_long(point_view fixed);
// out[i + j * x.count] = factor * function(x[i], y[j]).
void pair_long_points(host *h, point_view x, point_view y, pair_function function, double factor,
                      double *out);

#endif
