# Links to Intel's MKL in place of OpenBLAS.
blas:
  - mkl
