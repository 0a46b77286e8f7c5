#!/usr/bin/env bash
# Installs whatever is missing for one purpose, on Debian or Ubuntu.
# Usage: setup.sh demo|test|integration|lint|check|vignettes|benchmark|platforms|coverage
set -euo pipefail
cd "$(dirname "$0")/.."
mkdir -p out/library
export R_LIBS="$PWD/out/library${R_LIBS:+:$R_LIBS}"

system=(r-base-core r-base-dev libopenblas0)
packages=(cli generics rlang palmerpenguins)
testing=(testthat withr jsonlite tibble data.table Matrix jpeg future hdf5r R.matlab
  recipes hardhat bit64 haven Biobase SummarizedExperiment SingleCellExperiment SeuratObject)
tidymodels=(tune workflows parsnip rsample dials yardstick)
current=()
case "$1" in
  demo) ;;
  integration) packages+=("${testing[@]}" glmnet RcppArmadillo) current=("${tidymodels[@]}") ;;
  test) packages+=("${testing[@]}") ;;
  lint) packages+=(lintr roxygen2 testthat) system+=(clang-format clang-tidy) ;;
  check | vignettes)
    packages+=("${testing[@]}" glmnet RcppArmadillo knitr rmarkdown e1071)
    system+=(pandoc qpdf pngquant) current=("${tidymodels[@]}")
    [ "$1" = check ] || packages+=(SingleR sva limma bladderbatch pls) ;;
  benchmark)
    packages+=("${testing[@]}" RcppArmadillo SingleR Seurat sva limma bladderbatch ranger irlba)
    current=(harmony) ;;
  platforms)
    system+=(clang gcc-mingw-w64-x86-64-posix wine wine64 gcc-aarch64-linux-gnu libc6-dev-arm64-cross
      qemu-user) ;;
  coverage) packages+=("${testing[@]}" covr) ;;
  *) echo "Unknown purpose: $1" >&2 && exit 2 ;;
esac

as_root() {
  if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

updated=
update_once() {
  [ -n "$updated" ] || as_root apt-get update -qq
  updated=yes
}

apt_install() {
  [ $# -gt 0 ] || return 0
  update_once
  as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@"
}

is_present() {
  case "$1" in
    r-base-core) command -v Rscript >/dev/null ;;
    libopenblas0) ldconfig -p 2>/dev/null | grep libopenblas >/dev/null || dpkg -s "$1" >/dev/null 2>&1 ;;
    *) dpkg-query -W -f '${Status}' "$1" 2>/dev/null | grep -q 'ok installed' ;;
  esac
}

missing_packages() {
  Rscript -e 'for (p in commandArgs(TRUE)) if (!nzchar(system.file(package = p))) writeLines(p)' \
    "${packages[@]}"
}

if command -v apt-get >/dev/null; then
  wanted=()
  for name in "${system[@]}"; do is_present "$name" || wanted+=("$name"); done
  apt_install "${wanted[@]}"

  # The distribution's builds install in seconds. CRAN supplies the rest.
  wanted=()
  for name in $(missing_packages); do
    update_once
    for build in "r-cran-${name,,}" "r-bioc-${name,,}"; do
      if apt-cache show "$build" 2>/dev/null | grep '^Version' >/dev/null; then wanted+=("$build"); fi
    done
  done
  apt_install "${wanted[@]}"
fi

install_from_cran() {
  mapfile -t wanted < <(missing_packages)
  [ ${#wanted[@]} -gt 0 ] || return 0
  Rscript -e 'if (identical(getOption("repos")[["CRAN"]], "@CRAN@")) chooseCRANmirror(ind = 1)' \
    -e 'install.packages(commandArgs(TRUE), Ncpus = parallel::detectCores())' "${wanted[@]}"
  [ -z "$(missing_packages)" ] || { echo "Could not install:" $(missing_packages) >&2 && exit 1; }
}
install_from_cran

# These bring newer versions of packages that the distribution has, so they get their own library.
if [ ${#current[@]} -gt 0 ]; then
  mkdir -p out/current
  R_LIBS="$PWD/out/current:$R_LIBS" packages=("${current[@]}")
  install_from_cran
fi
