#!/usr/bin/env bash
# All that libmxnet loads, but glibc and the GPU driver, is inside the prefix, and its BLAS is $1.
set -euo pipefail

loaded=$(env -u LD_LIBRARY_PATH ldd "$PREFIX/lib/libmxnet.so")
echo "$loaded"

glibc='linux-vdso|ld-linux|lib(c|m|dl|rt|pthread|util|resolv)\.so'
if grep -vF "=> $PREFIX/" <<<"$loaded" | grep -vE "$glibc|libcuda\.so\.1"; then
  echo "The libraries above are missing, or outside the prefix." >&2
  exit 1
fi

grep -q "lib$1" <<<"$loaded"
test -z "$(find "$PREFIX" -name 'libcuda.so*' -o -name 'libgfortran.so.3')"
