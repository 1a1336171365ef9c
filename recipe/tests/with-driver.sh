#!/usr/bin/env bash
# Runs a command. If libmxnet needs a GPU driver and there is none, it gets a temporary one
# whose every function answers "no device".
set -euo pipefail

library=$PREFIX/lib/libmxnet.so
if [[ $(ldd "$library") == *"libcuda.so.1 => not found"* ]]; then
  stub=$(mktemp -d)
  trap 'rm -r "$stub"' EXIT
  "$NM" -D --undefined-only "$library" |
    awk '$2 ~ /^cu[A-Z]/ { print "int " $2 "(void) { return 100; }" }' |
    "$CC" -shared -fPIC -x c -o "$stub/libcuda.so.1" -
  export LD_LIBRARY_PATH=$stub
fi
"$@"
