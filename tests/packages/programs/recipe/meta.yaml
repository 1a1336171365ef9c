# A downstream package. It names no run dependency, yet its test needs libmxnet.
package:
  name: consumer
  version: "1"

source:
  path: ..

build:
  script:
    - mkdir -p "$PREFIX/bin"
    - $CC $CFLAGS predict.c $LDFLAGS -lmxnet -o "$PREFIX/bin/predict"

requirements:
  build:
    - gcc_linux-64 11.*
    - sysroot_linux-64 2.17.*
  host:
    - mxnet-cpp-dev

test:
  commands:
    - test "$(predict)" = "0 2"
    - test ! -e "$PREFIX/include/mxnet"
