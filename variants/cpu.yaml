# Computes on the processor alone.
device:
  - cpu
