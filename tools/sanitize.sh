#!/usr/bin/env bash
# Runs the tests on a build with AddressSanitizer and UBSan, in which any report is fatal.
set -euo pipefail
cd "$(dirname "$0")/.."
work=$PWD/out/sanitize
rm -rf "$work" && mkdir -p "$work/library"
flags="-fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all"
printf 'CC = gcc %s\nCFLAGS = -g -O1 -fno-omit-frame-pointer\n' "$flags" >"$work/Makevars"
(cd "$work" && R CMD build --no-build-vignettes ../.. >build.log)
R_MAKEVARS_USER="$work/Makevars" MAKEFLAGS="-j$(getconf _NPROCESSORS_ONLN)" \
  R CMD INSTALL --no-test-load --library="$work/library" "$work"/otadapt_*.tar.gz \
  >"$work/install.log" 2>&1 || { cat "$work/install.log" && exit 1; }

# R itself is not instrumented, so the runtime is loaded first, and R's own leaks are not looked for.
# The C++ runtime is there for suggested packages, whose exceptions the sanitizer intercepts.
LD_PRELOAD="$(gcc -print-file-name=libasan.so) $(gcc -print-file-name=libstdc++.so)" \
  ASAN_OPTIONS=detect_leaks=0 UBSAN_OPTIONS=print_stacktrace=1 R_LIBS="$work/library:${R_LIBS:-}" \
  Rscript tools/test.R
