# Makes packages for Linux on 64-bit Arm: on such a machine or, with qemu, on x86-64.
target_platform:
  - linux-aarch64
# The cross compiler that this is tested with, and the oldest glibc that conda-forge's qemu accepts.
c_compiler_version:
  - "14"
cxx_compiler_version:
  - "14"
c_stdlib_version:
  - "2.28"
