"""Random nodes of ONNX's operators, over their attributes, ranks, types and operator sets."""

import random
from dataclasses import dataclass, field

import numpy as np
import onnx

FLOATS = ("float32", "float32", "float32", "float64", "float16")
NUMBERS = (*FLOATS, "int64", "int64", "int32", "int8", "uint8")
EVERY_TYPE = (*NUMBERS, "bool")
FAR = 2**63 - 1
MAKERS = {}


@dataclass
class Setting:
    """An input that must be a constant."""

    value: np.ndarray


@dataclass
class Case:
    inputs: list
    attributes: dict = field(default_factory=dict)
    outputs: int = 1


def ints(values):
    return Setting(np.array(values, "int64"))


class Draw(random.Random):
    """The choices of one case."""

    def __init__(self, name):
        """`name` is the operator and the case's number, and seeds the choices."""
        super().__init__(name)
        self.operator = name.split()[0]
        newest = min(onnx.defs.onnx_opset_version(), 24)
        sets = [n for n in (7, 10, 11, 12, 13, 17, 18, 19, 21, 24) if n <= newest]
        self.opset = self.choice([n for n in sets if self._exists_in(n)] or [None])

    def _exists_in(self, opset):
        try:
            return not onnx.defs.get_schema(self.operator, opset).deprecated
        except onnx.defs.SchemaError:
            return False

    def shape(self, lowest=0, highest=6):
        rank = self.randint(lowest, highest)
        return [self.randint(1, 5 if rank < 5 else 3) for _ in range(rank)]

    def each(self, count, lowest, highest):
        return [self.randint(lowest, highest) for _ in range(count)]

    def axis(self, rank):
        return self.randrange(-rank if self.opset >= 11 else 0, rank)

    def axes(self, rank, lowest=1):
        chosen = self.sample(range(rank), self.randint(min(lowest, rank), rank))
        return [axis - rank * (self.opset >= 11 and self.flag()) for axis in chosen]

    def flag(self):
        return self.randint(0, 1)

    def array(self, shape, dtype="float32", low=-3, high=3):
        generator = np.random.default_rng(self.getrandbits(32))
        values = generator.uniform(low, high, shape)
        if dtype == "bool":
            return np.asarray(values > 0)
        if np.dtype(dtype).kind != "f":
            return np.asarray(np.round(np.abs(values) if dtype == "uint8" else values), dtype)
        return np.asarray(values, dtype)

    def tensor(self, types=EVERY_TYPE, lowest=0, highest=6):
        return self.array(self.shape(lowest, highest), self.choice(types))

    def broadcastable(self, shape):
        kept = shape[self.randint(0, len(shape)) :]
        return [self.choice([size, size, 1]) for size in kept]

    def operands(self, count, types):
        shape, dtype = self.shape(), self.choice(types)
        return [self.array(self.broadcastable(shape), dtype) for _ in range(count)]


def makes(operators):
    def register(function):
        MAKERS.update(dict.fromkeys(operators.split(), function))
        return function

    return register


def with_axes(d, x, axes, since, **attributes):
    if not axes:
        return Case([x], attributes)
    return (
        Case([x, ints(axes)], attributes)
        if d.opset >= since
        else Case([x], attributes | {"axes": axes})
    )


@makes("Acos Acosh Asin Asinh Atan Atanh Ceil Cos Cosh Erf Exp Floor Log Reciprocal Sigmoid Sin")
@makes("Sinh Softplus Softsign Sqrt Tan Tanh HardSwish Mish")
def _(d):
    return Case([d.tensor(FLOATS)])


@makes("Abs Neg Relu Sign Identity Size")
def _(d):
    x = d.tensor(NUMBERS)
    return Case([np.asarray(x * 123456789) if x.dtype == "int64" else x])


@makes("Round IsNaN IsInf")
def _(d):
    x = np.asarray(np.round(d.tensor(FLOATS) * 2) / 2)
    x.flat[0] = d.choice([np.nan, np.inf, -np.inf])
    return Case([x], {"detect_negative": d.flag(), "detect_positive": d.flag()})


@makes("Celu Elu HardSigmoid LeakyRelu Selu Shrink Swish ThresholdedRelu Gelu")
def _(d):
    numbers = {name: d.uniform(0.1, 2) for name in ("alpha", "beta", "gamma", "bias", "lambd")}
    return Case([d.tensor(FLOATS)], numbers | {"approximate": d.choice(["none", "tanh"])})


