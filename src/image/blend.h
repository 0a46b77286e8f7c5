// Poisson editing (Perez, Gangnet and Blake 2003).
#ifndef OTADAPT_BLEND_H
#define OTADAPT_BLEND_H

#include "../core/host.h"

enum { MOST_COLOURS = 3 };

// Column-major planes, of which the first `colours` are used.
typedef struct {
  const double *values;
  int rows, columns, colours;
} picture;

// The forward differences at a pixel: down for each colour, then right for each. Past the last row
// or column they are zero.
void picture_gradient(const picture *p, int row, int column, double *gradient);

typedef struct {
  picture source, target;
  const int *mask; // Of the source's size
  int offset[2];
  bool clip; // To the range from 0 to 1
  // At most one of these changes the source's gradients. `affine` has a row for each number of a
  // gradient and one for the constant. `mapped` has a row for each source pixel.
  const double *affine, *mapped;
} blend_job;

// Changes the masked pixels of `out`, a copy of the target. Some target pixel must be unmasked.
void blend(host *h, const blend_job *job, double *out);

#endif
