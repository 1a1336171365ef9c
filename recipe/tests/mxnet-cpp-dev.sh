#!/usr/bin/env bash
# One include folder and one library are enough for a C++ program.
set -euo pipefail

"$CXX" -std=c++11 -Wall -Werror tests/compute.cpp -o compute -I"$PREFIX/include" \
  -L"$PREFIX/lib" -lmxnet -Wl,-rpath,"$PREFIX/lib" -Wl,--allow-shlib-undefined
bash tests/with-driver.sh ./compute
