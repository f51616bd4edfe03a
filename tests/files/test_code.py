import shutil
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings

import bpfit
from bpfit import cli
from bpfit.core.errors import InputError
from bpfit.files import disk
from bpfit.files.code import about, c, float_error, names, python
from fits import fits

STRICT = ["-Wall", "-Wextra", "-Wpedantic", "-Wdouble-promotion", "-Werror"]
needs_a_compiler = pytest.mark.skipif(not (shutil.which("gcc") and shutil.which("g++")), reason="needs gcc and g++")

DRIVER = """
#include <stdio.h>
#include "model.h"
int main(void) {{
    {real} x[{inputs}], y[{outputs}]; double value;
    for (int n = 0; scanf("%lf", &value) == 1; n++) {{
        x[n % {inputs}] = ({real})value;
        if ((n + 1) % {inputs}) continue;
        {call};
        for (int j = 0; j < {outputs}; j++) printf("%.17g ", (double)y[j]);
    }}
}}
"""


def build_and_run(folder, compiler, main, text=""):
    subprocess.run([*compiler, *STRICT, "model.c", main, "-lm", "-o", "program.exe"], cwd=folder, check=True)
    return subprocess.check_output([Path(folder, "program.exe")], input=text, text=True)


def predict_in_c(folder, fit, x):
    real = "float" if "float x" in Path(folder, "model.h").read_text(encoding="utf-8") else "double"
    call = "y[0] = model(x[0])" if fit.data.is_curve else "model(x, y)"
    widths = fit.network.widths
    Path(folder, "driver.c").write_text(DRIVER.format(real=real, inputs=widths[0], outputs=widths[-1], call=call))
    output = build_and_run(folder, ["gcc", "-std=c99"], "driver.c", " ".join(map(repr, x.ravel().tolist())))
    return np.array(output.split(), float).reshape(len(x), -1)


def assert_matches(fit, x, y):
    expected = fit.respond(x)
    assert (np.abs(y - expected) <= 1e-9 * float_error.y_ranges(fit) + 8 * np.spacing(np.abs(expected))).all()


@given(fits())
def test_the_python_module_matches_predict(fit):
    module, x = {}, about.probes(fit, 50)
    exec(python.generate(fit)["model.py"].encode(), module)
    assert_matches(fit, x, module["predict"](x).reshape(50, -1))
    assert module["predict"](fit.data.x).shape == fit.data.y.shape


@needs_a_compiler
@settings(max_examples=25)
@given(fits())
def test_c_in_double_matches_predict(fit):
    with tempfile.TemporaryDirectory() as folder:
        disk.write_files(Path(folder), c.generate(fit, precision="double").files)
        assert_matches(fit, x := about.probes(fit, 50), predict_in_c(folder, fit, x))


@needs_a_compiler
@settings(max_examples=15)
@given(fits())
def test_the_default_c_is_within_its_limit_and_passes_its_self_test_as_cpp(fit):
    with tempfile.TemporaryDirectory() as folder:
        disk.write_files(Path(folder), c.generate(fit).files)
        errors = predict_in_c(folder, fit, x := about.probes(fit, 500)) - fit.respond(x)
        assert (np.abs(errors) <= 1.5e-4 * float_error.y_ranges(fit)).all()
        assert build_and_run(folder, ["g++", "-x", "c++"], "model_test.c") == "ok\n"


@needs_a_compiler
def test_the_self_test_notices_a_wrong_network(tmp_path):
    bpfit.train(range(9), np.arange(9) ** 2).export(tmp_path, "c")
    assert build_and_run(tmp_path, ["gcc", "-std=c99"], "model_test.c") == "ok\n"
    source = tmp_path / "model.c"
    source.write_text(source.read_text().replace("z +=", "z -="))
    with pytest.raises(subprocess.CalledProcessError) as caught:
        build_and_run(tmp_path, ["gcc", "-std=c99"], "model_test.c")
    assert "FAILED" in caught.value.output


@pytest.mark.parametrize(
    ("x_shift", "y_shift", "precision"), [(0, 0, "float"), (1.7e9, 0, "double"), (0, 1e7, "double")]
)
def test_double_is_used_where_float_is_too_coarse(x_shift, y_shift, precision):
    x = np.linspace(0, 3600, 50)
    code = c.generate(bpfit.train(x + x_shift, 5 * np.sin(x / 600) + y_shift, optimizer="lm"))
    assert (code.precision, "0.01%" in code.note) == (precision, precision == "double")
    assert f"{precision} model({precision} x);" in code.files["model.h"]


@pytest.mark.parametrize("name", ["2fast", "a-b", "../up", "int", "expf", "y1", "class", "lambda", "温度"])
def test_names_that_would_not_compile_are_refused(name):
    with pytest.raises(InputError, match="name"):
        names.checked_name(name)


@needs_a_compiler
@pytest.mark.parametrize("tolerance", [0.5, 0.02])
def test_an_engineers_whole_job(tmp_path, tolerance):
    def celsius(ohms):  # Steinhart and Hart's equation, for a 10 kΩ thermistor
        return 1 / (1.129e-3 + 2.341e-4 * np.log(ohms) + 8.775e-8 * np.log(ohms) ** 3) - 273.15

    ohms = np.geomspace(340, 3.4e5, 34).round()
    (table := tmp_path / "ntc.csv").write_text("R,T\n" + "".join(f"{r},{celsius(r):.3f}\n" for r in ohms))
    assert cli.main(["fit", str(table), "--tolerance", str(tolerance), "--out", str(tmp_path)]) == 0
    assert cli.main(["export", str(tmp_path / "fit.bpfit"), "--format", "c", "--out", str(tmp_path)]) == 0
    x = np.concatenate([ohms, (ohms[1:] + ohms[:-1]) / 2])
    assert np.abs(predict_in_c(tmp_path, bpfit.load(tmp_path / "fit.bpfit"), x)[:, 0] - celsius(x)).max() <= tolerance
