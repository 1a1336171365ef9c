# The settings: what describes the machine, and so is no part of a package's name.
# config/settings.py describes each key. After a change, run tools/rerender.
source:
  help: An MXNet source folder or archive, in place of the download
  variables: [MXNET_SOURCE]
  is_path: true
prefix:
  help: The prefix with BLAS and the other libraries
  variables: [CONDA_PREFIX]
  is_path: true
cuda_home:
  help: The CUDA toolkit
  variables: [CUDA_HOME, CUDA_PATH]
  is_path: true
get_cuda:
  help: Whether to download nvcc 11.8 if no toolkit is named or found; default true
  variables: [MXFORGE_GET_CUDA]
debian_mirror:
  help: >-
    The address of a Debian mirror to get it from; by default the one in apt's sources, else
    Debian's own
  variables: [MXFORGE_DEBIAN_MIRROR]
cudnn_path:
  help: cuDNN, if it is in neither the prefix nor the toolkit
  variables: [CUDNN_PATH]
  is_path: true
mkl_root:
  help: MKL, if it is not in the prefix
  variables: [MKLROOT]
  is_path: true
build_dir:
  help: Where to build; by default a folder per variant in the cache
  is_path: true
stage_dir:
  help: Where `install` puts one folder per package; by default in build_dir
  is_path: true
wheel_dir:
  help: Where `wheel` puts the pip wheel; by default in build_dir
  variables: [MXFORGE_WHEEL_DIR]
  is_path: true
memory:
  help: The most memory to use, such as 12G; by default 90% of what is free
  variables: [MXFORGE_MEMORY]
pch:
  help: Whether to precompile mxnet/base.h; default false
  variables: [MXFORGE_PCH]
nvcc_threads:
  help: How many architectures one nvcc compiles at once; default 1
  variables: [MXFORGE_NVCC_THREADS]
ccache:
  help: >-
    Whether to use ccache; by default true in a conda build with GCC, and wherever ccache_dir,
    ccache_remote or shard is given
  variables: [MXFORGE_CCACHE]
ccache_dir:
  help: ccache's folder; by default in the cache
  variables: [CCACHE_DIR]
  is_path: true
ccache_remote:
  help: A shared cache, such as redis://HOST
  variables: [CCACHE_REMOTE_STORAGE]
distcc_hosts:
  help: distcc's workers, as HOST[:PORT][/SLOTS] ...
  variables: [DISTCC_HOSTS]
shard:
  help: "I/N: the share that the target `objects` compiles"
  variables: [MXFORGE_SHARD]
