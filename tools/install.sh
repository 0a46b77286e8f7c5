#!/usr/bin/env bash
# Builds the package into out/library, and shows the compiler's output only on failure.
set -euo pipefail
cd "$(dirname "$0")/.."
echo "Building otadapt"
MAKEFLAGS="-j$(getconf _NPROCESSORS_ONLN)" R CMD INSTALL --library=out/library . \
  >out/install.log 2>&1 || { cat out/install.log && exit 1; }
