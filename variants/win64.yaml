# Makes packages for Windows: on Windows itself or, with the prebuilt variant, on Linux.
target_platform:
  - win-64
