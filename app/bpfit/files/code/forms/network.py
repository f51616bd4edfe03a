"""The network itself, in C."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from bpfit.core.arrays import Floats
from bpfit.core.fit import Fit
from bpfit.core.formula import kinds
from bpfit.core.formula.calculus import definition, evaluate_single
from bpfit.core.formula.functions import FUNCTIONS
from bpfit.core.formula.tree import Call, Tree, walk
from bpfit.files.code import probes
from bpfit.files.code.c_text import REALS, Source, braced, function
from bpfit.files.code.costs import DIVISION, Cost
from bpfit.files.code.expressions import Writer
from bpfit.files.code.forms.part import Phrase
from bpfit.files.code.options import DOUBLE
from bpfit.files.code.target import Pulse
from bpfit.i18n import N_

_ROWS_AT_ONCE = 2048
_OWN_CODE, _LAYER_CODE, _STEP_CODE = 110, 50, 6
"""Bytes."""


def _steps(tree: Tree) -> Counter[str]:
    """The operators and the functions of C that working out a formula takes."""
    steps: Counter[str] = Counter()
    for part in walk(tree):
        if isinstance(part, Call) and part.name == "pow" and part.arguments[1] == 2:
            steps["*"] += 1  # as compilers do it
        elif isinstance(part, Call):
            entry = FUNCTIONS[part.name]
            steps += _steps(definition(entry.body)) if entry.body else Counter([entry.c or part.name])
    return steps


def _activation_cost(text: str, neurons: int) -> Cost:
    steps = _steps(kinds.activation(text))
    library = {entry.c for entry in FUNCTIONS.values()} - {"fabs"} | {DIVISION}
    calls = Counter({name.replace("log1p", "log"): neurons * steps[name] for name in steps if name in library})
    return Cost(0, _STEP_CODE * steps.total(), neurons * steps.total() - calls.total(), calls)


@dataclass(frozen=True, eq=False)
class Network:
    fit: Fit
    precision: str

    @property
    def title(self) -> Phrase:
        return Phrase(N_("the {network} network"), {"network": self.fit.network})

    @property
    def stack(self) -> int:
        """Bytes of arrays."""
        return int(np.dtype(REALS[self.precision]).itemsize) * sum(self.fit.network.widths)

    @property
    def cost(self) -> Cost:
        fit, (inputs, *_hidden, outputs) = self.fit, self.fit.network.widths
        constants = np.dtype(REALS[self.precision]).itemsize * (fit.network.size + 4 * inputs + 2 * outputs)
        calls = Counter({DIVISION: inputs, "log10": sum(probes.logs(fit)), "pow": outputs * bool(fit.y_scale.log)})
        cost = Cost(constants, _OWN_CODE, inputs + 3 * outputs, +calls)
        for layer in fit.layers:
            cost += Cost(
                0, _LAYER_CODE, 2 * layer.weights.size, overhead=6 * layer.weights.size + 30 * len(layer.thresholds)
            )
            cost += _activation_cost(layer.activation, len(layer.thresholds))
        return cost

    @np.errstate(all="ignore")
    def _fits_in_float(self) -> bool:
        fit = self.fit
        trees = (kinds.activation(layer.activation) for layer in fit.layers)
        literals = [part for tree in trees for part in walk(tree) if isinstance(part, float)]
        numbers = np.concatenate([fit.weights, fit.x_scale.spread, fit.x_range.ravel(), literals])
        return bool(np.isfinite(numbers.astype(np.float32)).all())

    @np.errstate(all="ignore")
    def _run_in_float(self, x: Floats) -> Any:
        fit, single = self.fit, np.float32
        signal: Any = np.where(fit.x_scale.log, np.log10(single(x)), single(x))
        signal = ((signal - single(fit.x_scale.centre)) / single(fit.x_scale.divisor)).T
        for layer in fit.layers:
            sums = np.tile(-layer.thresholds.astype(single)[:, None], len(x))
            for inputs, weights in zip(signal, layer.weights.astype(single), strict=True):
                sums += weights[:, None] * inputs
            signal = evaluate_single(kinds.activation(layer.activation), sums)
        y = signal.T * single(fit.y_scale.spread) + single(fit.y_scale.centre)
        return single(10) ** y if fit.y_scale.log else y

    def run(self, x: Floats, pulse: Pulse) -> Floats:
        """What the C gives, followed step by step; infinite if its constants overflow."""
        if self.precision == DOUBLE:
            return self.fit.respond(x)
        y = np.full((len(x), self.fit.network.widths[-1]), np.inf)
        for start in range(0, len(x) if self._fits_in_float() else 0, _ROWS_AT_ONCE):
            pulse()
            y[start : start + _ROWS_AT_ONCE] = self._run_in_float(x[start : start + _ROWS_AT_ONCE])
        return y

    def _element(self, source: Source, word: str, values: Floats, index: str) -> str:
        stored = values.astype(REALS[self.precision])
        return source.read(source.constant(word, stored) + index, stored)

    def _call(self, source: Source, name: str, arguments: Sequence[str]) -> str:
        real, one = self.precision, source.number(1)
        if name == "step":
            return f"({real})(({arguments[0]}) > {source.number(0)})"
        if name != "log1p":
            return source.call(FUNCTIONS[name].c, *arguments)
        body = [f"{real} sum = {one} + u;", f"return {source.call('log', 'sum')} - ((sum - {one}) - u) / sum;"]
        remark = "/* avr-libc has no log1p. The second term gives back what rounding the sum lost. */\n"
        source.define(remark + function(f"static {real} {source.name}_log1p({real} u)", body))
        return f"{source.name}_log1p({arguments[0]})"

    def _scale_inputs(self, source: Source) -> str:
        fit, logs = self.fit, probes.logs(self.fit)
        x = "x" if fit.data.is_curve else "x[i]"
        if any(logs):
            logged = source.call("log10", f"{x} <= {source.number(0)} ? {self._limit(source, 'min')} : {x}")
            if not all(logs):
                flag = self._element(source, "x_is_logged", np.array(logs, float), "[i]")
                logged = f"({flag} > {source.number(0)} ? {logged} : {x})"
            x = logged
        centre = self._element(source, "x_centre", fit.x_scale.centre, "[i]")
        spread = self._element(source, "x_spread", fit.x_scale.divisor, "[i]")
        return (
            "/* Scaling is a step of its own: folded into the weights, it would cost digits. */\n"
            f"for (i = 0; i < {len(logs)}; i++)\n    a0[i] = ({x} - {centre})\n        / {spread};\n"
        )

    def _limit(self, source: Source, end: str) -> str:
        """Of input i."""
        if self.fit.data.is_curve:
            return source.limit(end, 0, 1)
        return self._element(source, f"x_{end}", self.fit.x_range[int(end == "max")], "[i]")

    def _forward(self, source: Source) -> list[str]:
        fit, real, widths = self.fit, self.precision, self.fit.network.widths
        writer = Writer(source.number, lambda name, arguments: self._call(source, name, arguments), f"{source.name}_")
        arrays = ", ".join(f"a{layer}[{width}]" for layer, width in enumerate(widths))
        steps = [f"{real} {arrays};\nint i, j;\n", self._scale_inputs(source)]
        for at, layer in enumerate(fit.layers, 1):
            weight = self._element(source, f"weights{at}", layer.weights.T, "[j][i]")
            threshold = self._element(source, f"thresholds{at}", layer.thresholds, "[j]")
            neuron = [
                f"{real} z = -{threshold};",
                f"for (i = 0; i < {widths[at - 1]}; i++)\n    z += {weight} * a{at - 1}[i];",
                f"a{at}[j] = {writer.activation(layer.activation)};",
            ]
            steps.append(braced(f"for (j = 0; j < {widths[at]}; j++) ", neuron) + "\n")
        index = "[0]" if fit.data.is_curve else "[j]"
        spread = self._element(source, "y_spread", fit.y_scale.spread, index)
        result = (
            f"a{len(fit.layers)}{index} * {spread} + {self._element(source, 'y_centre', fit.y_scale.centre, index)}"
        )
        result = source.call("pow", source.number(10), result) if fit.y_scale.log else result
        for label, body in writer.helpers.items():
            source.define(function(f"static {real} {label}({real} u)", [f"return {body};"]))
        if fit.data.is_curve:
            return [*steps, f"return {result};"]
        return [*steps, f"for (j = 0; j < {widths[-1]}; j++)\n    y[j] = {result};"]

    def write(self, source: Source, signature: str) -> list[str]:
        """The statements of the function with that signature."""
        real, forward, (inputs, *_hidden, outputs) = self.precision, f"{source.name}_forward", self.fit.network.widths
        low, high = self._limit(source, "min"), self._limit(source, "max")
        source.define(
            function("static " + signature.replace(f" {source.name}(", f" {forward}("), self._forward(source))
        )
        remark = "/* Far outside the range, overflow can end in NaN. The nearest valid input then stands in. */"
        if self.fit.data.is_curve:
            nearest = f"x < {low} ? {low} : x > {high} ? {high} : x"
            return [f"{real} y = {forward}(x);\n", remark, f"return y == y ? y : {forward}({nearest});"]
        clamp = [f"{real} low = {low}, high = {high};", "nearest[i] = x[i] < low ? low : x[i] > high ? high : x[i];"]
        return [
            f"{real} nearest[{inputs}];\nint i;\n",
            remark,
            braced(f"for (i = 0; i < {inputs}; i++) ", clamp),
            f"{forward}(x, y);",
            f"for (i = 0; i < {outputs}; i++)\n    if (y[i] != y[i])\n        {forward}(nearest, y);",
        ]
