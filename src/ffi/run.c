#include "ffi.h"

#include <R_ext/Utils.h>
#include <setjmp.h>

static const double QUIET_SECONDS = 1, REFRESH_SECONDS = 0.2;

typedef struct {
  host base;
  SEXP (*routine)(host *, SEXP);
  SEXP args, show_progress;
  double next_refresh;
  SEXP held_jump;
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

static SEXP run_poll(void *h) {
  poll(h);
  return R_NilValue;
}

static void hold_jump(void *landing, Rboolean jumping) {
  if (jumping) {
    longjmp(*(jmp_buf *)landing, 1);
  }
}

static bool try_poll(host *h) {
  jmp_buf landing;
  if (setjmp(landing) != 0) {
    return false;
  }
  R_UnwindProtect(run_poll, h, hold_jump, &landing, ((r_host *)h)->held_jump);
  return true;
}

static void resume_jump(host *h) {
  R_ContinueUnwind(((r_host *)h)->held_jump);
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
  r_host self = {{.poll = poll, .fail = fail, .try_poll = try_poll, .resume_jump = resume_jump},
                 routine,
                 args,
                 show_progress,
                 host_seconds() + QUIET_SECONDS,
                 PROTECT(R_MakeUnwindCont())};
  SEXP result = R_ExecWithCleanup(run_routine, &self, release, &self.base);
  UNPROTECT(1);
  return result;
}
