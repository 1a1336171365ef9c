#!/usr/bin/env bash
set -euo pipefail

targets=(install ${MXFORGE_WHEEL_DIR:+wheel})
[ -z "${MXFORGE_SHARD:-}" ] || targets=(objects)

# Paths in MXNET_SOURCE and its kin are relative to where the user started.
cd "${MXFORGE_START:-$SRC_DIR}"
scons -Q -C "$SRC_DIR" variant=conda-build \
  prefix="$PREFIX" build_dir="$SRC_DIR/build" stage_dir="$SRC_DIR/stage" "${targets[@]}"
