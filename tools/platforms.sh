#!/usr/bin/env bash
# Builds the C core without R for other platforms, and checks its solvers' certificates there.
# Usage: platforms.sh [windows] [arm] [arm-clang] [races]
set -euo pipefail
cd "$(dirname "$0")/.."
work=$PWD/out/platforms
mkdir -p "$work"
mapfile -t sources < <(grep -L '<R_ext/' src/{core,cost,solve,solve/penalties}/*.c | grep -v partial)

build() {
  local program=$1
  shift
  "$@" -O2 -Wall -Wextra -Werror -pthread tools/driver.c "${sources[@]}" -lm -o "$work/$program"
}

# Strict ISO C is the mode in which a compiler is least willing to fuse.
run_on_arm() {
  build arm "$@" -std=c11 -D_DEFAULT_SOURCE -static
  aarch64-linux-gnu-objdump --disassemble=tile "$work/arm" | grep fmla >/dev/null ||
    { echo "The tile kernel has no fused multiply-add" >&2 && exit 1; }
  qemu-aarch64 "$work/arm"
}

[ $# -gt 0 ] || set -- windows arm arm-clang races
for platform in "$@"; do
  echo "$platform"
  case "$platform" in
    windows)
      build windows.exe x86_64-w64-mingw32-gcc-posix -static
      # Wine's folder links to the whole file system, which R CMD build would copy from the tree.
      prefix=$(mktemp -d)
      trap 'rm -rf "$prefix" || true' EXIT
      WINEPREFIX="$prefix" WINEDEBUG=-all wine "$work/windows.exe" ;;
    arm) run_on_arm aarch64-linux-gnu-gcc ;;
    arm-clang) run_on_arm clang --target=aarch64-linux-gnu ;;
    races)
      build races gcc -g -fsanitize=thread
      TSAN_OPTIONS=halt_on_error=1 "$work/races" brief ;;
    *) echo "Unknown platform: $platform" >&2 && exit 2 ;;
  esac
done