@makes("Not")
def _(d):
    return Case([d.tensor(["bool"])])


@makes("And Or Xor")
def _(d):
    return Case(d.operands(2, ["bool"]))


@makes("Add Sub Mul Equal Greater GreaterOrEqual Less LessOrEqual")
def _(d):
    a, b = d.operands(2, NUMBERS)
    return Case(
        [np.asarray(a + 2**40), np.asarray(b + 2**40)]
        if a.dtype == "int64" and d.operator != "Mul"
        else [a, b]
    )


@makes("Div Mod")
def _(d):
    a, b = d.operands(2, NUMBERS)
    b[b == 0] = 2
    return Case(
        [np.asarray(a * a.dtype.type(7)), b], {"fmod!": int(a.dtype.kind == "f" or d.flag())}
    )


@makes("Pow")
def _(d):
    a, b = d.operands(2, NUMBERS)
    return Case([a, np.asarray(np.abs(b).round(), d.choice([a.dtype, "float32", "int64"]))])


@makes("Max Min Sum Mean")
def _(d):
    return Case(d.operands(d.randint(1, 3), NUMBERS))


@makes("Where")
def _(d):
    condition, x, y = d.operands(3, EVERY_TYPE)
    return Case([d.array(condition.shape, "bool"), x, y])


@makes("PRelu")
def _(d):
    x = d.tensor(NUMBERS)
    return Case([x, d.array(d.broadcastable(x.shape), x.dtype)])


@makes("Clip")
def _(d):
    x = d.tensor(NUMBERS)
    bounds = [d.choice([None, d.array([], x.dtype), d.array([], x.dtype)]) for _ in range(2)]
    return Case([x, *bounds]) if d.opset >= 11 else Case([x], {"min": -1.0, "max": 0.5})


@makes("Cast CastLike")
def _(d):
    x, to = np.asarray(d.tensor()), np.dtype(d.choice(EVERY_TYPE))
    x = np.asarray(np.abs(x)) if to == "uint8" else x
    if d.operator == "CastLike":
        return Case([x, d.array([2], to)])
    return Case([x], {"to": onnx.helper.np_dtype_to_tensor_dtype(to)})


@makes("Shape")
def _(d):
    return Case([d.tensor()], {"start": d.randint(-3, 2), "end": d.randint(-2, 7)})


@makes("Reshape")
def _(d):
    x = d.tensor()
    kept = d.randint(0, x.ndim)
    shape = [d.choice([0, size]) for size in x.shape[:kept]] + d.sample(
        x.shape[kept:], x.ndim - kept
    )
    if shape and d.flag():
        shape[d.randrange(len(shape))] = -1
    return Case([x, ints(shape + [1] * d.flag())], {"allowzero": d.flag()})


@makes("Flatten")
def _(d):
    x = d.tensor()
    return Case([x], {"axis": d.randint(-x.ndim, x.ndim)})


@makes("Squeeze")
def _(d):
    shape = d.shape(1)
    axes = d.axes(len(shape), 0)
    for axis in axes:
        shape[axis] = 1
    return with_axes(d, d.array(shape, d.choice(EVERY_TYPE)), axes, 13)


@makes("Unsqueeze")
def _(d):
    x, count = d.tensor(highest=4), d.randint(1, 3)
    return with_axes(d, x, d.axes(x.ndim + count, count)[:count], 13)


@makes("Transpose")
def _(d):
    x = d.tensor(lowest=1, highest=7)
    return Case([x], {"perm": d.sample(range(x.ndim), x.ndim)})


@makes("Concat")
def _(d):
    x = d.tensor(lowest=1)
    axis = d.axis(x.ndim)
    others = [np.take(x, d.each(d.randint(1, 3), 0, 0), axis) for _ in range(d.randint(0, 2))]
    return Case([x, *(d.array(other.shape, x.dtype) for other in others)], {"axis": axis})


@makes("Split")
def _(d):
    shape, count = d.shape(1), d.randint(1, 3)
    axis, sizes = d.axis(len(shape)), d.each(count, 1, 3)
    is_given = d.flag()
    shape[axis] = sum(sizes) if is_given or d.opset >= 18 else count * 2
    x = d.array(shape, d.choice(EVERY_TYPE))
    if not is_given:
        return Case([x], {"axis!": axis, "num_outputs!": count}, count)
    return Case([x, ints(sizes)] if d.opset >= 13 else [x], {"axis!": axis, "split!": sizes}, count)


