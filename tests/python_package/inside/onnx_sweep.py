"""Random single-node models. MXNet's registry says which attributes there are to vary."""

import ctypes
import random
import re
from dataclasses import dataclass

import mxnet as mx
import numpy as np
from onnx_recipes import DEFAULT, recipe_for

# These matter only on a GPU or to the quantizer.
LEFT_ALONE = ("ctx", "min_calib_range", "max_calib_range")
POORLY_DOCUMENTED = ("add_n", "_npi_concatenate", "_npi_norm")
AXES = ("axis", "dim1", "dim2")


class Draw:
    """A source of random choices. `larger` changes the open sizes, and no other choice."""

    TYPES = ("float32",) * 5 + ("float16", "float64", "int32", "int64", "int8", "uint8")

    def __init__(self, op, seed, larger):
        self.op, self._larger = op, larger
        self._choices = random.Random(f"{op} {seed}")
        self._values = np.random.RandomState(seed)
        self.last_shape = ()
        self.use(*self.TYPES, *["bool"] * self.in_numpy_mode)

    @property
    def in_numpy_mode(self):
        return self.op.startswith("_np")

    def pick(self, *options):
        return self._choices.choice(options)

    def chance(self, probability=0.5):
        return self._choices.random() < probability

    def use(self, *dtypes):
        """Choose the type of the following arrays."""
        self.dtype = np.dtype(self.pick(*dtypes))

    def integers(self, count, low, high):
        return [self._choices.randint(low, high) for _ in range(count)]

    def size(self):
        size, growth = self.pick(2, 3, 4), self.pick(0, 1, 1, 2)
        return size + growth if self._larger else size

    def shape(self, *ranks):
        usual = (0, 1, 2, 3, 4) if self.in_numpy_mode else (1, 2, 3, 4)
        self.last_shape = [self.size() for _ in range(self.pick(*ranks or usual))]
        return self.last_shape

    def broadcastable(self, shape):
        return [self.pick(size, size, 1) for size in shape[self.pick(0, 0, 1) :] or shape]

    def axis(self):
        rank = len(self.last_shape)
        return self._choices.randrange(-rank, rank) if rank else 0

    def axes(self, everything=False):
        rank = len(self.last_shape)
        count = rank if everything else self._choices.randint(0, rank)
        return [axis - self.pick(0, rank) for axis in self._choices.sample(range(rank), count)]

    def scalar(self, *numbers):
        number = self.pick(*(n for n in numbers if n >= 0 or self.dtype.kind != "u"))
        return {"scalar": number, "is_int": isinstance(number, int)}

    def array(self, shape, low=-3, high=3):
        """Quarters are exact in every float type, and bring ties, halves and zeros."""
        self.last_shape = list(shape)
        low = max(low, 0) if self.dtype.kind in "ub" else low
        quarters = self._values.randint(4 * low, 4 * high + 1, shape)
        return np.asarray(quarters / 4).astype(self.dtype)

    def uniform(self, shape, low, high):
        return self._values.uniform(low, high, shape).astype(self.dtype)

    def distinct(self, shape):
        self.use("float32", "float64", "int32", "int64")
        return self._values.permutation(int(np.prod(shape))).reshape(shape).astype(self.dtype)

    def attribute(self, name, description):
        """A value of the documented kind, or often the default."""
        if name in LEFT_ALONE or ("optional" in description and self.chance(0.4)):
            return DEFAULT
        if description.startswith("{"):
            words = re.findall(r"'(\w+)'", description.partition("}")[0])
            return self.pick(*(word for word in words if word != "bfloat16"))
        if description.startswith("boolean"):
            return self.pick(True, False, 1, 0, "true", "false")
        if description.startswith(("float", "double")):
            return self.pick(0.25, 0.75, 2)
        if name in AXES:
            return self.axis()
        return self.pick(1, 2) if description.startswith(("int", "long")) else DEFAULT


@dataclass
class Case:
    op: str
    inputs: dict
    attributes: dict

    def __str__(self):
        inputs = ", ".join(f"{array.dtype}{list(array.shape)}" for array in self.inputs.values())
        return f"{self.op}({inputs}) with {self.attributes}"

    def symbol(self):
        """MXNet adds a variable for each argument that is not given, such as a weight."""
        handle = ctypes.c_void_p()
        mx.base.check_call(mx.base._LIB.NNGetOpHandle(self.op.encode(), ctypes.byref(handle)))
        variables = {name: mx.sym.var(name) for name in self.inputs}
        positional = all(name.startswith("input") for name in variables)
        arguments = (list(variables.values()), None) if positional else (None, variables)
        keys, values = list(self.attributes), list(self.attributes.values())
        create = mx.sym._internal._symbol_creator
        return create(handle.value, *arguments, keys, values, "node", False, False)


def draw_case(op, seed, larger=False):
    draw = Draw(op, seed, larger)
    inputs, chosen = recipe_for(op)(draw)
    if isinstance(inputs, list):
        inputs = {f"input{i}": np.asarray(array) for i, array in enumerate(inputs)}
    arguments = mx.operator.get_operator_arguments(op)
    documented = {
        name: description
        for name, description in zip(arguments.names, arguments.types, strict=True)
        if not description.startswith(("NDArray", "Symbol"))
    }
    if op not in POORLY_DOCUMENTED:
        chosen = {name: value for name, value in chosen.items() if name in documented}
    drawn = {name: draw.attribute(name, text) for name, text in documented.items()} | chosen
    return Case(op, inputs, {name: value for name, value in drawn.items() if value is not DEFAULT})
