#!/usr/bin/env bash
# Lints all R and C code, and compiles the C with every warning as an error.
set -euo pipefail
cd "$(dirname "$0")/.."
mapfile -t sources < <(find src -name '*.c')
mapfile -t headers < <(find src -name '*.h')
read -ra r_flags <<<"$(R CMD config --cppflags | sed 's/-I/-isystem /g')"

echo "Compiler warnings"
for standard in gnu99 gnu2x; do
  gcc -std=$standard -fsyntax-only -Wall -Wextra -pedantic -Wstrict-prototypes \
    -Wmissing-prototypes -Wshadow -Werror "${r_flags[@]}" "${sources[@]}"
done
echo "clang-format"
clang-format --dry-run --Werror "${sources[@]}" "${headers[@]}"
echo "clang-tidy"
printf '%s\n' "${sources[@]}" |
  xargs -P "$(getconf _NPROCESSORS_ONLN)" -I {} clang-tidy --quiet {} -- "${r_flags[@]}" 2>&1 |
  { grep -v 'warnings\? generated' || true; }
echo "Layers"
Rscript tools/layers.R
echo "lintr"
Rscript -e 'library(testthat); lints <- c(lintr::lint_package(), lintr::lint_dir("tools"))' \
  -e 'for (lint in lints) print(lint); quit(status = length(lints) > 0)'
