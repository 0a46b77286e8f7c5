// Sinkhorn's solver at one entropy.
#ifndef OTADAPT_SINKHORN_STAGE_H
#define OTADAPT_SINKHORN_STAGE_H

#include "anderson.h"
#include "sinkhorn.h"

typedef struct {
  gibbs *k;
  sinkhorn_limits limits;
  solve_report *report;
  double entropy; // The one asked for; `k` holds that of the current stage
  double *change;
  anderson past;                   // Of the steps that a thinned copy suggests
  double first_error, least_error; // The second is of the current stage, relative to the mass
} sinkhorn_state;

typedef enum { STAGE_SOLVED, STAGE_TOO_FAR, STAGE_STOPPED } stage_outcome;

// Gives up as too far after `patience` steps to the edge of what the copy can predict.
stage_outcome solve_stage(host *h, sinkhorn_state *s, double tolerance, int patience);

#endif
