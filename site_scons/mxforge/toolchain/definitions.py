"""The macros that configure MXNet 1.9.1, and the features that a library then reports."""

from mxforge.config import BuildConfig

DMLC_OWN = {
    "DMLC_USE_HDFS": "0",
    "DMLC_USE_S3": "0",
    "DMLC_USE_AZURE": "0",
    "_XOPEN_SOURCE": "700",
    "_POSIX_SOURCE": "1",
    "_POSIX_C_SOURCE": "200809L",
}
"""For dmlc-core's sources alone."""


def common_definitions(config: BuildConfig) -> dict[str, str]:
    """For every source file. DMLC_CORE_USE_CMAKE is absent: it asks for a generated header."""
    return {
        **({} if config.debug else {"NDEBUG": "1"}),
        "DMLC_USE_CXX11": "1",
        "DMLC_MODERN_THREAD_LOCAL": "0",
        "DMLC_LOG_STACK_TRACE_SIZE": "0",
        "DMLC_LOG_FATAL_THROW": "1",
    }


def mxnet_definitions(config: BuildConfig) -> dict[str, str]:
    """For MXNet's own sources, C++ and CUDA alike."""
    mkl = config.blas == "mkl"
    # mshadow turns several of these on unless it is told otherwise.
    always_given = {
        "MSHADOW_IN_CXX11": True,
        "MSHADOW_INT64_TENSOR_SIZE": config.int64_tensors,
        "MSHADOW_USE_CBLAS": not mkl,
        "MSHADOW_USE_MKL": mkl,
        "MSHADOW_USE_CUDA": config.use_cuda,
        "MSHADOW_USE_SSE": config.use_sse,
        "MXNET_USE_OPENCV": config.use_opencv,
        "MXNET_USE_LIBJPEG_TURBO": False,
        "MXNET_USE_NCCL": config.use_nccl,
    }
    # Upstream leaves these undefined when they are off, so its code may test them with #ifdef.
    given_when_on = {
        "MXNET_USE_BLAS_OPEN": not mkl,
        "MXNET_USE_BLAS_MKL": mkl,
        "MXNET_USE_LAPACK": config.use_lapack,
        "MXNET_USE_OPENMP": config.use_openmp,
        "MXNET_USE_OPERATOR_TUNING": config.use_openmp,
        "MXNET_USE_MKLDNN": config.use_onednn,
        "MXNET_USE_SIGNAL_HANDLER": True,
        "MXNET_USE_CUDA": config.use_cuda,
        "MSHADOW_FORCE_STREAM": config.use_cuda,
        "MXNET_USE_NVTX": config.use_cuda,
        "MSHADOW_USE_CUDNN": config.use_cudnn,
        "MXNET_ENABLE_CUDA_RTC": config.use_cuda_rtc,
    }
    return {
        **common_definitions(config),
        **{name: str(int(on)) for name, on in always_given.items()},
        **{name: "1" for name, on in given_when_on.items() if on},
        # Left undefined, it is on for the host compiler and off for nvcc, as it must be.
        **({} if config.use_f16c else {"MSHADOW_USE_F16C": "0"}),
    }


def header_definitions(config: BuildConfig) -> dict[str, str]:
    """For other programs that include MXNet's headers, whatever their own compiler flags."""
    definitions = {**mxnet_definitions(config), "MSHADOW_USE_F16C": "0"}
    definitions.pop("NDEBUG", None)
    return definitions


def expected_features(config: BuildConfig) -> dict[str, bool]:
    """What MXLibInfoFeatures must say. The feature named SSE is false in every build."""
    return {
        "CUDA": config.use_cuda,
        "CUDNN": config.use_cudnn,
        "NCCL": config.use_nccl,
        "CUDA_RTC": config.use_cuda_rtc,
        "CPU_SSE3": config.use_sse,
        "F16C": config.use_f16c,
        "OPENMP": config.use_openmp,
        "BLAS_OPEN": config.blas == "openblas",
        "BLAS_MKL": config.blas == "mkl",
        "LAPACK": config.use_lapack,
        "MKLDNN": config.use_onednn,
        "OPENCV": config.use_opencv,
        "INT64_TENSOR_SIZE": config.int64_tensors,
        "SIGNAL_HANDLER": True,
        "DEBUG": config.debug,
    }
