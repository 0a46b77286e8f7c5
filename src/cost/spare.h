// A cost with one more row and one more column, last, which stand for mass that stays where it is.
#ifndef OTADAPT_SPARE_H
#define OTADAPT_SPARE_H

#include "cost.h"

// A pair with one of the spares costs nothing, and the pair of both is forbidden.
const cost *cost_with_spares(host *h, const cost *base);

#endif
