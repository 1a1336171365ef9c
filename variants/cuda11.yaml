# Adds NVIDIA GPUs, through CUDA 11, cuDNN 8 and NCCL.
device:
  - cuda11
