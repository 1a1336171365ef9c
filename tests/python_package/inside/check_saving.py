"""No save destroys a file, and what is saved is the whole model."""

import errno
import json
import os
import pickle
import resource
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import mxnet as mx
import numpy as np
import pytest
from mxnet.base import _LIB, c_handle_array, c_str, c_str_array
from mxnet.contrib import amp
from mxnet.gluon import nn
from mxnet.gluon.contrib.estimator import CheckpointHandler, Estimator

X = mx.nd.arange(6).reshape((2, 3))


@contextmanager
def disk_with_room_for(size):
    """Make a write fail where it would take a file past `size` bytes."""
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def network(width=2, hybridize=True):
    net = nn.HybridSequential(prefix="net_")
    with net.name_scope():
        net.add(nn.Dense(width), nn.BatchNorm())
    net.initialize()
    net.hybridize(hybridize)
    net(X)
    return net


def module(width, kvstore=None):
    output = mx.sym.MakeLoss(mx.sym.FullyConnected(mx.sym.var("data"), num_hidden=width, name="fc"))
    made = mx.mod.Module(output, label_names=None)
    made.bind([("data", X.shape)])
    made.init_params()
    made.init_optimizer(kvstore, "adam")
    made.forward_backward(mx.io.DataBatch([X]))
    made.update()
    return made


def trainer(width):
    net = network(width)
    made = mx.gluon.Trainer(net.collect_params(), "adam")
    with mx.autograd.record():
        loss = net(X)
    loss.backward()
    made.step(1)
    return made


def save_in_numpy_mode(path, width):
    with mx.util.np_shape(), mx.util.np_array():
        mx.npx.save(path, mx.np.zeros(width))


def save_checkpoint(path, width):
    source = module(width)
    mx.model.save_checkpoint(path, 0, source.symbol, *source.get_params())


SAVES = {
    "arrays": lambda path, width: mx.nd.save(path, [mx.nd.zeros(width)]),
    "numpy": save_in_numpy_mode,
    "symbol": lambda path, width: mx.sym.var("x" * width).save(path),
    "parameters": lambda path, width: network(width).save_parameters(path),
    "parameter dict": lambda path, width: network(width).collect_params().save(path),
    "export": lambda path, width: network(width).export(path),
    "block": lambda path, width: network(width).save(path),
    "checkpoint": save_checkpoint,
    "module": lambda path, width: module(width).save_checkpoint(path, 0),
    "module states": lambda path, width: module(width).save_optimizer_states(path),
    "store": lambda path, width: module(width, mx.kv.create()).save_optimizer_states(path),
    "trainer": lambda path, width: trainer(width).save_states(path),
}


@pytest.mark.parametrize("missing", [8, 4000], ids=["the last bytes", "much"])
@pytest.mark.parametrize("kind", SAVES)
def check_a_full_disk_raises_and_keeps_the_old_files(kind, missing, tmp_path):
    path = str(tmp_path / "model")
    SAVES[kind](path, 5000)
    needed = max(map(len, contents(tmp_path).values()))
    SAVES[kind](path, 2)
    before = contents(tmp_path)
    with pytest.raises(OSError, match="model"), disk_with_room_for(needed - missing):
        SAVES[kind](path, 5000)
    assert contents(tmp_path) == before


@pytest.mark.parametrize("kind", SAVES)
def check_every_save_takes_a_path_object(kind, tmp_path):
    SAVES[kind](tmp_path / "model", 2)
    assert all(name.startswith("model") and data for name, data in contents(tmp_path).items())
    assert contents(tmp_path)


def check_every_load_takes_a_path_object(tmp_path):
    net, prefix = network(), tmp_path / "model"
    wanted = net(X).asnumpy()
    net.export(prefix)
    net.save(prefix)
    symbol, weights = tmp_path / "model-symbol.json", tmp_path / "model-0000.params"
    loaded = [mx.gluon.SymbolBlock.imports(symbol, "data", weights), network(), network()]
    loaded[1].load_parameters(tmp_path / "model-model.params")
    loaded[2].load(prefix)
    for block in loaded:
        assert (block(X).asnumpy() == wanted).all()
    assert mx.sym.load(symbol).list_inputs() == mx.np_symbol.load(symbol).list_inputs()
    save_in_numpy_mode(prefix, 3)
    with mx.util.np_shape(), mx.util.np_array():
        assert mx.npx.load(prefix)[0].shape == (3,)


