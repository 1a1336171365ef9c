# The conda platforms that packages are made for. config/platforms.py describes each key.
# After a change, run tools/rerender.
linux-64:
  system: Linux
  processors: [x86_64]
  selector: linux64
  binary_format: elf
  toolchains: {linux-64: gnu}
  gnu_target: x86_64-.*linux.*
  library: lib/libmxnet.so
  manylinux: manylinux_2_17
  include_dirs: [include/x86_64-linux-gnu, targets/x86_64-linux/include]
  library_dirs: [lib64, lib/intel64, lib/x86_64-linux-gnu, targets/x86_64-linux/lib]
  flags:
    # conda's -march implies SSE3, so leaving the flag out would not be enough.
    use_sse: {"true": -msse3, "false": -mno-sse3}
    use_f16c: {"true": -mf16c}

linux-aarch64:
  system: Linux
  processors: [aarch64]
  selector: aarch64
  binary_format: elf
  toolchains: {linux-aarch64: gnu, linux-64: gnu}
  gnu_target: aarch64-.*linux.*
  cross_compiler: aarch64-conda-linux-gnu-g++
  library: lib/libmxnet.so
  manylinux: manylinux_2_17
  include_dirs: [include/aarch64-linux-gnu]
  library_dirs: [lib64, lib/aarch64-linux-gnu]

win-64:
  system: Windows
  processors: [AMD64]
  selector: win
  binary_format: pe
  toolchains: {win-64: msvc, linux-64: mingw}
  gnu_target: x86_64-w64-(mingw32|windows-gnu)
  cross_compiler: x86_64-w64-mingw32-g++
  root: Library/
  library: bin/libmxnet.dll
  # MXNet's own name, the one that its examples ask MSVC for, and MinGW's for -lmxnet.
  import_libraries: [lib/libmxnet.lib, lib/mxnet.lib, lib/libmxnet.dll.a]
  program_suffix: .exe
  library_dirs: [lib/x64]
