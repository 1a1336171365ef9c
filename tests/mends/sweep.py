"""Usage: sweep.py ORACLE SEEDS [FAMILY...]. Runs seeded networks in every way that MXNet offers.

The oracle is a run of Apache's library with MXNET_MKLDNN_ENABLED=0 and no fusion. It has every
gradient written and applies the requests itself, so that it relies on no operator to add to one.
That run writes the file ORACLE. Any other run writes how it differs to ORACLE.json.
"""

import json
import pickle
import sys
from pathlib import Path
from random import Random

import mxnet as mx
import numpy as np
from networks import FAMILIES, IS_ORACLE


def noise(random, name, shape):
    values = np.random.RandomState(random.getrandbits(32)).uniform(-1, 1, shape)
    if name.endswith("label"):
        return mx.nd.array(values > 0)
    return mx.nd.array(values + 1.5 if name.endswith("var") else values / 2)


def inputs_of(net, random):
    arguments, _, states = net.infer_shape()
    names = (*net.list_arguments(), *net.list_auxiliary_states())
    shapes = dict(zip(names, (*arguments, *states), strict=True))
    return {name: noise(random, name, shapes[name]) for name in sorted(shapes)}


def requests_of(net, random):
    """Return the requests of the inputs that ask for a gradient."""
    names = sorted(name for name in net.list_arguments() if not name.endswith("label"))
    chosen = random.sample(names, random.randint(1, len(names)))
    return {name: random.choice(["write", "add"]) for name in chosen}


def bind(net, inputs, gradients=None, requests="null"):
    arguments = {name: inputs[name] for name in net.list_arguments()}
    states = {name: inputs[name] for name in net.list_auxiliary_states()}
    return net.bind(mx.cpu(), arguments, gradients, requests, states)


def numbers(title, arrays):
    named = arrays.items() if isinstance(arrays, dict) else enumerate(arrays)
    return {f"{title} {name}": array.asnumpy() for name, array in named}


def inference(net, random):
    """Predict, and again after each input in turn has changed."""
    inputs = inputs_of(net, random)
    executor = bind(net, inputs)
    results = numbers("output", executor.forward())
    for name, array in inputs.items():
        array[:] = noise(random, name, array.shape)
        results |= numbers(f"after a new {name}, output", executor.forward())
    return results | numbers("input", inputs)


def statistics(net, random):
    """Run in training mode with no gradients, so that BatchNorm takes those of the batch."""
    executor = bind(net, inputs_of(net, random))
    results = numbers("output", executor.forward(is_train=True))
    return results | numbers("later output", executor.forward())


class Gradients:
    """The arrays that MXNet is given, and what a user would then find in them."""

    def __init__(self, net, inputs, random):
        self._wanted = requests_of(net, random)
        self._found = {name: noise(random, name, inputs[name].shape) for name in self._wanted}
        if IS_ORACLE:
            self.requests = dict.fromkeys(net.list_arguments(), "write")
            self.arrays = {name: mx.nd.zeros_like(inputs[name]) for name in self.requests}
        else:
            self.requests, self.arrays = self._wanted, self._found

    def after_backward(self):
        for name, request in self._wanted.items() if IS_ORACLE else ():
            earlier = self._found[name] if request == "add" else 0
            self._found[name] = earlier + self.arrays[name]
        return self._found


def training(net, random):
    inputs = inputs_of(net, random)
    gradients = Gradients(net, inputs, random)
    executor = bind(net, inputs, gradients.arrays, gradients.requests)
    results = {}
    for step in ("first", "second"):
        outputs = executor.forward(is_train=True)
        results |= numbers(f"{step} output", outputs)
        executor.backward([noise(random, "", output.shape) for output in outputs])
        results |= numbers(f"{step} gradient", gradients.after_backward())
        for name, array in inputs.items():
            array[:] = noise(random, name, array.shape)
    return results


def autograd(net, random):
    """As Gluon trains a hybridized block."""
    inputs = inputs_of(net, random)
    gradients = Gradients(net, inputs, random)
    for name, request in gradients.requests.items():
        mx.autograd.mark_variables(inputs[name], gradients.arrays[name], request)
    static = random.random() < 0.5 and not IS_ORACLE
    block = mx.nd.CachedOp(net, [("static_alloc", static), ("static_shape", static)])
    with mx.autograd.record():
        outputs = block(*(inputs[name] for name in net.list_inputs()))
        outputs = outputs if isinstance(outputs, list) else [outputs]
        loss = mx.nd.add_n(*((each * noise(random, "", each.shape)).sum() for each in outputs))
    results = numbers("output", outputs)
    loss.backward()
    return results | numbers("gradient", gradients.after_backward())


def run(family, seed, way):
    """Return the network as JSON, and its numbers or the library's refusal."""
    random = Random(f"{family} {seed}")
    with mx.name.NameManager():
        net = FAMILIES[family](random)
    try:
        if any(min(shape) <= 0 for shape in net.infer_shape()[1]):
            raise ValueError("the window is larger than the input")
        return net.tojson(), way(net, random)
    except (mx.MXNetError, ValueError) as error:
        return net.tojson(), str(error).strip().splitlines()[-1]


def differences(expected, found):
    """Name the first wrong result of each case that the oracle could compute."""
    for case, (_, wanted) in expected.items():
        network, got = found[case]
        if isinstance(wanted, str) or any(np.isnan(each).any() for each in wanted.values()):
            continue
        wrong = got if isinstance(got, str) else first_difference(wanted, got)
        yield case, wrong and f"{wrong} in {' '.join(network.split())}"


def first_difference(wanted, got):
    for name, values in wanted.items():
        tolerance = 1e-4 * np.abs(values).max(initial=1)
        if values.shape != got[name].shape or not np.allclose(got[name], values, 1e-3, tolerance):
            return name
    return None


WAYS = (inference, statistics, training, autograd)

if __name__ == "__main__":
    oracle_file, seeds, *families = sys.argv[1:]
    results = {}
    for family in families or FAMILIES:
        for seed in range(int(seeds)):
            print(family, seed, file=sys.stderr)  # Names the case that crashes.
            results |= {(family, seed, way.__name__): run(family, seed, way) for way in WAYS}
    if IS_ORACLE:
        Path(oracle_file).write_bytes(pickle.dumps(results))
    else:
        verdicts = dict(differences(pickle.loads(Path(oracle_file).read_bytes()), results))
        faults = [f"{case}: {fault}" for case, fault in verdicts.items() if fault]
        Path(f"{oracle_file}.json").write_text(
            json.dumps({"compared": len(verdicts), "faults": faults})
        )