@makes("Expand")
def _(d):
    shape = d.shape()
    x = d.array(d.broadcastable(shape), d.choice(EVERY_TYPE))
    return Case([x, ints(d.broadcastable(shape))])


@makes("Tile")
def _(d):
    x = d.tensor(lowest=1)
    return Case([x, ints(d.each(x.ndim, 1, 2))])


@makes("ConstantOfShape")
def _(d):
    value = onnx.numpy_helper.from_array(d.array([1], d.choice(EVERY_TYPE)))
    return Case([ints(d.shape())], {"value": value})


@makes("Range")
def _(d):
    dtype = d.choice(["int64", "float32", "int32"])
    return Case([Setting(np.array(n, dtype)) for n in d.choice([(0, 5, 1), (7, -2, -3)])])


@makes("DepthToSpace SpaceToDepth")
def _(d):
    size = d.randint(1, 3)
    x = d.array([2, 2 * size * size, size, 2 * size], d.choice(NUMBERS))
    return Case([x], {"blocksize": size, "mode": d.choice(["DCR", "CRD"])})


@makes("Pad")
def _(d):
    x = d.array([size + 2 for size in d.shape(1, 5)], d.choice(NUMBERS))
    axes = d.axes(x.ndim) if d.opset >= 18 and d.flag() else None
    mode = d.choice(["constant", "constant", "edge", "reflect", "wrap"][: 4 + (d.opset >= 19)])
    pads = d.each(2 * len(axes or x.shape), -1 if mode == "constant" else 0, 2)
    if d.opset < 11:
        return Case([x], {"pads": pads, "mode": mode, "value": 1.5})
    value = d.choice([None, d.array([], x.dtype)])
    return Case([x, ints(pads), value, axes and ints(axes)], {"mode": mode})


@makes("Trilu")
def _(d):
    return Case([d.tensor(lowest=2), d.choice([None, d.array([], "int64")])], {"upper": d.flag()})


@makes("Slice")
def _(d):
    x = d.array([size + 2 for size in d.shape(1)], d.choice(EVERY_TYPE))
    axes = d.axes(x.ndim)[:2]
    steps = [d.choice([1, 1, 2, -1, -2]) if d.opset >= 10 else 1 for _ in axes]
    starts = [d.choice([0, 1, -3, -9] if step > 0 else [-1, 2, 9, FAR]) for step in steps]
    ends = [d.choice([FAR, 9, -1, 2] if step > 0 else [-FAR, -9, 0]) for step in steps]
    if d.opset < 10:
        return Case([x], {"starts": starts, "ends": ends, "axes!": axes})
    return Case([x, ints(starts), ints(ends), ints(axes), ints(steps)])


def indices_into(d, size, shape):
    return d.array(shape, "int64", -size if d.opset >= 11 else 0, size - 1)


@makes("Gather")
def _(d):
    x = d.tensor(lowest=1, highest=4)
    axis = d.axis(x.ndim)
    indices = indices_into(d, x.shape[axis], d.shape(0, 2)).astype(d.choice(["int32", "int64"]))
    return Case([x, indices], {"axis!": axis})


@makes("GatherElements")
def _(d):
    x = d.tensor(lowest=1, highest=5)
    axis = d.axis(x.ndim)
    shape = [d.randint(1, size) for size in x.shape]
    return Case([x, indices_into(d, x.shape[axis], shape)], {"axis!": axis})


@makes("GatherND ScatterND")
def _(d):
    x = d.tensor(lowest=1, highest=4)
    outer = x.shape[: d.randint(1, x.ndim)]
    places = d.sample(list(np.ndindex(*outer)), min(2, int(np.prod(outer))))
    indices = (
        np.array(d.choice([places, places[0], [places]]), "int64") - np.array(outer) * d.flag()
    )
    if d.operator == "GatherND":
        return Case([x, indices])
    updates = d.array(indices.shape[:-1] + x.shape[len(outer) :], x.dtype)
    return Case([x, indices, updates], {"reduction": d.choice(["none", "none", "add"])})


@makes("OneHot")
def _(d):
    indices = d.array(d.shape(0, 3), d.choice(["int64", "float32"]), -5 * (d.opset >= 11), 5)
    values = d.array([2], d.choice(["int64", "float32", "int32"]))
    return Case([np.asarray(indices.round()), ints(4), values], {"axis": d.axis(indices.ndim + 1)})