@pytest.mark.parametrize("named", [True, False])
def check_the_bytes_are_those_that_the_library_writes(named, tmp_path):
    arrays = [X, X[1].astype("int8"), X.tostype("csr"), X.tostype("row_sparse")]
    names = ["a", "größe", "", "d"]
    mx.nd.save(str(tmp_path / "ours"), dict(zip(names, arrays, strict=True)) if named else arrays)
    keys = c_str_array(names) if named else None
    assert _LIB.MXNDArraySave(c_str(f"{tmp_path}/theirs"), 4, c_handle_array(arrays), keys) == 0
    assert (tmp_path / "ours").read_bytes() == (tmp_path / "theirs").read_bytes()
    symbol = network()(mx.sym.var("data"))
    symbol.save(f"file://{tmp_path}/ours")
    assert _LIB.MXSymbolSaveToFile(symbol.handle, c_str(f"{tmp_path}/theirs")) == 0
    assert (tmp_path / "ours").read_bytes() == (tmp_path / "theirs").read_bytes()


def check_a_failure_is_still_an_mxnet_error_and_names_the_file(tmp_path):
    with pytest.raises(mx.MXNetError) as raised:
        mx.nd.save(f"{tmp_path}/absent/file", X)
    assert (raised.value.errno, raised.value.filename) == (errno.ENOENT, f"{tmp_path}/absent/file")
    with pytest.raises(mx.MXNetError, match="directory"):
        mx.nd.save(str(tmp_path), X)


def check_a_link_and_a_mode_are_kept(tmp_path):
    file, link = tmp_path / ("f" * 255), tmp_path / "latest"
    file.write_text("old")
    file.chmod(0o640)
    link.symlink_to(file.name)
    mx.nd.save(str(link), X)
    assert link.is_symlink() and file.stat().st_mode & 0o777 == 0o640
    assert mx.nd.load(str(file))[0].shape == X.shape


def check_pipes_devices_and_open_files_get_the_bytes(tmp_path):
    mx.nd.save(f"{tmp_path}/file", X)
    wanted = (tmp_path / "file").read_bytes()
    os.mkfifo(pipe := tmp_path / "pipe")
    with ThreadPoolExecutor() as reader:
        received = reader.submit(pipe.read_bytes)
        mx.nd.save(str(pipe), X)
        assert received.result() == wanted
    with tempfile.NamedTemporaryFile() as named, tempfile.TemporaryFile() as nameless:
        mx.nd.save(named.name, X)
        mx.nd.save(f"/dev/fd/{nameless.fileno()}", X)
        assert named.read() == nameless.read() == wanted
    with pytest.raises(OSError, match="No space"):
        mx.nd.save("/dev/full", X)


def check_a_file_that_cannot_be_renamed_over_is_overwritten(tmp_path, monkeypatch):
    def refuse(*_):
        raise OSError(errno.EBUSY, "as for a file that is mounted into a container")

    path = str(tmp_path / "mounted")
    mx.nd.save(path, mx.nd.zeros(50))
    monkeypatch.setattr(Path, "replace", refuse)
    for size in (9000, 3):
        mx.nd.save(path, mx.nd.arange(size))
        assert mx.nd.load(path)[0].asnumpy().tolist() == list(range(size))
    assert [len(data) < 100 for data in contents(tmp_path).values()] == [True]


