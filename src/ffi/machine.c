#include "ffi.h"

#include "../core/system.h"

// Applies the settings that are given, and describes the state that results.
SEXP ffi_machine(host *h, SEXP args) {
  (void)h;
  if (field(args, "threads") != R_NilValue) {
    threads_set(integer_field(args, "threads"));
  }
  if (field(args, "level") != R_NilValue) {
    simd = simd_level(min_int(integer_field(args, "level"), simd_level_count()) - 1);
  }
  if (field(args, "fail_in") != R_NilValue) {
    host_totals.fail_in = integer_field(args, "fail_in");
  }
  SEXP result = PROTECT(new_result());
  put(result, "threads", Rf_ScalarInteger(threads_get()));
  put(result, "processors", Rf_ScalarInteger(processor_count()));
  put(result, "levels", Rf_ScalarInteger(simd_level_count()));
  put(result, "simd", Rf_mkString(simd->name));
  put_number(result, "memory", memory_limit());
  put_number(result, "blocks", (double)host_totals.blocks);
  put_number(result, "fail_in", (double)host_totals.fail_in);
  put_number(result, "work", host_totals.work);
  result = finish_result(result);
  UNPROTECT(1);
  return result;
}
