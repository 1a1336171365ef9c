"""How the sweep draws inputs and attributes for each operator.

A recipe returns the inputs, and the attributes that must suit them. The sweep adds random values
for the other attributes, and random weights for the other arguments. It skips what MXNet refuses.
"""

import re

import numpy as np

RECIPES = []
# In place of a value: leave the attribute at its default.
DEFAULT = object()


def recipe(pattern):
    def register(function):
        RECIPES.append((pattern, function))
        return function

    return register


def recipe_for(op):
    """The first recipe whose pattern fits the name, with or without its prefix."""
    names = (op, re.sub(r"^_(np[ix]?_|contrib_)?", "", op))
    for pattern, function in RECIPES:
        if any(re.fullmatch(pattern, name, re.VERBOSE) for name in names):
            return function
    return one_tensor


def one_tensor(d):
    return [d.array(d.shape())], {}


@recipe("log | log2 | log10 | sqrt | rsqrt | rcbrt | reciprocal | arccosh")
def positive_tensor(d):
    return [d.array(d.shape(), low=1)], {}


@recipe("arcsin | arccos | arctanh | log1p | expm1")
def small_tensor(d):
    d.use("float32", "float64")
    return [d.array(d.shape()) / d.pick(4, 1e5)], {}


@recipe("isnan | isinf | isfinite")
def tensor_with_special_values(d):
    d.use("float32", "float64")
    with np.errstate(all="ignore"):
        return [d.array(d.shape()) // 2 / (d.array(d.last_shape) // 2)], {}


@recipe("r?(div|true_divide|power)_scalar")
def positive_tensor_and_number(d):
    return [d.array(d.shape(), low=1)], d.scalar(1, 2, 2.5)


@recipe("(?!where).*_scalar | gradientmultiplier")
def tensor_and_number(d):
    return [d.array(d.shape())], d.scalar(0, 1, 2, 0.5, -1, -1.5)


@recipe("""elemwise_.* | add | subtract | multiply | true_divide | (broadcast_)?(
    add | sub | mul | div | power | mod | hypot | maximum | minimum | (not_)?equal
    | (greater|lesser|less)(_equal)? | logical_(and|or|xor)) | identity_with_attr_like_rhs""")
def two_tensors(d):
    shapes = [d.shape()] * 2
    if d.op.startswith(("broadcast", "_npi")):
        shapes = [d.broadcastable(shape) for shape in shapes]
    low = 1 if re.search("div|power", d.op) else -3
    first = d.array(shapes[0], low)
    if d.op.startswith("_npi") and d.chance(0.3):
        d.use(*d.TYPES)
    return [first, d.array(shapes[1], low)], {}


@recipe("add_n | stack | vstack | amp_multicast")
def like_tensors(d):
    shape, count = d.shape(), d.pick(1, 2, 3)
    extra = {"num_outputs": count} if d.op == "amp_multicast" else {"num_args": count}
    return [d.array(shape) for _ in range(count)], extra


@recipe("Concat | concatenate | rnn_param_concat")
def tensors_to_join(d):
    shape = d.shape(1) if "rnn" in d.op else d.shape()
    axis = d.axis()
    tensors = [d.array(resized(shape, axis, d.size())) for _ in range(d.pick(1, 3))]
    if d.op == "_npi_concatenate":
        return tensors, {"num_args": len(tensors), "axis": d.pick(axis, None), "dim": DEFAULT}
    return tensors, {"num_args": len(tensors), "dim": axis}


@recipe("where.*")
def choices(d):
    shape = d.shape()
    if d.op == "where":
        return [d.array(d.pick(shape, shape[:1])) // 2, d.array(shape), d.array(shape)], {}
    count = {"_npi_where": 2, "_npi_where_scalar2": 0}.get(d.op, 1)
    condition = d.array(d.broadcastable(shape)) > 0
    return [condition, *(d.array(d.broadcastable(shape)) for _ in range(count))], {}


@recipe("clip")
def bounds(d):
    return [d.array(d.shape())], {
        "a_min": d.pick(-1.5, 0, -np.inf),
        "a_max": d.pick(0.5, 2, np.inf),
    }


@recipe("Cast | amp_cast")
def tensor_to_cast(d):
    return [d.array(d.shape(), low=0)], {}


@recipe("_npi_norm")
def numpy_norm(d):
    d.use("float32", "float64")
    data = d.array(d.shape(1, 2, 3))
    axes = d.axes()[:2] or [0]
    return [data], {"axis": axes, "ord": d.pick(1, 2), "flag": 1, "keepdims": d.chance()}


@recipe("sum | sum_axis | mean | prod | max | min | norm | any | all | var | std | moments")
def tensor_to_reduce(d):
    data = d.array(d.shape(0, 1, 2) if d.op.endswith("prod") else d.shape(), high=2)
    if d.op in ("_npi_var", "_npi_std"):  # MXNet divides by zero with other choices.
        return [data], {
            "axis": d.axes() or None,
            "ddof": min(data.ndim, d.pick(0, 1)),
            "dtype": None,
        }
    key = "axes" if d.op == "moments" else "axis"
    return [data], {
        key: d.pick(None, d.axes(), d.axes()),
        "ddof": d.pick(0, 1),
        "ord": d.pick(1, 2),
    }


@recipe("sort | argsort | topk")
def tensor_to_sort(d):
    return [d.distinct(d.shape())], {"k": d.pick(0, 1, 2)}


@recipe("argmax_channel")
def matrix(d):
    return [d.array(d.shape(2))], {}


@recipe("Reshape")
def reshape(d):
    data = d.array((d.size(), 4, d.size(), 2))
    if d.chance(0.2):
        return [data], {"shape": DEFAULT, "target_shape": d.pick((2, 0), (1, 2, 0)), "reverse": 0}
    codes = [(0, -1), (-1,), (-2,), (-3, -2), (0, -4, -1, 2, -3), (-1, 0), (0, 0, -3), (2, -1, 0)]
    return [data], {"shape": d.pick(*codes), "target_shape": DEFAULT, "keep_highest": DEFAULT}


@recipe("_np_reshape | _npx_reshape")
def numpy_reshape(d):
    codes = [(-1,), (2, -1), (-1, 2, 2)]
    if d.op == "_npx_reshape":
        codes += [(-2, -1), (-4,), (-5, -4), (-2, -6, -1, 2, -5), (-2, -2, -2, -3), (-1, -2)]
    return [d.array((d.size(), 4, d.size(), 1))], {"newshape": d.pick(*codes)}


@recipe("reshape_like")
def reshape_like(d):
    first, second, last = d.size(), d.size(), d.size()
    data = d.array((first, second * 2, last))
    if d.chance():
        whole = dict.fromkeys(["lhs_begin", "lhs_end", "rhs_begin", "rhs_end"], DEFAULT)
        return [data, d.array((2, last, first * second))], whole
    ends = {"lhs_begin": d.pick(1, -2), "lhs_end": d.pick(2, -1), "rhs_begin": d.pick(1, -2)}
    return [data, d.array((3, 2, second))], ends | {"rhs_end": d.pick(None, 3)}


@recipe("squeeze | broadcast_axis | broadcast_to | broadcast_like")
def tensor_with_ones(d):
    data = d.array((d.size(), 1, 3, 1))
    if d.op == "broadcast_like":
        axes = d.pick((DEFAULT, DEFAULT), ((1,), (0,)), ((-1, 1), (1, -2)))
        like = d.array((data.shape[0], d.size(), 3, 2))
        return [data, like], {"lhs_axes": axes[0], "rhs_axes": axes[1]}
    axes = d.pick((1,), (1, 3), (3,), (-1,), None)
    keep = -2 if d.op.startswith("_np") else 0
    return [data], {"axis": axes, "size": [2] * len(axes or ()), "shape": (keep, 2, 3, 4)}


@recipe("transpose | moveaxis")
def tensor_to_transpose(d):
    data = d.array(d.shape())
    order, count = d.axes(everything=True), d.pick(1, 2)
    moves = {"source": order[:count], "destination": d.axes(everything=True)[:count]}
    return [data], {"axes": d.pick(order, DEFAULT), **moves}


@recipe("tile | repeat | reverse | flip | roll")
def tensor_to_repeat(d):
    data = d.array(d.shape(1, 2, 3))
    axis = d.pick(None, d.axis()) if d.op == "repeat" else d.axes() or [0]
    if d.op in ("_npi_flip", "_np_roll"):
        axis = d.pick(None, axis)
    counts = {"reps": d.integers(d.pick(1, 2, 4), 1, 2), "repeats": d.pick(1, 3)}
    return [data], {
        "axis": axis,
        "shift": d.integers(d.pick(1, len(d.axes())) or 1, -7, 7),
        **counts,
    }


@recipe("depth_to_space | space_to_depth")
def blocks(d):
    return [d.array((d.size(), 8, 2 * d.size(), 4))], {"block_size": d.pick(1, 2)}


@recipe("slice | slice_axis")
def tensor_to_slice(d):
    data = d.array([size + 2 for size in d.shape(1, 2, 3)])
    if d.op == "slice_axis":
        return [data], {"begin": d.pick(0, 1, -3), "end": d.pick(None, 2, -1)}
    forward = [(None, None, None), (1, None, 2), (-3, -1, 1), (0, 2, None)]
    backward = [(None, None, -1), (2, 0, -1), (-1, None, -2), (-1, -3, -1)]
    cuts = [d.pick(*forward, *backward) for _ in range(d.pick(1, data.ndim))]
    return [data], dict(zip(["begin", "end", "step"], zip(*cuts, strict=True), strict=True))


@recipe("slice_like")
def slice_like(d):
    shape = d.shape()
    return [d.array([size + 2 for size in shape]), d.array(shape)], {"axes": d.axes()}


@recipe("Crop")
def crop(d):
    d.use("float32")
    tensors = [d.array((d.size(), 2, d.size() + 6, d.size() + 7))]
    if d.chance():
        tensors.append(d.array(d.shape(4)))
    return tensors, {"num_args": len(tensors), "offset": d.integers(2, 0, 1), "h_w": (2, 3)}


@recipe("SliceChannel | split_v2")
def tensor_to_split(d):
    shape, axis = d.shape(1, 2, 3), d.axis()
    squeeze = len(shape) > 1 and d.chance(0.3)
    data = d.array(resized(shape, axis, 3 if squeeze else 3 * d.size()))
    cuts = {"indices": (), "sections": 3}
    if not squeeze and d.chance():
        cuts = {"indices": (0, 1, 4), "sections": 0}
    return [data], {"axis": axis, "num_outputs": 3, "squeeze_axis": squeeze, **cuts}


@recipe("Pad | pad")
def tensor_to_pad(d):
    data = d.array([size + 2 for size in d.shape(4, 5)])
    widths = [0] * 4 + d.integers(2 * data.ndim - 4, 0, 2)
    if d.op == "_npi_pad":
        widths = tuple(zip(widths[::2], widths[1::2], strict=True))
    return [data], {"pad_width": widths}


@recipe("Embedding")
def words(d):
    return [d.array(d.shape(), high=6)], {"input_dim": 4, "output_dim": 3, "sparse_grad": DEFAULT}


@recipe("take | pick | batch_take")
def tensor_and_indices(d):
    shape = d.shape(2) if d.op == "batch_take" else d.shape(1, 2, 3)
    data, axis = d.array(shape), 1 if d.op == "batch_take" else d.axis()
    index_shape = d.shape(1, 2) if d.op == "take" else np.delete(shape, axis).tolist() or [1]
    d.use("float32", "int32")
    return [data, d.array(index_shape, -7, 7)], {"axis": axis, "mode": d.pick("clip", "wrap")}


@recipe("gather_nd")
def coordinates(d):
    data = d.array(d.shape(2, 3))
    d.use("float32", "int32")
    return [data, d.array((d.pick(1, 2), *d.shape(1, 2)), 0, 1)], {}


@recipe("one_hot")
def classes(d):
    return [d.array(d.shape(), high=5)], {"depth": 4, "on_value": 3, "off_value": d.pick(0, 1)}


@recipe("Sequence.*")
def sequences(d):
    shape, axis = d.shape(2, 3, 4), 0 if d.op == "SequenceReverse" else d.pick(0, 1)
    tensors = [d.array(shape)]
    if d.chance(0.7):
        tensors.append(d.array([shape[1 - axis]], 1, 2) // 1)
    return tensors, {"axis": axis, "use_sequence_length": len(tensors) == 2}


@recipe("zeros | ones | full | eye | arange")
def nothing(d):
    steps = {"start": d.pick(1, 2.5), "stop": d.pick(None, 9), "step": d.pick(1, 2, 1.5)}
    sizes = {"shape": d.integers(d.pick(1, 3), 1, 3), "N": 3, "M": d.pick(2, 4)}
    return [], {**steps, **sizes, "value": 2, "infer_range": DEFAULT}


@recipe("full_like")
def tensor_to_fill(d):
    return [d.array(d.shape())], {"fill_value": d.pick(0, 2, 2.5)}


@recipe("dot | tensordot(_int_axes)? | matmul")
def factors(d):
    inner = d.size()
    first, second = [*d.shape(0, 1, 2), inner], [inner, *d.shape(0, 1, 2)]
    attributes = {"transpose_a": False, "transpose_b": False, "forward_stype": DEFAULT}
    if d.op == "dot" and len(first) > 1 and len(second) > 1:
        attributes |= {"transpose_a": d.chance(), "transpose_b": d.chance()}
        first = first[::-1] if attributes["transpose_a"] else first
        second = second[::-1] if attributes["transpose_b"] else second
    if d.op in ("_np_dot", "_npi_matmul") and len(second) == 3:
        second = [first[0], inner, second[2]]
    summed = {"a_axes_summed": [-1], "b_axes_summed": [0], "axes": d.pick(0, 1)}
    return [d.array(first), d.array(second)], attributes | summed


@recipe("batch_dot | linalg_gemm2?")
def stacks_of_matrices(d):
    batch, (rows, inner, columns) = d.shape(1, 2), d.shape(3)
    flipped = {"transpose_a": d.chance(), "transpose_b": d.chance()}
    first = (inner, rows) if flipped["transpose_a"] else (rows, inner)
    second = (columns, inner) if flipped["transpose_b"] else (inner, columns)
    shapes = [first, second, (rows, columns)] if d.op == "_linalg_gemm" else [first, second]
    tensors = [d.array([*batch, *shape]) for shape in shapes]
    return tensors, {**flipped, "axis": d.pick(-2, len(batch)), "forward_stype": DEFAULT}


@recipe("einsum")
def subscripts(d):
    sizes = dict(zip("ijkb", d.shape(4), strict=True))
    equation = d.pick("ij,jk->ik", "bij, bkj->bik", "ij,jk", "ii->i", "ijk->", "i,j,k->kji")
    terms = re.findall(r"\w+", equation.split("->")[0])
    tensors = [d.array([sizes[letter] for letter in term]) for term in terms]
    return tensors, {"subscripts": equation, "num_args": len(terms), "optimize": DEFAULT}


@recipe("interleaved_matmul_.*")
def projections(d):
    d.use("float32")
    (queries, keys, batch), heads = d.shape(3), d.pick(1, 2)
    shapes = {
        "selfatt_qk": [(keys, batch, 12)],
        "selfatt_valatt": [(keys, batch, 12), (batch * heads, keys, keys)],
        "encdec_qk": [(queries, batch, 4), (keys, batch, 8)],
        "encdec_valatt": [(keys, batch, 8), (batch * heads, queries, keys)],
    }
    return [d.array(shape) for shape in shapes[d.op.split("matmul_")[1]]], {"heads": heads}


@recipe("FullyConnected")
def features(d):
    flatten = d.chance()
    middle = d.integers(d.pick(0, 1, 2), 1, 3) if flatten else d.shape(0, 1, 2)
    return [d.array((d.size(), *middle, 3))], {"num_hidden": 2, "flatten": flatten}


@recipe("softmax | softmin | log_softmax")
def scores(d):
    shape, axis = d.shape(), d.axis()
    tensors = [d.array(shape) * d.pick(1, 40)]
    if d.op == "softmax" and len(shape) > 1 and d.chance():
        d.use("int32")
        tensors.append(d.array(np.delete(shape, axis), 0, 2))
    return tensors, {"axis": axis, "use_length": len(tensors) == 2}


@recipe("RNN")
def steps(d):
    d.use("float32")
    layers, both, batch = d.pick(1, 2, 3), d.chance(), d.size()
    mode = d.pick("lstm", "gru", "rnn_relu", "rnn_tanh")
    states = ["state", "state_cell"] if mode == "lstm" else ["state"]
    tensors = {name: d.array((layers * (1 + both), batch, 2)) for name in states}
    tensors["data"] = d.array((d.size(), batch, 3))
    unrunnable = [
        "projection_size",
        "lstm_state_clip_min",
        "lstm_state_clip_max",
        "use_sequence_length",
    ]
    sizes = {"num_layers": layers, "bidirectional": both, "state_size": 2}
    return tensors, {"mode": mode, **sizes, **dict.fromkeys(unrunnable, DEFAULT)}


def pictures(d, *dimensions):
    return d.array((d.size(), 4, *(d.size() + 3 for _ in range(d.pick(*dimensions)))))


def window(d, dimensions):
    sizes = {"kernel": (1, 3), "stride": (1, 3), "pad": (0, 1), "dilate": (1, 2), "adj": (0, 1)}
    drawn = {key: d.integers(dimensions, *bounds) for key, bounds in sizes.items()}
    return {
        key: value if key == "kernel" else d.pick(value, DEFAULT) for key, value in drawn.items()
    }


@recipe("Convolution(_v1)? | Deconvolution")
def convolution(d):
    data = pictures(d, 2) if d.op.endswith("v1") else pictures(d, 1, 2)
    attributes = window(d, data.ndim - 2) | {"num_filter": 2, "num_group": d.pick(1, 2)}
    if attributes["stride"] is DEFAULT or min(attributes["stride"]) == 1:
        attributes["adj"] = DEFAULT
    target = d.pick(DEFAULT, DEFAULT, d.integers(data.ndim - 2, 3, 5))
    layout = d.pick(DEFAULT, "NCHW" if data.ndim == 4 else "NCW")
    return [data], attributes | {"target_shape": target, "layout": layout}


@recipe(".*DeformableConvolution")
def deformable(d):
    d.use("float32")
    data, groups, (stride, pad, dilate) = pictures(d, 2), d.pick(1, 2), d.integers(3, 1, 2)
    spans = (dilate + 1, 2 * dilate + 1)
    grid = [(data.shape[2 + axis] + 2 * pad - spans[axis]) // stride + 1 for axis in (0, 1)]
    tensors = [data, d.array((len(data), groups * 12, *grid))]
    if "Modulated" in d.op:
        tensors.append(d.array((len(data), groups * 6, *grid)))
    geometry = {"kernel": (2, 3), "stride": [stride] * 2, "pad": [pad] * 2, "dilate": [dilate] * 2}
    counts = {"num_filter": 2, "num_group": d.pick(1, 2), "num_deformable_group": groups}
    return tensors, {**geometry, **counts, "layout": DEFAULT}


@recipe("Pooling(_v1)?")
def pooling(d):
    d.use("float32", "float32", "float64")
    data = pictures(d, 2) if d.op.endswith("v1") else pictures(d, 1, 2, 2, 3)
    axes = "DHW"[5 - data.ndim :]
    options = {"layout": d.pick(DEFAULT, f"NC{axes}", f"N{axes}C"), "p_value": d.pick(1, 2, 3)}
    return [data], window(d, len(axes)) | options | {"global_pool": d.chance(0.15)}


@recipe("AdaptiveAvgPooling2D")
def adaptive_pooling(d):
    return [pictures(d, 2)], {"output_size": d.pick(DEFAULT, 1, 3, (2, 5), (11, 2))}


@recipe("BilinearResize2D")
def resize(d):
    modes = "size size size like odd_scale to_even_down to_even_up to_odd_down to_odd_up"
    tensors, mode = [pictures(d, 2)], d.pick(*modes.split())
    if mode == "like":
        tensors.append(pictures(d, 2))
    scaled = mode == "odd_scale" or d.chance()
    scales = {
        f"scale_{side}": d.pick(0.5, 0.7, 2) if scaled else None for side in ("height", "width")
    }
    return tensors, {"mode": mode, "height": d.pick(1, 3, 9), "width": d.pick(1, 5, 12), **scales}


@recipe("UpSampling")
def upsampling(d):
    batch, height, width = d.shape(3)
    tensors, kind = [d.array((batch, 2, 2 * height, 2 * width))], d.pick("nearest", "bilinear")
    if kind == "nearest" and d.chance():
        tensors.append(d.array((batch, 2, height, width)))
    counts = {"num_filter": 2, "num_args": len(tensors), "scale": d.pick(1, 2, 3, 7)}
    return tensors, {"sample_type": kind, **counts}


@recipe("BilinearSampler")
def grid(d):
    d.use("float32", "float64")
    data = pictures(d, 2)
    return [data, d.array((len(data), 2, *d.shape(2))) / 2], {}


@recipe(".*Norm.* | LRN | LeakyReLU | Softmax(Activation|Output) | .*RegressionOutput | SVMOutput")
def channels(d):
    d.use("float32", "float32", "float16", "float64")
    data = pictures(d, 0) if d.op == "SVMOutput" else pictures(d, 0, 1, 2, 2)
    axis = d.pick(1, 1 - data.ndim)
    if d.chance() and d.op in ("BatchNorm", "LayerNorm"):
        data, axis = np.moveaxis(data, 1, -1), -1
    counts = {"num_groups": d.pick(1, 2), "nsize": d.pick(1, 3), "key": "k", "ndev": DEFAULT}
    return [data], {"axis": axis, "output_mean_var": d.chance(0.1), **counts}


@recipe("image_.*")
def photographs(d):
    d.use("float32" if d.op == "_image_normalize" else "uint8")
    batch, sizes, count = d.shape(0, 1), d.shape(2), d.pick(1, 3)
    shape = (*batch, 3, *sizes) if d.op == "_image_normalize" else (*batch, *sizes, 3)
    return [d.array(shape)], {"mean": (0.1, 0.2, 0.3)[:count], "std": (2, 3, 4)[:count]}


def boxes(d, *shape):
    """Corners of which some are equal or exchanged."""
    first = d.uniform((*shape, 2), -0.1, 0.4)
    return np.concatenate([first, first + d.uniform((*shape, 2), -0.05, 0.6)], axis=-1)


@recipe("box_decode")
def box_changes(d):
    d.use("float32", "float64")
    batch, count = d.shape(2)
    return [d.array((batch, count, 4)), boxes(d, 1, count)], {}


@recipe("box_nms")
def detections(d):
    d.use("float32", "float32", "float64")
    shape = (*d.shape(0, 1, 2), 6 * d.size())
    labels, chances = d.array((*shape, 1), -1, 2) // 1, d.uniform((*shape, 1), -0.2, 1)
    fields = {"id_index": d.pick(-1, 0, 0), "score_index": 1, "coord_start": 2}
    rows = np.concatenate([labels, chances, boxes(d, *shape)], axis=-1)
    if d.chance():
        rows, fields = np.roll(rows, 4, -1), {"id_index": 4, "score_index": 5, "coord_start": 0}
    limits = {"overlap_thresh": d.pick(0, 0.1, 0.3, 1), "topk": d.pick(-1, 5, 99)}
    return [rows], {
        **fields,
        **limits,
        "background_id": d.pick(-1, 0),
        "valid_thresh": d.pick(0, 0.3),
    }


@recipe("MultiBoxPrior")
def feature_map(d):
    d.use("float32")
    forms = {"sizes": d.pick((0.3,), (0.2, 0.9)), "ratios": d.pick((1,), (2, 1, 0.5))}
    places = {"steps": d.pick((-1, -1), (0.1, 0.2)), "offsets": d.pick((0.5, 0.5), (0, 0.3))}
    return [pictures(d, 2)], forms | places


@recipe("MultiBoxDetection")
def predictions(d):
    d.use("float32")
    batch, count = d.size(), 6 * d.size()
    tensors = [d.uniform((batch, 3, count), 0, 1), d.array((batch, 4 * count)), boxes(d, 1, count)]
    limits = {"nms_threshold": d.pick(0, 0.1, 0.3), "nms_topk": d.pick(-1, 5, 99)}
    return tensors, {**limits, "variances": d.pick(DEFAULT, (0.1, 0.2, 0.3, 0.4))}


@recipe("ROIAlign | ROIPooling")
def regions(d):
    d.use("float32")
    data, count = pictures(d, 2), d.size() + 2
    rows = np.concatenate([d.array((count, 1), -1, 1) // 1, boxes(d, count) * 12], axis=1)
    rare = {"aligned": DEFAULT, "position_sensitive": d.chance(0.1)}
    options = rare | {"spatial_scale": d.pick(0.5, 1), "sample_ratio": d.pick(-1, 1, 2)}
    return [data, rows], {"pooled_size": d.pick((2, 2), (1, 2)), **options}


def resized(shape, axis, size):
    sizes = list(shape)
    if sizes:
        sizes[axis] = size
    return sizes
