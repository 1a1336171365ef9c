#!/usr/bin/env bash
set -euo pipefail

if [ ! -d "$SRC_DIR/stage" ]; then
  echo "mxforge: error: the shard is in the cache, and a shard makes no packages." \
    "Add --build-only, or unset MXFORGE_SHARD." >&2
  exit 1
fi
cp -R "$SRC_DIR/stage/$PKG_NAME/." "$PREFIX"
