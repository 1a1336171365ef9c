# Libraries' file names, as shell patterns in lower case.
kinds:
  system: >-
    ld-linux*.so.* libanl.so.* libc.so.* libdl.so.* libm.so.* libmvec.so.* libnsl.so.1
    libpthread.so.* libresolv.so.* librt.so.* libutil.so.* advapi32.dll api-ms-win-* bcrypt.dll
    bcryptprimitives.dll cfgmgr32.dll comctl32.dll comdlg32.dll crypt32.dll d2d1.dll d3d9.dll
    d3d11.dll d3d12.dll dbghelp.dll dnsapi.dll dwmapi.dll dwrite.dll dxgi.dll ext-ms-win-* gdi32.dll
    gdiplus.dll glu32.dll imagehlp.dll imm32.dll iphlpapi.dll kernel32.dll kernelbase.dll mf.dll
    mfplat.dll mfreadwrite.dll mpr.dll msimg32.dll msvcrt.dll mswsock.dll ncrypt.dll netapi32.dll
    normaliz.dll ntdll.dll ole32.dll oleaut32.dll opengl32.dll powrprof.dll psapi.dll rpcrt4.dll
    secur32.dll setupapi.dll shcore.dll shell32.dll shlwapi.dll ucrtbase.dll user32.dll userenv.dll
    usp10.dll uxtheme.dll version.dll winhttp.dll wininet.dll winmm.dll winspool.drv wintrust.dll
    wldap32.dll ws2_32.dll wsock32.dll wtsapi32.dll
  drivers: libcuda.so.* libnvidia-*.so* nvcuda.dll nvml.dll
  openmp: lib[gi]omp*.so* libomp*.so* lib[gi]omp*.dll libomp*.dll vcomp*.dll
  in_apache_wheels: >-
    libgfortran.so.3 libmkldnn.so.0 libmklml_intel.so libgcc_s_seh-1.dll libgfortran-3.dll
    libopenblas.dll libquadmath-0.dll
  from_arm: libarmpl*.so libamath.so libastring.so
blas:
  MKL: libmkl_rt.so* libmklml_*.so mkl_rt*.dll mklml.dll
  OpenBLAS: libopenblas*.so* libopenblas*.dll openblas.dll
  BLIS: libblis*.so* libblis*.dll
  CBLAS: libcblas.so* libcblas.dll
# conda-forge's package for each.
packages:
  cudatoolkit: >-
    libcublas*.so.* libcudart.so.* libcufft.so.* libcurand.so.* libcusolver.so.* libcusparse.so.*
    libnvrtc*.so.* libnvtoolsext.so.* cublas*.dll cudart64_*.dll cufft64_*.dll curand64_*.dll
    cusolver64_*.dll cusparse64_*.dll nvrtc*.dll nvtoolsext64_*.dll
  cudnn: libcudnn*.so.* cudnn*.dll
  libblas: libblas.so.* libblas.dll
  libcblas: libcblas.so.* libcblas.dll
  libgcc: libgcc_s.so.* libquadmath.so.* libatomic.so.*
  libgfortran5: libgfortran.so.5*
  libgomp: libgomp.so.*
  liblapack: liblapack.so.* liblapack.dll
  libopenblas: libopenblas*.so* openblas.dll
  libopencv: libopencv_*.so* opencv_*.dll
  libstdcxx: libstdc++.so.* libstdc++-6.dll
  libwinpthread: libwinpthread-1.dll
  libzlib: libz.so.* zlib.dll
  llvm-openmp: libomp.so libiomp5.so libomp.dll libiomp5md.dll
  mkl: libmkl_*.so* mkl_*.dll
  nccl: libnccl.so.*
  vc14_runtime: concrt140.dll msvcp140*.dll vcruntime140*.dll
  vcomp14: vcomp140.dll
