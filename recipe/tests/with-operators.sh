#!/usr/bin/env bash
# Runs a command that computes with libmxnet, unless the library says that it cannot. Only the
# test tree of tests/standin says so.
set -euo pipefail

if grep -qa MXForgeHasNoOperators "$PREFIX/lib/libmxnet.so"; then
  echo "mxforge: warning: this libmxnet has no operators, so this test is left out: $*"
else
  bash tests/with-driver.sh "$@"
fi
