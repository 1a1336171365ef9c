# Adds NVIDIA GPUs, through CUDA 12, cuDNN 8.9 and NCCL, all from conda-forge. Experimental.
device:
  - cuda12