@makes("ReduceL1 ReduceL2 ReduceLogSum ReduceLogSumExp ReduceMax ReduceMean ReduceMin ReduceProd")
@makes("ReduceSum ReduceSumSquare")
def _(d):
    x = d.tensor(
        FLOATS if "Log" in d.operator else NUMBERS, highest=3 if "Prod" in d.operator else 6
    )
    since = 13 if d.operator == "ReduceSum" else 18
    axes = d.axes(x.ndim, 0)
    return with_axes(d, x, axes, since, keepdims=d.flag(), noop_with_empty_axes=d.flag())


@makes("ArgMax ArgMin")
def _(d):
    x = np.round(d.tensor(NUMBERS, lowest=1))
    return Case([x], {"axis": d.axis(x.ndim), "keepdims": d.flag(), "select_last_index": d.flag()})


@makes("TopK")
def _(d):
    shape = d.shape(1, 4)
    axis, k = d.axis(len(shape)), d.randint(1, 20)
    shape[axis] = 40
    x = d.array(shape, d.choice(NUMBERS))
    x = x if x.dtype == "float64" else np.round(x)
    inputs = [x, ints([k])] if d.opset >= 10 else [x]
    return Case(inputs, {"axis!": axis, "k": k, "largest": d.flag()}, 2)


@makes("CumSum")
def _(d):
    x = d.tensor(NUMBERS, lowest=1)
    return Case([x, ints(d.axis(x.ndim))], {"exclusive": d.flag(), "reverse": d.flag()})


@makes("Softmax LogSoftmax Hardmax LpNormalization")
def _(d):
    x = np.round(d.tensor(FLOATS, lowest=1))
    return Case([x], {"axis": d.axis(x.ndim), "p": d.randint(1, 2)})


@makes("MeanVarianceNormalization")
def _(d):
    return Case([d.array([2, 3, 4, 5])], {"axes": d.choice([[0, 2], [1], [2, 3]])})


@makes("BatchNormalization InstanceNormalization GroupNormalization")
def _(d):
    groups, dtype = d.randint(1, 3), d.choice(FLOATS)
    is_batch = d.operator == "BatchNormalization"
    shape = [d.randint(1, 3), groups * 2, *d.each(d.randint(not is_batch, 3), 2, 4)]
    parameters = [d.array(shape[1:2], dtype, 0.5, 2) for _ in range(4 if is_batch else 2)]
    attributes = {"epsilon": d.choice([1e-7, 0.1]), "momentum": 0.5, "num_groups": groups}
    return Case([d.array(shape, dtype), *parameters], attributes)


@makes("LayerNormalization RMSNormalization")
def _(d):
    x = d.array([size + 2 for size in d.shape(1, 4)], d.choice(FLOATS))
    axis = d.axis(x.ndim)
    is_layer = d.operator == "LayerNormalization"
    parameters = [d.array(x.shape[axis:], x.dtype) for _ in range(1 + is_layer * d.flag())]
    outputs = d.choice([1, 1, 3]) if is_layer else 1
    return Case([x, *parameters], {"axis!": axis, "epsilon": 0.1}, outputs)


@makes("LRN")
def _(d):
    attributes = {"size": d.choice([1, 3, 5]), "alpha": 0.5, "beta": 0.3, "bias": 2.0}
    return Case([d.tensor(FLOATS, 4, 4)], attributes)


@makes("Gemm")
def _(d):
    (m, k, n), dtype = d.each(3, 1, 4), d.choice(FLOATS)
    flip_a, flip_b = d.flag(), d.flag()
    a, b = (
        d.array([k, m] if flip_a else [m, k], dtype),
        d.array([n, k] if flip_b else [k, n], dtype),
    )
    c = (
        d.array(d.choice([[n], d.broadcastable([m, n])]), dtype)
        if d.opset < 11 or d.flag()
        else None
    )
    return Case([a, b, c], {"transA!": flip_a, "transB!": flip_b, "alpha": 0.5, "beta": 2.0})


@makes("MatMul")
def _(d):
    (m, k, n), batches, dtype = d.each(3, 1, 4), d.shape(0, 3), d.choice(NUMBERS)
    left = d.choice([[k], [*batches, m, k], [*d.broadcastable(batches), m, k]])
    right = d.choice([[k], [*batches, k, n], [*d.broadcastable(batches), k, n]])
    return Case([d.array(left, dtype), d.array(right, dtype)])


