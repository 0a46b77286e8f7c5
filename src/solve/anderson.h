// Anderson acceleration of a fixed-point iteration x <- x + step(x).
#ifndef OTADAPT_ANDERSON_H
#define OTADAPT_ANDERSON_H

#include "../core/host.h"

// Older steps add more rounding than information.
enum { ANDERSON_MEMORY = 10 };

typedef struct {
  int n, seen;
  const double *weights; // Of the norm in which steps are compared
  double *last_step, *last_image, *weighted;
  double *step_changes, *image_changes;
  double gram[ANDERSON_MEMORY][ANDERSON_MEMORY];
} anderson;

anderson anderson_new(host *h, int n, const double *weights);
// Replaces `step`, the plain one from `x`, by a better one. Setting `seen` to 0 forgets the past.
void anderson_improve(anderson *a, const double *x, double *step);

#endif
