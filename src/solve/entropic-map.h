// The entropic map in few dimensions, from only the fitted rows that are near each new one.
#ifndef OTADAPT_ENTROPIC_MAP_H
#define OTADAPT_ENTROPIC_MAP_H

#include "../cost/cost.h"

// As entropic_means() with `normalise`, for a cost that has near leaves.
void entropic_near_means(host *h, const cost *c, double entropy, const double *f,
                         const double *shift, const double *values, int width, double *means);

#endif
