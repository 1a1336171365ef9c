"""libmxnet from one of Apache's wheels, moved onto the libraries of a conda prefix.

There is one module for each binary format, each with `find_blas`, `describe` and `relink`.
"""
