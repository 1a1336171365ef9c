# The libraries that a source build looks for. config/libraries.py describes each key.
OpenBLAS:
  when: {blas: openblas}
  fix: Install conda-forge's openblas in the prefix.
  headers: [openblas_config.h, cblas.h]
  libraries: [libopenblas.so]
  import_libraries: [openblas.lib]
MKL:
  when: {blas: mkl}
  fix: Install conda-forge's mkl-devel in the prefix, or set MKLROOT.
  headers: [mkl_version.h, mkl_blas.h, mkl_cblas.h, mkl_vsl.h, mkl_lapacke.h]
  # NumPy loads MKL this way too, and two ways in one process clash.
  libraries: [libmkl_rt.so]
  import_libraries: [mkl_rt.lib]
  setting: mkl_root
OpenCV:
  when: {use_opencv: "true"}
  fix: Install conda-forge's libopencv 4 in the prefix, or set use_opencv=false.
  headers: [opencv2/core/version.hpp, opencv2/opencv.hpp]
  libraries: [libopencv_imgcodecs.so, libopencv_imgproc.so, libopencv_core.so]
  optional_libraries: [libopencv_highgui.so]
  import_libraries: [opencv_highgui4*, opencv_imgcodecs4*, opencv_imgproc4*, opencv_core4*]
  major_version: [CV_VERSION_MAJOR, 4]
cuDNN:
  when: {use_cudnn: "true"}
  fix: Install conda-forge's cudnn 8 in the prefix, set CUDNN_PATH, or set use_cudnn=false.
  headers: [cudnn_version.h, cudnn.h]
  libraries: [libcudnn.so.8]
  import_libraries: [cudnn.lib]
  setting: cudnn_path
  maybe_in_toolkit: true
  # cuDNN 9 dropped the functions that MXNet's RNN operator calls.
  major_version: [CUDNN_MAJOR, 8]
NCCL:
  when: {use_nccl: "true"}
  fix: Install conda-forge's nccl in the prefix, or set use_nccl=false.
  headers: [nccl.h]
  libraries: [libnccl.so.2]
  maybe_in_toolkit: true
the GPU driver's stub:
  when: {use_cuda_rtc: "true"}
  fix: Point CUDA_HOME at a whole toolkit, or set use_cuda_rtc=false.
  libraries: [stubs/libcuda.so]
  import_libraries: [cuda.lib]
  setting: cuda_home
  part_of_toolkit: true
  is_stub: true
