# mypy: ignore-errors
# ruff: noqa: UP031
"""What the export must know of a whole graph before it converts the first node."""

import json

_BOOLEANS = {
    "aligned",
    "bidirectional",
    "center_crop",
    "count_include_pad",
    "exclude",
    "fix_gamma",
    "flatten",
    "force_suppress",
    "get_prob",
    "global_pool",
    "is_ascend",
    "keepdims",
    "multi_output",
    "no_bias",
    "output_mean_var",
    "position_sensitive",
    "preserve_shape",
    "reverse",
    "squeeze_axis",
    "state_outputs",
    "transpose_a",
    "transpose_b",
    "use_length",
    "use_sequence_length",
}
# Operators whose converters count `axis` from the front only.
_FORWARD_AXIS = {"_contrib_arange_like", "_split_v2", "LayerNorm", "BatchNorm", "repeat"}


def describe_nodes(sym, shapes, dtypes):
    """Return the nodes of `sym`, with uniform attributes, and the shapes and types of outputs."""
    internals = sym.get_internals()
    graph = json.loads(internals.tojson())
    nodes = [dict(node, label=node["name"], shapes=[], dtypes=[]) for node in graph["nodes"]]
    inferred = zip(
        internals.infer_shape(**shapes)[1], internals.infer_type(**dtypes)[1], strict=False
    )
    for (index, *_), (shape, dtype) in zip(graph["heads"], inferred, strict=False):
        nodes[index]["shapes"].append(shape)
        nodes[index]["dtypes"].append(dtype)
    for node in nodes:
        given = node.get("attrs", {})
        attrs = node["attrs"] = {
            key: value for key, value in given.items() if value not in ("None", "()", "[]")
        }
        for key in _BOOLEANS.intersection(attrs):
            attrs[key] = str(attrs[key].lower() in ("1", "true"))
        node["input_shapes"] = [nodes[i]["shapes"][output] for i, output, *_ in node["inputs"]]
        if node["op"] in _FORWARD_AXIS and "axis" in attrs:
            attrs["axis"] = str(int(attrs["axis"]) % len(node["input_shapes"][0]))
    return nodes


def check_operators(sym, supported):
    """Name every operator of `sym` that has no converter."""
    missing = {
        node["op"]: node["name"]
        for node in reversed(json.loads(sym.tojson())["nodes"])
        if node["op"] not in supported
    }
    if missing:
        raise AttributeError(
            "No conversion function registered for op type {}. "
            "mxnet.onnx.get_operator_support() lists the operators that convert.".format(
                ", ".join("{} (node '{}')".format(*pair) for pair in sorted(missing.items()))
            )
        )


def check_inputs(names, in_shapes):
    """Refuse shapes that do not pair up with the inputs `names`."""
    if len(names) != len(in_shapes):
        raise ValueError(
            "in_shapes has %d shapes, but the model has %d inputs that params does "
            "not hold: %s." % (len(in_shapes), len(names), ", ".join(names))
        )
