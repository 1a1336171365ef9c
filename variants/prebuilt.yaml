# Takes libmxnet from the makers' wheel in place of compiling it.
origin:
  - prebuilt
