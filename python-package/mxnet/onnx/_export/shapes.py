# mypy: ignore-errors
"""Converters that must know the rank of their input."""

from .builder import converts

_REDUCTIONS = {
    "sum": "ReduceSum",
    "mean": "ReduceMean",
    "prod": "ReduceProd",
    "max": "ReduceMax",
    "min": "ReduceMin",
    "norm": "ReduceL",
}


@converts(*_REDUCTIONS)
def convert_reduction(b):
    op = _REDUCTIONS[b.op] + (b.attrs.get("ord", "2") if b.op == "norm" else "")
    if "out_dtype" in b.attrs:
        raise NotImplementedError("out_dtype is not supported.")
    named = {axis % b.rank for axis in b.ints("axis")}
    axes = [axis for axis in range(b.rank) if not named or (axis in named) != b.flag("exclude")]
    if not axes:
        return b.inputs[0]
    keepdims = int(b.flag("keepdims"))
    if op == "ReduceSum" and b.opset >= 13:
        result = b.add(op, b.inputs[0], axes, keepdims=keepdims)
    else:
        result = b.add(op, b.inputs[0], axes=axes, keepdims=keepdims)
    # MXNet has no arrays of rank 0.
    return result if keepdims or len(axes) < b.rank else b.add("Reshape", result, [1])


@converts("Reshape")
def convert_reshape(b):
    codes, axes = b.ints("shape"), list(range(b.rank))
    if not codes:
        raise NotImplementedError("target_shape is not supported; use shape.")
    if min(codes) >= -1 and not (b.flag("reverse") and 0 in codes):
        return b.add("Reshape", b.inputs[0], codes)
    order = -1 if b.flag("reverse") else 1
    shape = b.add("Shape", b.inputs[0])
    codes, sizes = iter(codes[::order]), (b.add("Gather", shape, [axis]) for axis in axes[::order])
    target = []
    for code in codes:
        if code == 0:
            target.append(next(sizes))
        elif code == -2:
            target.extend(sizes)
        elif code == -3:
            target.append(b.add("Mul", next(sizes), next(sizes)))
        elif code == -4:
            size, parts = next(sizes), [next(codes), next(codes)]
            target += [b.add("Div", size, [max(parts)]) if part == -1 else [part] for part in parts]
        else:
            target.append([code])
            next(sizes, None)
    return b.add("Reshape", b.inputs[0], b.add("Concat", *target[::order], axis=0))


@converts("transpose")
def convert_transpose(b):
    axes = [axis % b.rank for axis in b.ints("axes")] or list(range(b.rank))[::-1]
    return b.add("Transpose", b.inputs[0], perm=axes)


@converts("SwapAxis")
def convert_swap_axis(b):
    return b.swap(b.inputs[0], b.rank, int(b.attrs.get("dim1", 0)), int(b.attrs.get("dim2", 0)))


@converts("reverse")
def convert_reverse(b):
    axes = b.ints("axis")
    return b.add(
        "Slice", b.inputs[0], [-1] * len(axes), [-(2**63)] * len(axes), axes, [-1] * len(axes)
    )


@converts("dot", "batch_dot", "_linalg_gemm2")
def convert_matrix_product(b):
    ranks = [len(shape) for shape in b.shapes]
    if b.op == "dot" and (ranks[1] > 2 or (ranks[0] > 2 and b.flag("transpose_a"))):
        raise NotImplementedError(
            "only the first input may have over two axes, and not transposed."
        )
    if int(b.attrs.get("axis", -2)) != -2:
        raise NotImplementedError("axis is not supported.")
    factors = [
        b.swap(tensor, rank, -1, -2) if b.flag(key) and rank > 1 else tensor
        for tensor, rank, key in zip(b.inputs, ranks, ("transpose_a", "transpose_b"), strict=False)
    ]
    product, alpha = b.add("MatMul", *factors), float(b.attrs.get("alpha", 1))
    if ranks == [1, 1]:
        return b.add("Reshape", product, [1])
    return product if alpha == 1 else b.add("Mul", product, b.constant(alpha, b.dtype))
