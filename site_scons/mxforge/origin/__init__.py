"""Where libmxnet comes from: a source tree, or one of Apache's wheels."""
