"""Compilers and libraries: what is on this machine, and the flags that a configuration needs.

`definitions`, `architectures` and `dependencies` know no compiler. `gnu` and `nvcc` each turn
their results into one compiler's command lines.
"""
