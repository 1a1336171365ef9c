#!/usr/bin/env bash
set -euo pipefail

cp -R "$SRC_DIR/stage/$PKG_NAME/." "$PREFIX"
