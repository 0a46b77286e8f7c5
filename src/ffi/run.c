#include "ffi.h"

#include <R_ext/Utils.h>

static const double QUIET_SECONDS = 1, REFRESH_SECONDS = 0.2;

typedef struct {
  host base;
  SEXP (*routine)(host *, SEXP);
  SEXP args, show_progress;
  double next_refresh;
} r_host;

static void poll(host *h) {
  r_host *self = (r_host *)h;
  R_CheckUserInterrupt();
  const double now = host_seconds();
  if (now >= self->next_refresh && self->show_progress != R_NilValue) {
    self->next_refresh = now + REFRESH_SECONDS;
    SEXP fraction = PROTECT(Rf_ScalarReal(h->progress));
    Rf_eval(PROTECT(Rf_lang2(self->show_progress, fraction)), R_BaseEnv);
    UNPROTECT(2);
  }
}

static void fail(host *h, const char *message) {
  (void)h;
  Rf_errorcall(R_NilValue, "%s", message);
}

static SEXP run_routine(void *data) {
  r_host *self = data;
  return self->routine(&self->base, self->args);
}

static void release(void *data) {
  scratch_release(data, NULL);
}

SEXP ffi_run(SEXP (*routine)(host *, SEXP), SEXP args, SEXP show_progress) {
  r_host self = {
      {.poll = poll, .fail = fail}, routine, args, show_progress, host_seconds() + QUIET_SECONDS};
  return R_ExecWithCleanup(run_routine, &self, release, &self.base);
}
