# What each of MXNet 1.9.1's files is expected to cost, before a machine has measured it.
#
# These are estimates. Nobody timed MXNet to write them, and none comes from the stand-in tree.
# The named files are those that MXNet's issue tracker reports as the largest or as running out
# of memory (apache/mxnet 16004, 18501, 18869, 19623, 19688, 20104 and 20580, mostly on the 2.0
# branch). One figure is a reported measurement: 11 GB for indexing_op.cc with GCC 10.1. The others
# are guesses, ranked by the reported sizes of objects and assembly, with memory erring high.
#
# The first pattern that matches a path without its suffix wins, and * crosses folders.
# Every shard must read the same table, so a change here moves files between shards.
format: 1
# A .cu file costs this many times its row: seconds for each architecture, memory for each thread.
cuda: {seconds: 0.8, memory: 1.25}
# All of oneDNN in seconds, and one of its files in MiB.
onednn: [2400, 1536]
files:
  # pattern: [seconds, MiB]
  src/operator/tensor/indexing_op: [900, 11264]
  src/operator/numpy/linalg/np_norm_forward: [900, 8192]
  src/operator/numpy/np_broadcast_reduce_op_value: [900, 8192]
  src/operator/numpy/np_elemwise_broadcast_logic_op: [600, 6144]
  src/operator/numpy/np_elemwise_broadcast_op: [600, 6144]
  src/operator/numpy/np_einsum_op: [500, 5120]
  src/operator/numpy/np_elemwise_broadcast_op_extended: [450, 4096]
  src/operator/numpy/np_elemwise_unary_op_basic: [450, 4096]
  src/operator/numpy/np_insert_op_slice: [450, 4096]
  src/operator/numpy/np_insert_op_tensor: [450, 4096]
  src/operator/numpy/np_matrix_op: [450, 4096]
  src/operator/numpy/np_moments_op: [450, 4096]
  src/operator/numpy/np_percentile_op: [450, 4096]
  src/operator/numpy/np_where_op: [450, 4096]
  src/operator/tensor/elemwise_unary_op_trig: [400, 4096]
  src/operator/tensor/*: [150, 3072]
  src/operator/numpy/*: [90, 2560]
  src/operator/*: [45, 1792]
  src/api/*: [15, 1024]
  src/*: [25, 1536]
  "*": [5, 768]
