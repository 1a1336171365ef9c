# Takes libmxnet from Apache's wheel in place of compiling it.
origin:
  - prebuilt
