"""The kernels' cache, and what still works when numba does not."""

import ast
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import bpfit
from bpfit.core.engine.machine import jit

PACKAGE = Path(bpfit.__file__).parent
EVERY_KERNEL = """
import gc, numba, numpy, bpfit
x = numpy.linspace(0, 3, 12)
bpfit.train(x, x, epochs=2), bpfit.fit(x, numpy.sin(x), 0.1), bpfit.fit(x[:, None] ** [1, 2], numpy.sin(x))
kernels = [each for each in gc.get_objects() if isinstance(each, numba.core.registry.CPUDispatcher)]
print(sum(len(each.stats.cache_hits) for each in kernels), sum(len(each.stats.cache_misses) for each in kernels))
"""


def python(script, *arguments, **environment):
    command = [sys.executable, "-c", script, *map(str, arguments)]
    return subprocess.check_output(command, env=os.environ | environment, text=True).split()


def test_a_second_launch_compiles_nothing():
    python(EVERY_KERNEL)
    hits, misses = map(int, python(EVERY_KERNEL))
    assert hits >= 7 and misses == 0


def test_the_cache_watches_every_file_that_holds_a_kernel_or_that_a_kernel_imports():
    def imports(file):
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.ImportFrom) and node.module.startswith("bpfit."):
                module = PACKAGE.parent / node.module.replace(".", "/")
                places = [module / alias.name for alias in node.names] if module.is_dir() else [module]
                yield from (place.with_suffix(".py") for place in places)

    with_kernels = {file for file in PACKAGE.rglob("*.py") if Path(jit.__file__) in imports(file)}
    assert len(with_kernels) >= 3
    assert with_kernels | {other for file in with_kernels for other in imports(file)} <= set(jit.sources())


def test_an_edit_to_any_of_those_files_changes_the_caches_key(monkeypatch):
    read, digests = Path.read_bytes, {jit._sources_digest.__wrapped__()}
    for source in jit.sources():
        monkeypatch.setattr(Path, "read_bytes", lambda path, source=source: read(path) + b"#" * (path == source))
        digests.add(jit._sources_digest.__wrapped__())
    assert len(digests) == len(jit.sources()) + 1


def test_an_edit_to_a_callee_in_another_file_takes_effect(tmp_path):
    shutil.copytree(PACKAGE, tmp_path / "bpfit", ignore=shutil.ignore_patterns("__pycache__", "assets"))
    script = (
        "import numpy; from bpfit.core import network; from bpfit.core.engine import workspace;"
        "print(workspace.Workspace(network.Network((1, 1), ())).predict([2, 1], numpy.array([[5]])).item())"
    )
    assert python(script, PYTHONPATH=str(tmp_path)) == ["9.0"]
    products = tmp_path / "bpfit/core/engine/machine/products.py"
    products.write_bytes(products.read_bytes().replace(b"first = [a * b for", b"first = [a * b * 2 for"))
    assert python(script, PYTHONPATH=str(tmp_path)) == ["18.0"]


@pytest.mark.parametrize(
    "breakage",
    ["sys.modules['numba'] = sys.modules['llvmlite'] = None", "import numba.core.registry as r; del r.cpu_target"],
    ids=["absent", "changed"],
)
def test_saved_fits_open_predict_and_export_without_numba(tmp_path, breakage):
    x = np.linspace(1, 9, 30)
    (model := bpfit.train(x, np.sin(x), hidden="3,2", activation="z*sigmoid(2z)", epochs=3)).save(tmp_path / "a.bpfit")
    script = f"""
import sys, warnings; warnings.simplefilter("ignore"); {breakage}
import bpfit, bpfit.cli
model = bpfit.load(sys.argv[1])
model.export(sys.argv[2], "c")
print(model.advice().kind, model.scores()[0].rmse, model.predict(2.5), flush=True)
bpfit.cli.main(["predict", sys.argv[1], "2.5"])
"""
    kind, *numbers = python(script, tmp_path / "a.bpfit", tmp_path)
    assert kind == model.advice().kind and (tmp_path / "model.c").exists()
    assert list(map(float, numbers)) == pytest.approx([model.scores()[0].rmse, *[model.predict(2.5)] * 2], rel=1e-12)