def check_a_disk_with_no_room_for_a_second_copy_still_takes_a_save(tmp_path, monkeypatch):
    def touch_elsewhere(path, *arguments, touch=Path.touch, **options):
        if path.parent == tmp_path:
            raise OSError(errno.ENOSPC, "No space left on device")
        touch(path, *arguments, **options)

    mx.nd.save(f"{tmp_path}/file", X)
    monkeypatch.setattr(Path, "touch", touch_elsewhere)
    mx.nd.save(f"{tmp_path}/file", -X)
    assert mx.nd.load(f"{tmp_path}/file")[0].min().asscalar() == -5


@pytest.mark.parametrize("step", ["nothing", "run and hybridize", "cast"])
def check_export_after_imports_keeps_the_weights(step, tmp_path):
    prefix = str(tmp_path / "net")
    network().export(prefix)
    before = contents(tmp_path)["net-0000.params"]
    net = mx.gluon.SymbolBlock.imports(f"{prefix}-symbol.json", "data", f"{prefix}-0000.params")
    if step == "run and hybridize":
        net(X)
        net.hybridize()
    elif step == "cast":
        net.cast("float32")
    net.export(prefix)
    assert contents(tmp_path)["net-0000.params"] == before


def check_export_of_a_layer_that_was_never_hybridized_has_its_weights(tmp_path):
    network(hybridize=False)[0].export(f"{tmp_path}/layer")
    assert len(mx.nd.load(f"{tmp_path}/layer-0000.params")) == 2


def check_export_without_weights_refuses_and_changes_nothing(tmp_path):
    network(3).export(f"{tmp_path}/other")
    network().export(f"{tmp_path}/net")
    before = contents(tmp_path)
    with pytest.raises(RuntimeError, match="not been initialized"):
        mx.gluon.SymbolBlock.imports(f"{tmp_path}/other-symbol.json", "data").export(
            f"{tmp_path}/net"
        )
    assert contents(tmp_path) == before


def count_casts(symbol_json):
    return [node["op"] for node in json.loads(symbol_json)["nodes"]].count("amp_cast")


def check_casts_are_kept_unless_their_removal_is_asked_for(tmp_path):
    options = {"target_dtype": "bfloat16", "ctx": mx.cpu(), "cast_optional_params": True}
    small = amp.convert_hybrid_block(network(), **options)
    small.export(f"{tmp_path}/export")
    symbol, weights, statistics = mx.model.load_checkpoint(f"{tmp_path}/export", 0)
    casts = count_casts((tmp_path / "export-symbol.json").read_text())
    assert casts > 0
    symbol.save(f"{tmp_path}/save-symbol.json")
    mx.model.save_checkpoint(f"{tmp_path}/checkpoint", 0, symbol, weights, statistics)
    texts = [path.read_text() for path in tmp_path.glob("*.json")]
    texts.append(pickle.loads(pickle.dumps(symbol)).tojson())
    assert list(map(count_casts, texts)) == [casts] * 4
    small.export(f"{tmp_path}/export", remove_amp_cast=True)
    assert count_casts((tmp_path / "export-symbol.json").read_text()) < casts


@pytest.mark.filterwarnings("ignore")
def check_the_estimator_deletes_only_its_oldest_checkpoint(tmp_path):
    samples = mx.gluon.data.ArrayDataset(np.ones((12, 3), "float32"), np.zeros(12, "float32"))
    (tmp_path / "model-epoch0batch0-notes.txt").write_text("mine")
    handler = CheckpointHandler(
        str(tmp_path), batch_period=1, epoch_period=None, max_checkpoints=10
    )
    estimator = Estimator(network(), mx.gluon.loss.SoftmaxCELoss(), context=mx.cpu())
    estimator.fit(mx.gluon.data.DataLoader(samples, 1), epochs=1, event_handlers=[handler])
    assert len(list(tmp_path.glob("*.params"))) == 10
    assert (tmp_path / "model-epoch0batch0-notes.txt").exists()


def check_a_record_file_that_does_not_fit_raises(tmp_path):
    writer = mx.recordio.MXRecordIO(f"{tmp_path}/set.rec", "w")
    writer.write(bytes(500))
    with pytest.raises(OSError, match=r"set\.rec"), disk_with_room_for(100):
        writer.close()
