# What each of MXNet 1.9.1's files is expected to cost, before a machine has measured it.
#
# These are estimates. Nobody timed MXNet to write them, and none comes from the stand-in tree.
# The named .cc files are those that MXNet's issue tracker reports as the largest or as running out
# of memory (apache/mxnet 16004, 18501, 18869, 19623, 19688, 20104 and 20580, mostly on the 2.0
# branch). One figure is a reported measurement: 11 GB for indexing_op.cc with GCC 10.1. The others
# are guesses, ranked by the reported sizes of objects and assembly, with memory erring high.
#
# The first pattern that matches a path without its suffix wins, and * crosses folders.
# Every shard must read the same table, so a change here moves files between shards.
# All of oneDNN in seconds, and one of its files in MiB.
onednn: [2400, 1536]
cpp:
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
# Ranked by each file's MiB of compressed GPU code in Apache's CUDA 11.2 library, which follows the
# row. The ranks are measured. The scale is a guess: 10 seconds and 1.5 GiB, plus 20 seconds and
# 320 MiB for each MiB. Seconds are for each architecture, and memory is for each thread.
cuda:
  "*/np_norm_forward": [528, 9856]  # 25.9
  "*/np_broadcast_reduce_op_value": [388, 7552]  # 18.9
  "*/np_percentile_op": [350, 6912]  # 17.0
  "*/ordering_op": [290, 6016]  # 14.0
  "*/np_elemwise_broadcast_op": [282, 5888]  # 13.6
  "*/np_einsum_op": [262, 5632]  # 12.6
  "*/np_elemwise_broadcast_op_extended": [256, 5504]  # 12.3
  "*/indexing_op": [242, 5248]  # 11.6
  "*/broadcast_reduce_norm_value": [230, 5120]  # 11.0
  "*/elemwise_binary_broadcast_op_extended": [214, 4864]  # 10.2
  "*/group_norm": [212, 4736]  # 10.1
  "*/elemwise_binary_broadcast_op_basic": [212, 4736]  # 10.1
  "*/layer_norm": [186, 4352]  # 8.8
  "*/bounding_box": [176, 4224]  # 8.3
  "*/matrix_op": [172, 4096]  # 8.1
  "*/moments": [162, 3968]  # 7.6
  "*/log_softmax": [160, 3968]  # 7.5
  "*/softmin": [156, 3840]  # 7.3
  "*/softmax": [154, 3840]  # 7.2
  "*/np_dot": [144, 3712]  # 6.7
  "*/broadcast_reduce_sum_value": [142, 3584]  # 6.6
  "*/np_where_op": [124, 3328]  # 5.7
  "*/np_tensordot_op": [122, 3328]  # 5.6
  "*/np_true_divide": [120, 3328]  # 5.5
  "*/broadcast_reduce_op_value": [112, 3200]  # 5.1
  "*/shuffle_op": [112, 3200]  # 5.1
  "*/pdf_op": [106, 3072]  # 4.8
  "*/np_norm_backward": [100, 2944]  # 4.5
  "*/broadcast_reduce_prod_value": [100, 2944]  # 4.5
  "*/pooling": [98, 2944]  # 4.4
  "*/np_diff": [96, 2944]  # 4.3
  "*/np_location_scale_op": [90, 2816]  # 4.0
  src/operator/numpy/*: [60, 2304]  # under 4, as are all the others
  src/operator/tensor/*: [60, 2304]
  "*": [30, 1792]