@makes("Einsum")
def _(d):
    equation = d.choice(
        ["ij,jk->ik", "bij, bkj -> bik", "ij->ji", "ii->i", "bij,j", "i,j->ij", "ij->i"]
    )
    sizes, dtype = dict(zip("bijk", d.each(4, 1, 4), strict=True)), d.choice(NUMBERS)
    terms = equation.split("->")[0].replace(" ", "").split(",")
    return Case(
        [d.array([sizes[c] for c in term], dtype) for term in terms], {"equation": equation}
    )


@makes("Attention")
def _(d):
    heads = d.choice([1, 2])
    q, k, v = d.array([2, 2, 3, 4]), d.array([2, heads, 3, 4]), d.array([2, heads, 3, 4])
    mask = d.choice([None, d.array([3, 3])])
    return Case([q, k, v, mask], {"is_causal": d.flag(), "scale": 0.3})


@makes("RotaryEmbedding")
def _(d):
    tables = [d.array([2, 3, 2]) for _ in range(2)]
    return Case([d.array([2, 2, 3, 4]), *tables], {"interleaved": d.flag()})


def window(d, rank):
    kernel = d.each(rank, 1, 3)
    attributes = {"kernel_shape!": kernel, "strides": d.each(rank, 1, 3)}
    if d.random() < 0.25:
        return kernel, attributes | {"auto_pad": d.choice(["SAME_UPPER", "SAME_LOWER", "VALID"])}
    before, after = ([d.randrange(size) for size in kernel] for _ in range(2))
    return kernel, attributes | {"pads": before + d.choice([before, after])}


@makes("Conv ConvTranspose")
def _(d):
    rank, groups, dtype = d.randint(1, 3), d.randint(1, 2), d.choice(FLOATS)
    kernel, attributes = window(d, rank)
    x = d.array([d.randint(1, 2), 2 * groups, *d.each(rank, 5, 8)], dtype)
    channels = [3 * groups, 2] if d.operator == "Conv" else [2 * groups, 3]
    bias = d.array([3 * groups], dtype) if d.flag() else None
    attributes |= {"group!": groups, "dilations": d.each(rank, 1, 2)}
    if d.operator == "ConvTranspose" and d.flag():
        strides = attributes["strides!"] = attributes.pop("strides")
        attributes["output_padding"] = [d.randrange(stride) for stride in strides]
    elif d.operator == "ConvTranspose" and d.flag():
        attributes["output_shape"] = [size - d.flag() for size in x.shape[2:]]
        attributes.pop("pads", None)
    return Case([x, d.array(channels + kernel, dtype), bias], attributes)


@makes("AveragePool MaxPool LpPool")
def _(d):
    rank = d.randint(1, 3)
    attributes = window(d, rank)[1] | {"count_include_pad": d.flag(), "p": d.randint(1, 3)}
    if "pads" in attributes:
        attributes["ceil_mode"] = int(d.random() < 0.7)
    else:
        # With a longer stride ONNX Runtime pads by a negative width, and ONNX's own rules by none.
        longest = np.add(attributes["kernel_shape!"], 1)
        attributes["strides"] = np.minimum(attributes["strides"], longest).tolist()
    return Case([d.array([2, 3, *d.each(rank, 3, 8)], d.choice((*FLOATS, "int8")))], attributes)


@makes("GlobalAveragePool GlobalMaxPool GlobalLpPool")
def _(d):
    return Case([d.tensor(FLOATS, 3)], {"p": d.randint(1, 3)})


@makes("MaxRoiPool")
def _(d):
    regions = np.array([[0, 0, 0, 5, 6], [1, 2, 1, 7, 4]], "float32")
    attributes = {"pooled_shape": d.each(2, 1, 3), "spatial_scale": 0.7}
    return Case([d.array([2, 3, 8, 8]), regions], attributes)


