"""A fit as a Python module that needs only numpy."""

import pprint
import textwrap
from collections.abc import Sequence

import numpy as np

from bpfit.core.arrays import Floats
from bpfit.core.formula.functions import FUNCTIONS
from bpfit.files.code.expressions import Writer
from bpfit.files.code.forms.form import Job


def _call(function: str, arguments: Sequence[str]) -> str:
    if function == "step":
        return f"np.heaviside({arguments[0]}, 0.0)"
    return f"np.{FUNCTIONS[function].numpy}({', '.join(arguments)})"


def _array(label: str, values: Floats) -> str:
    text = pprint.pformat(values.tolist(), width=100, compact=True)
    return (
        f"{label} = np.array({text})"
        if "\n" not in text
        else f"{label} = np.array(\n{textwrap.indent(text, '    ')}\n)"
    )


def files(job: Job, name: str) -> dict[str, str]:
    fit = job.fit
    writer, inputs = Writer(repr, _call, "_"), fit.network.widths[0]
    constants = [
        _array("X_MIN", fit.x_range[0]),
        _array("X_MAX", fit.x_range[1]),
        _array("X_CENTRE", fit.x_scale.centre),
        _array("X_SPREAD", fit.x_scale.divisor),
        _array("Y_CENTRE", fit.y_scale.centre),
        _array("Y_SPREAD", fit.y_scale.spread),
    ]
    rows = "rows"
    if isinstance(logs := fit.x_scale.log, tuple):
        constants.append(_array("X_IS_LOGGED", np.array(logs)))
        rows = "np.where(X_IS_LOGGED, np.log10(np.where(rows <= 0, X_MIN, rows)), rows)"
    elif logs:
        rows = "np.log10(np.where(rows <= 0, X_MIN, rows))"
    steps = [f"a = ({rows} - X_CENTRE) / X_SPREAD"]
    for at, layer in enumerate(fit.layers, 1):
        constants += [_array(f"WEIGHTS{at}", layer.weights), _array(f"THRESHOLDS{at}", layer.thresholds)]
        steps += [f"z = a @ WEIGHTS{at} - THRESHOLDS{at}", f"a = {writer.activation(layer.activation)}"]
    steps.append("return 10.0 ** (a * Y_SPREAD + Y_CENTRE)" if fit.y_scale.log else "return a * Y_SPREAD + Y_CENTRE")
    one_row, shapes = (
        ("0", "a number, or an array of shape (n,)") if inputs == 1 else ("1", f"an array of shape (n, {inputs})")
    )
    predict = [
        f'"""The outputs for x: {shapes}."""',
        "x = np.asarray(x, dtype=float)",
        f"if x.size != {inputs} * (len(x) if x.ndim > {one_row} else 1):",
        f'    raise ValueError("x must be {shapes}")',
        f"rows = x.reshape(-1, {inputs})",
        "y = _forward(rows)",
        "lost = np.isnan(y).any(axis=1)  # to overflow, far outside the range; the nearest valid input stands in",
        "y[lost] = _forward(rows[lost].clip(X_MIN, X_MAX))",
        *["y = y[:, 0]"] * (fit.data.y.ndim == 1),
        f"return y[0] if x.ndim == {one_row} else y",
    ]
    # Users' text starts on line 3, where no comment can declare an encoding.
    first, _blank, *details = [*job.description, "Outside the range, the output is a guess."]
    parts = [
        '"""A fit from BPFit. Call predict(x)."""\n\n' + "\n".join(f"# {line}" for line in [first, *details]),
        "import numpy as np",
        "\n".join(constants),
        *(f"\ndef {label}(u):\n    return {body}" for label, body in writer.helpers.items()),
        '\n@np.errstate(all="ignore")\ndef _forward(rows):\n' + textwrap.indent("\n".join(steps), "    "),
        "\ndef predict(x):\n" + textwrap.indent("\n".join(predict), "    "),
    ]
    return {f"{name}.py": "\n\n".join(parts) + "\n"}
