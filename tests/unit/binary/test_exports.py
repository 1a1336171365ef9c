import pytest

from mxforge.binary.exports import visibility_of
from mxforge.binary.symbol_table import Visibility


@pytest.mark.parametrize(
    "name",
    [
        "MXGetVersion",
        "NNGetOpHandle",
        "_Z17MXAPISetLastErrorPKc",
        "_ZN5mxnet6Engine3GetEv",
        "_ZNK5mxnet7NDArray4CopyENS_7ContextE",
        "_ZTVN5mxnet7KVStoreE",
        "_ZGVZN5mxnet18LibraryInitializer3GetEvE4inst",
        "_ZN4nnvm2Op3GetERKSs",
        "_ZN4dmlc8RegistryIN4nnvm2OpEE3GetEv",
    ],
)
@pytest.mark.parametrize("is_inline", [False, True])
def test_what_the_headers_declare_is_exported(name, is_inline):
    assert visibility_of(name, is_inline) is Visibility.DEFAULT


@pytest.mark.parametrize(
    "name",
    [
        "png_create_read_struct",
        "_opRegSize",
        "_ZN6google8protobuf11MessageLiteD2Ev",
        "_ZN5mxnet3ext8MXTensorC1Ev",
        "_ZN13mxnet_warpctc6CpuCTCIfE7softmaxEv",
        "_ZNSt6vectorIN5mxnet7NDArrayESaIS1_EED1Ev",
        "_ZN4dmlc2io10FileSystem11GetInstanceERKNS0_3URIE",
    ],
)
def test_the_rest_is_hidden(name):
    assert visibility_of(name, False) is Visibility.HIDDEN


def test_of_dmlc_only_what_a_program_cannot_compile_itself_is_exported():
    assert visibility_of("_ZN4dmlc6Stream6CreateEPKcS2_b", False) is Visibility.PROTECTED
    assert visibility_of("_ZN4dmlc15LogMessageFatalD1Ev", True) is Visibility.HIDDEN
