"""The examples, run as a user would run them."""

import csv
import random
import re
import shutil
import struct

import pytest

from mxforge.support.paths import project_root
from support.commands import assert_refused, run
from support.cpp import WARNINGS, compile_program
from support.debian import fashion_mnist

SOURCES = project_root() / "cpp-package/example"
ONE_THREAD = {"OMP_NUM_THREADS": 1, "OPENBLAS_NUM_THREADS": 1}
SMALL = ("--batch-size", 20, "--epochs", 3)
TINY = ("--batch-size", 10, "--max-batches", 1, "--epochs", 6, "--image-size", 32, "--lr", 1e-4)
TRAINING = {
    "mlp_cpu": SMALL,
    "mlp_gpu": (*SMALL, "--device", "cpu"),
    "mlp_csv": SMALL,
    "lenet": SMALL,
    "lenet_with_mxdataiter": SMALL,
    "resnet": (*SMALL, "--blocks", 1, "--max-batches", 3, "--lr", 0.01),
    "charRNN": (*SMALL, "--hidden", 32, "--length", 16, "--generate", 50),
    "alexnet": TINY,
    "googlenet": TINY,
    "inception_bn": TINY,
}


def pictures(count, generator):
    """Yield labels with noisy 28x28 images, in which the label decides where a bright band is."""
    for index in range(count):
        label = index % 10
        rows = [200 * (row // 2 == label + 2) for row in range(28)]
        yield label, bytes(row + generator.randrange(50) for row in rows for _ in range(28))


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    """A folder with every example's data. The two parts use the two spellings of MNIST's names."""
    folder = tmp_path_factory.mktemp("my data")
    generator = random.Random(1)
    for part, table, joint, count in [("train", "train", "-", 200), ("t10k", "test", ".", 50)]:
        labels, images = zip(*pictures(count, generator), strict=True)
        header = struct.pack(">4I", 0x803, count, 28, 28)
        (folder / f"{part}-images{joint}idx3-ubyte").write_bytes(header + b"".join(images))
        header = struct.pack(">2I", 0x801, count)
        (folder / f"{part}-labels{joint}idx1-ubyte").write_bytes(header + bytes(labels))
        rows = ([label, *image] for label, image in zip(labels, images, strict=True))
        text = "".join(",".join(map(str, row)) + "\n" for row in rows)
        (folder / f"mnist_{table}.csv").write_text(text)
    (folder / "input.txt").write_text("the quick brown fox jumps over the lazy dog\n" * 200)
    return folder


def column(name, output):
    return [float(value) for value in re.findall(rf"{name} (\S+)", output)]


def test_the_table_lists_every_example():
    assert {path.stem for path in SOURCES.glob("*.cpp")} == {*TRAINING, "mlp", "inference"}


def test_mlp_compiles_alone_and_learns_without_data(tmp_path):
    program = compile_program(SOURCES / "mlp.cpp", tmp_path / "mlp", *WARNINGS)
    output = run(program, cwd=tmp_path, env=ONE_THREAD).stdout
    assert column("test accuracy", output)[-1] > 0.97


@pytest.mark.slow
@pytest.mark.parametrize("source", sorted(SOURCES.glob("*.cpp")), ids=lambda path: path.stem)
def test_every_example_compiles_alone(source, tmp_path):
    assert "usage" in run(compile_program(source, tmp_path / "a", *WARNINGS), "--help").stdout


@pytest.mark.parametrize("name", TRAINING)
def test_training_lowers_the_loss(example, data, name):
    output = run(example(name), "--data", data, *TRAINING[name], env=ONE_THREAD).stdout
    losses = column("loss", output)
    assert losses[-1] < 0.9 * losses[0], output


@pytest.mark.parametrize("name", [*TRAINING, "inference"])
def test_help_and_missing_data(example, name, tmp_path):
    usage = run(example(name), "--help").stdout
    assert "--data" in usage
    assert "--device" in usage
    result = run(example(name), "--device=cpu", cwd=tmp_path, check=False)
    assert_refused(result, "Give --model" if name == "inference" else "Give --data")


def test_mlp_gpu_looks_for_a_gpu_before_its_data(example, tmp_path):
    result = run(example("mlp_gpu"), cwd=tmp_path, check=False)
    assert_refused(result, "no GPU")
    assert result.returncode == 1


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--epoch", "1"], "unknown option '--epoch'"),
        (["--epochs"], "needs a value"),
        (["--epochs", "1.5"], "whole number"),
        (["--batch-size=0"], "at least 1"),
        (["--batch-size", "5000"], "smaller --batch-size"),
        (["--device", "tpu"], "'tpu'"),
        (["--optimizer", "lion"], "'lion'"),
        (["--save", "no/such/folder"], "cannot write"),
    ],
)
def test_bad_options_are_refused(example, arguments, cause, tmp_path):
    assert_refused(run(example("mlp"), *arguments, cwd=tmp_path, check=False), cause)


