#include "ffi/ffi.h"

#include <R_ext/Rdynload.h>
#include <R_ext/Visibility.h>

#define DEFINE_ENTRY(name)                                                                         \
  static SEXP call_##name(SEXP args, SEXP show_progress) {                                         \
    return ffi_run(ffi_##name, args, show_progress);                                               \
  }
ROUTINES(DEFINE_ENTRY)

// The cast passes through the one function type that compilers accept as generic.
#define REGISTER_ENTRY(name) {"ffi_" #name, (DL_FUNC)(void (*)(void))call_##name, 2},
static const R_CallMethodDef entries[] = {ROUTINES(REGISTER_ENTRY){NULL, NULL, 0}};

// R looks this name up before it unloads the library, and finds only what is registered.
static const R_CMethodDef hooks[] = {{"R_unload_otadapt", (DL_FUNC)threads_stop, 0, NULL},
                                     {NULL, NULL, 0, NULL}};

void R_init_otadapt(DllInfo *dll);

attribute_visible void R_init_otadapt(DllInfo *dll) {
  R_registerRoutines(dll, hooks, entries, NULL, NULL);
  R_useDynamicSymbols(dll, FALSE);
  R_forceSymbols(dll, TRUE);
  threads_init();
  simd = simd_level(simd_level_count() - 1);
}