@makes("Resize Upsample")
def _(d):
    mode = d.choice(["nearest", "nearest", "linear", "cubic"][: 3 + (d.opset >= 11)])
    dtype = d.choice(NUMBERS if mode == "nearest" else FLOATS)
    x = d.array([2, 3, *d.each(2 if mode == "cubic" else d.randint(1, 3), 2, 7)], dtype)
    factors = [2, 3, 1, 1.5, 2.25] + [0.5, 0.75] * (d.operator == "Resize")
    scales = np.array([1, 1] + [d.choice(factors) for _ in x.shape[2:]], "float32")
    if d.opset < 9:
        return Case([x], {"mode": mode, "scales": scales.tolist()})
    if d.opset < 11:
        return Case([x, Setting(scales)], {"mode!": mode})
    transformations = ["half_pixel", "pytorch_half_pixel", "align_corners", "asymmetric"]
    transformations += ["half_pixel_symmetric"] * (d.opset >= 19)
    attributes = {
        "mode!": mode,
        "coordinate_transformation_mode": d.choice(transformations),
        "nearest_mode": d.choice(["floor", "ceil", "round_prefer_floor", "round_prefer_ceil"]),
        "cubic_coeff_a": -0.5,
        "exclude_outside": int(mode == "cubic" and d.flag()),
    }
    nothing = Setting(np.zeros(0, "float32")) if d.opset < 13 else None
    if d.flag():
        return Case([x, nothing, Setting(scales)], attributes)
    return Case([x, nothing, nothing, ints([2, 3, *d.each(x.ndim - 2, 1, 9)])], attributes)


@makes("LSTM GRU RNN")
def _(d):
    direction = d.choice(["forward", "reverse", "bidirectional"])
    count = 1 + (direction == "bidirectional")
    steps, batch, features, units = d.each(4, 1, 4)
    rows, dtype = units * {"LSTM": 4, "GRU": 3, "RNN": 1}[d.operator], d.choice(FLOATS)
    shapes = [[steps, batch, features], [count, rows, features], [count, rows, units]]
    optional = [[count, 2 * rows], None, *[[count, batch, units]] * (1 + (d.operator == "LSTM"))]
    inputs = [d.array(shape, dtype, -1, 1) for shape in shapes]
    inputs += [d.array(shape, dtype, -1, 1) if shape and d.flag() else None for shape in optional]
    attributes = {"direction!": direction, "hidden_size!": units, "linear_before_reset!": 1}
    if d.operator == "RNN":
        attributes["activations!"] = [d.choice(["Tanh", "Relu"])] * count
    return Case(inputs, attributes, d.randint(1, len(optional) - 1))


@makes("Dropout")
def _(d):
    inputs = [d.tensor(FLOATS), *[d.array([], "float32", 0, 0.9)] * (d.opset >= 12)]
    return Case(inputs, {"ratio": 0.3, "seed": 1}, 1 + (d.opset >= 12) * d.flag())


def model_of(operator, number):
    """Return one random model of the operator and its inputs, or None if this onnx lacks it.

    Half of the optional attributes are left to their defaults, unless their names end with "!".
    """
    d = Draw(f"{operator} {number}")
    if d.opset is None:
        return None
    case = MAKERS[operator](d)
    known = onnx.defs.get_schema(operator, d.opset).attributes
    attributes = {}
    for key, value in case.attributes.items():
        name = key.rstrip("!")
        if name in known and (name != key or known[name].required or d.random() < 0.7):
            attributes[name] = value

    names = ["" if value is None else f"x{place}" for place, value in enumerate(case.inputs)]
    while names and not names[-1]:
        names.pop()
    feed, declared, constants = {}, [], []
    has_open_sizes = d.random() < 0.4
    for name, value in zip(names, case.inputs, strict=False):
        if isinstance(value, Setting) or (name and d.random() < (0.15 if name == "x0" else 0.5)):
            constants.append(onnx.numpy_helper.from_array(getattr(value, "value", value), name))
        elif name:
            feed[name] = np.asarray(value)
            is_open = has_open_sizes and (name == "x0" or operator not in _WITH_WEIGHTS)
            shape = [None if is_open and d.flag() else size for size in value.shape]
            code = onnx.helper.np_dtype_to_tensor_dtype(value.dtype)
            declared.append(onnx.helper.make_tensor_value_info(name, code, shape))

    outputs = [onnx.ValueInfoProto(name=f"y{place}") for place in range(case.outputs)]
    node = onnx.helper.make_node(operator, names, [y.name for y in outputs], "node", **attributes)
    graph = onnx.helper.make_graph([node], "case", declared, outputs, constants)
    opsets = [onnx.helper.make_opsetid("", d.opset)]
    return onnx.helper.make_model(graph, opset_imports=opsets, ir_version=8), feed


_WITH_WEIGHTS = {"Conv", "ConvTranspose", "GroupNormalization", "GRU", "LSTM", "RNN"}
