// Directions for a quadratic penalty so stiff that its optimal plan is far from any vertex.
#ifndef OTADAPT_MOMENTUM_H
#define OTADAPT_MOMENTUM_H

#include "directions.h"

// Whether the first plan shows such a penalty, with no entropy and no forbidden pair.
bool is_stiff_quadratic(host *h, descent *d);
// A projected gradient step from a point ahead of the plan.
extern const direction_rule TO_PROJECTED_STEP;

#endif
