// A pool of POSIX threads, which every platform of R has. OpenMP is missing from Apple's compiler,
// and its one pool for the whole process hangs a forked child once any package has used it.
#ifndef OTADAPT_POOL_H
#define OTADAPT_POOL_H

enum { MOST_THREADS = 256 };

typedef void (*pool_task)(const void *context, int slice, int thread);

// Runs each slice once, on the caller, which is thread 0, and up to `threads` - 1 others.
void pool_run(int threads, int slices, pool_task task, const void *context);
// Ends the threads, whose code is about to be unloaded. A later run starts new ones.
void pool_stop(void);

#endif