@pytest.mark.parametrize(
    ("name", "file", "change", "cause"),
    [
        ("mlp_cpu", "train-images-idx3-ubyte", lambda old: old[:-1], "cut off"),
        ("lenet", "t10k-labels.idx1-ubyte", lambda old: b"<html>" + old, "format"),
        ("mlp_csv", "mnist_test.csv", lambda old: b"label,1x1\n" + old, "line 1 has 2 columns"),
        ("mlp_csv", "mnist_test.csv", lambda old: old[:-20], "line 50 has"),
        ("mlp_csv", "mnist_test.csv", lambda old: b"l" + old[1:], "line 1, column 1 holds 'l'"),
        ("mlp_csv", "mnist_test.csv", lambda old: old.replace(b"\n3,", b"\n,"), "line 4, column 1"),
        ("mlp_csv", "mnist_test.csv", lambda old: old.replace(b"\n3,", b"\n13,"), "--label-column"),
        ("mlp_csv", "mnist_test.csv", lambda old: old.replace(b",", b";"), "commas"),
        ("mlp_csv", "mnist_test.csv", lambda old: old.decode().encode("utf-16"), "ASCII"),
        ("charRNN", "input.txt", lambda old: old[:3], "too short"),
    ],
)
def test_damaged_data_is_refused(example, data, tmp_path, name, file, change, cause):
    shutil.copytree(data, tmp_path, dirs_exist_ok=True)
    (tmp_path / file).write_bytes(change((data / file).read_bytes()))
    assert_refused(run(example(name), "--data", tmp_path, check=False), cause)


def label_last(rows):
    return [[*row[1:], row[0]] for row in rows]


def numbered(rows):
    return [range(785), *rows]


PIXELS = [f"pixel{number}" for number in range(784)]
CSV_FORMS = {
    "label-last": (label_last, {}),
    "kaggle": (lambda rows: [["label", *PIXELS], *rows], {}),
    "capital-label": (lambda rows: [["Label", *range(784)], *rows], {}),
    "openml": (lambda rows: [[*PIXELS, "class"], *label_last(rows)], {}),
    "pandas": (numbered, {}),
    "pandas-concat": (lambda rows: [[*range(784), 0], *label_last(rows)], {}),
    "pandas-index": (lambda rows: [[i or "", *row] for i, row in enumerate(numbered(rows))], {}),
    "floats": (lambda rows: [[f"{float(cell):.3e}" for cell in row] for row in rows], {}),
    "quoted": (lambda rows: [["Label", *PIXELS], *rows], {"quoting": csv.QUOTE_ALL}),
    "empty-rows": (lambda rows: [[], *rows, [""] * 785], {}),
}


def csv_losses(example, data, folder, change, *options, **dialect):
    """Train on the files as a spreadsheet saves them, with a black corner as in real MNIST."""
    for path in data.glob("*.csv"):
        rows = [[row[0], 0, *row[2:]] for row in csv.reader(path.read_text().splitlines())]
        with (folder / path.name).open("w", encoding="utf-8-sig", newline="") as file:
            csv.writer(file, **dialect).writerows(change(rows))
    result = run(example("mlp_csv"), "--data", folder, *SMALL, *options, env=ONE_THREAD)
    return column("loss", result.stdout)


@pytest.mark.parametrize("form", CSV_FORMS)
def test_csv_in_any_usual_form_gives_the_same_losses(example, data, tmp_path, form):
    change, dialect = CSV_FORMS[form]
    plain = csv_losses(example, data, tmp_path, list, "--label-column=first", lineterminator="\n")
    assert plain[-1] < plain[0]
    assert csv_losses(example, data, tmp_path, change, **dialect) == plain


def test_csv_that_could_have_its_labels_at_either_end_is_refused(example, data, tmp_path):
    def both(rows):
        return [[int(i == 0), *row[1:]] for i, row in enumerate(label_last(rows))]

    assert csv_losses(example, data, tmp_path, both, "--label-column=last")
    result = run(example("mlp_csv"), "--data", tmp_path, check=False)
    assert_refused(result, "mnist_train.csv", "--label-column")


def test_inference_scores_a_saved_model_as_training_did(example, data, tmp_path):
    model = tmp_path / "my model"
    options = ("--data", data, "--batch-size", 10)
    trained = run(example("lenet"), *options, "--epochs=1", "--max-batches=5", "--save", model)
    scored = run(example("inference"), *options, "--model", model, "--threads", 3)
    assert column("test accuracy", scored.stdout) == column("test accuracy", trained.stdout)


@pytest.mark.slow
@pytest.mark.debian
def test_lenet_reaches_88_percent_on_fashion_mnist(example):
    output = run(example("lenet"), "--data", fashion_mnist(), "--epochs", 3).stdout
    assert column("test accuracy", output)[-1] >= 0.88, output
