// Whole computations side by side, for work such as the simplex that threads cannot share.
#ifndef OTADAPT_JOBS_H
#define OTADAPT_JOBS_H

#include "host.h"

// A job may use its host as any solver does. The scratch memory that it takes is freed as it ends.
typedef void (*job_task)(host *own, void *context, int job);

// Runs each job once, on at most `most_at_once` threads, and reports the share that is done. A
// failure or an interrupt stops them all, and then reaches `h`.
void parallel_jobs(host *h, int jobs, int most_at_once, double work_per_job, job_task task,
                   void *context);

#endif
