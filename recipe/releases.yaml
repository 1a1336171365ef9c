# What can be built; any other combination is refused. config/releases.py describes each key.
# After a change, run tools/rerender.
releases:
  - target_platform: linux-64
    origin: source
    devices: [cpu, cuda11, cuda12]
    blas: [openblas, mkl]
    version: 1.9.1
    patches: 1.9.1
    archive: &release_archive
      url: https://archive.apache.org/dist/incubator/mxnet/1.9.1/apache-mxnet-src-1.9.1-incubating.tar.gz
      sha256: 11ea61328174d8c29b96f341977e03deb0bf4b0c37ace658f93e38d9eb8c9322

  - target_platform: linux-64
    origin: prebuilt
    devices: [cpu]
    blas: [openblas, mkl]
    version: 1.9.1
    patches: 1.9.1
    wheel:
      name: mxnet
      version: 1.9.1
      platform_tag: manylinux2014_x86_64
      sha256: 65d5dac162c87a14d138d888b54494d515036d9047ae804ff51f770bd02197a6
    built_with: {blas: openblas}
    linked_blas: libopenblas.so.0
    unneeded: [libgfortran.so.3]
    fixed: &linux_wheel
      cpp_package: mxforge
      use_lapack: "true"
      use_openmp: "true"
      use_opencv: "true"
      use_onednn: "true"
      use_sse: "true"
      use_f16c: "false"
      int64_tensors: "false"
      debug: "false"

  - target_platform: linux-64
    origin: prebuilt
    devices: [cuda11]
    blas: [openblas, mkl]
    version: 1.9.1
    patches: 1.9.1
    # Unlike mxnet-cu117, this wheel belongs to the 1.9.1 release itself.
    wheel:
      name: mxnet-cu112
      version: 1.9.1
      platform_tag: manylinux2014_x86_64
      sha256: 70137a60eef49241b1137231bbd6bdeedbb0eca83e136f864ead36998814bfe5
    built_with: {blas: openblas}
    linked_blas: libopenblas.so.0
    unneeded: [libgfortran.so.3]
    fixed:
      <<: *linux_wheel
      cuda_arch: 5.0 6.0 7.0 8.0 8.6
      use_cudnn: "true"
      use_nccl: "true"
      use_cuda_rtc: "true"

  - target_platform: linux-aarch64
    origin: source
    devices: [cpu]
    blas: [openblas]
    limits: &arm_limits MKL, SSE and F16C exist only on x86, and mxforge has no CUDA build for Arm.
    version: 1.9.1
    patches: 1.9.1
    archive: *release_archive
    fixed:
      use_sse: "false"
      use_f16c: "false"

  - target_platform: linux-aarch64
    origin: prebuilt
    devices: [cpu]
    blas: [openblas]
    limits: *arm_limits
    version: 1.9.1
    patches: 1.9.1
    wheel:
      name: mxnet
      version: 1.9.1
      platform_tag: manylinux2014_aarch64
      sha256: 5e51a0c05d99f8f1b3b5e7c02170be57af2e6edb3ad9af2cb9551ace3e22942c
    # The wheel lacks Arm's Performance Libraries, but calls only standard functions of theirs,
    # which OpenBLAS and glibc have too.
    linked_blas: libarmpl_lp64_mp.so
    unneeded: [libamath.so, libastring.so, libgfortran.so.5]
    unreported: [BLAS_OPEN]
    fixed:
      <<: *linux_wheel
      use_sse: "false"

  - target_platform: win-64
    origin: prebuilt
    devices: [cpu]
    blas: [openblas]
    limits: Apache's newest Windows wheel, 1.7.0, is for the CPU and OpenBLAS alone.
    version: 1.7.0
    patches: 1.7.0
    wheel:
      name: mxnet
      version: 1.7.0.post2
      platform_tag: win_amd64
      sha256: 3a1e46a23b0106a718bfa54a75df49f889c63c8dba0751aed0a9989a775cdb3d
    registry: windows/operators-1.7.0.generated.json
    features: [BLAS_OPEN, LAPACK, OPENCV, OPENMP, SIGNAL_HANDLER]
    fixed:
      <<: *linux_wheel
      use_onednn: "false"
      use_sse: "false"

  - target_platform: win-64
    origin: source
    devices: [cpu, cuda11]
    blas: [openblas, mkl]
    limits: >-
      With MSVC, MXNet 1.9.1 is built without SSE and F16C code, NCCL does not exist for Windows,
      and mxforge builds neither oneDNN nor CUDA 12 there.
    native_only: needs MSVC, which runs only on Windows
    version: 1.9.1
    patches: 1.9.1
    archive: *release_archive
    fixed:
      use_nccl: "false"
      use_onednn: "false"
      use_sse: "false"
      use_f16c: "false"
