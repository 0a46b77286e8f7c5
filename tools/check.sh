#!/usr/bin/env bash
# R CMD check --as-cran on the built tarball. Any note fails it.
set -euo pipefail
cd "$(dirname "$0")/../out"
rm -f otadapt_*.tar.gz
export MAKEFLAGS="-j$(getconf _NPROCESSORS_ONLN)"
R CMD build ..
# Without a time zone, loading recipes asks systemd for one, and its complaint would be a note.
export TZ="${TZ:-UTC}"
# These two ask remote servers, and say nothing about the package.
export _R_CHECK_CRAN_INCOMING_REMOTE_=false _R_CHECK_SYSTEM_CLOCK_=false
env -u OTADAPT_DATA R CMD check --as-cran --no-manual otadapt_*.tar.gz
grep -qx 'Status: OK' otadapt.Rcheck/00check.log
