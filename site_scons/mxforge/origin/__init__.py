"""Where libmxnet comes from: a source tree or a wheel from its makers."""
