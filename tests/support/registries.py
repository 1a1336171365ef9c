"""Small operator registries that need no library."""

from mxforge.opgen import Registry
from mxforge.opgen.registry import RawArgument, RawOperator

# The library's text for a type and its default, and the parameter that op.h makes of it.
DECLARATIONS = {
    "float": "mx_float x",
    "float, optional, default=0.899999976": "mx_float x = 0.9f",
    "float, optional, default=9.99999975e-06": "mx_float x = 1e-05f",
    "real_t, optional, default=-inf": "mx_float x = -std::numeric_limits<float>::infinity()",
    "double, optional, default=0.0010000000474974513": "double x = 0.0010000000474974513",
    "boolean, optional, default=True": "bool x = true",
    "int, optional, default='-1'": "int x = -1",
    "int (non-negative), required": "uint32_t x",
    "long, optional, default=-9223372036854775808": "int64_t x = (-9223372036854775807 - 1)",
    "long (non-negative), optional, default=18446744073709551615": (
        "uint64_t x = 18446744073709551615U"
    ),
    "string, optional, default='a, \"b\"\n'": 'const std::string& x = "a, \\042b\\042\\012"',
    "Shape(tuple), optional, default=[]": "Shape x = Shape()",
    "Shape(tuple), optional, default=None": "Shape x = Shape()",
    "Shape(tuple), optional, default=(3,)": "Shape x = Shape(3)",
    "Shape(tuple), optional, default=[0,-1]": "Shape x = Shape(0, -1)",
    "Shape(tuple), optional, default=[1,1,1,1,1,-1]": (
        f"Shape x = Shape(std::vector<index_t>{{{'index_t(1), ' * 5}index_t(-1)}})"
    ),
    "Shape or None, optional, default=None": "dmlc::optional<Shape> x = dmlc::optional<Shape>()",
    "int or None, required": "dmlc::optional<int> x",
    "int or None, optional, default='-1'": "dmlc::optional<int> x = dmlc::optional<int>(-1)",
    "boolean or None, optional, default=0": "dmlc::optional<bool> x = dmlc::optional<bool>(false)",
    "tuple of <float>, optional, default=[0.5,1]": "nnvm::Tuple<mx_float> x = {0.5f, 1.0f}",
    "tuple of <long>, optional, default=[]": "nnvm::Tuple<int64_t> x = {}",
    "{None, 'a-b', '3d'},optional, default='None'": "ExampleX x = ExampleX::kNone",
}


def registry_of(name="Example", description="", **types):
    """Make a registry of one operator, with an input and the given argument types."""
    arguments = {"data": "NDArray-or-Symbol", **types}
    raw = tuple(RawArgument(key, text, description) for key, text in arguments.items())
    return Registry(10901, (RawOperator(name, description, "", raw),))
