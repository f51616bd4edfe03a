"""One BP update told stage by stage, as equations with the real numbers in them."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import islice

import numpy as np

from bpfit.core.arrays import Floats, Indices
from bpfit.core.explain.step import Step
from bpfit.core.network import IDENTITY
from bpfit.i18n import _

INPUT, FORWARD, LOSS, DELTA, GRADIENT, UPDATE = range(6)
MOST_NEURONS = 12
_MOST_TERMS = 10
_SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")


def shown_neurons(width: int) -> Indices:
    """All of a narrow layer, or an even sample of a wide one."""
    return np.linspace(0, width - 1, width if width <= MOST_NEURONS else 8).round().astype(np.intp)


def number(value: float, digits: int = 4) -> str:
    return f"{value + 0.0:.{digits}g}".replace("-", "−")


def _factor(value: float) -> str:
    return f"({number(value)})" if value < 0 else number(value)


def _named(symbol: str, *indices: int) -> str:
    return symbol + ",".join(str(index + 1) for index in indices).translate(_SUBSCRIPTS)


def _sum(first: Floats, second: Floats) -> str:
    terms = [f"{_factor(a)}×{_factor(b)}" for a, b in islice(zip(first, second, strict=True), _MOST_TERMS)]
    return " + ".join(terms if len(first) <= _MOST_TERMS else [*terms[:3], "…"])


@dataclass(frozen=True)
class Stage:
    kind: int
    layer: int
    title: str
    equation: str
    lines: Callable[[], Iterator[str]]


class _Teller:
    def __init__(self, step: Step) -> None:
        self.step, self.fit = step, step.fit
        network = step.fit.network
        self.last = len(network.widths) - 1
        self.before, self.gradient, self.after = (
            [np.empty(0), *network.matrices(flat)] for flat in (step.fit.weights, step.gradient, step.weights_after)
        )

    def _neurons(self, layer: int) -> Indices:
        return shown_neurons(self.fit.network.widths[layer])

    def scaling(self) -> Iterator[str]:
        fit, step = self.fit, self.step
        for symbol, raw, scale, scaled in (
            ("x", fit.data.inputs, fit.x_scale, step.outputs[0]),
            ("y", fit.data.outputs, fit.y_scale, step.target),
        ):
            for i in shown_neurons(len(scaled)):
                value = number(raw[step.row, i], 10)
                if np.broadcast_to(scale.log, len(scaled))[i]:
                    value = f"log10({value})"
                is_rounding = abs(scale.centre[i]) <= 1e-12 * scale.divisor[i]
                shift = f"{value} − ({number(0 if is_rounding else scale.centre[i], 10)})"
                yield f"{_named(symbol, i)} = ({shift}) / {number(scale.divisor[i])} = {number(scaled[i])}"

    def forward(self, layer: int) -> Iterator[str]:
        signal, matrix = self.step.update.signals[layer - 1], self.before[layer]
        output_symbol = "ŷ" if layer == self.last else "a"
        for j in self._neurons(layer):
            terms = f"{_sum(matrix[:-1, j], signal.inputs[0])} − {_factor(matrix[-1, j])}"
            output, value = _named(output_symbol, j), number(signal.outputs[0, j])
            if self.fit.layers[layer - 1].activation == IDENTITY:
                yield f"{output} = {terms} = {value}"
            else:
                yield f"{_named('z', j)} = {terms} = {number(signal.sums[0, j])},  {output} = {value}"

    def loss(self) -> Iterator[str]:
        for j in self._neurons(self.last):
            output, target = self.step.outputs[-1][j], self.step.target[j]
            name = f"{_named('ŷ', j)} − {_named('y', j)}"
            yield f"{name} = {number(output)} − {_factor(target)} = {number(output - target)}"
        yield f"L = {number(self.step.update.loss)}"

    def deltas(self, layer: int) -> Iterator[str]:
        step, deltas = self.step, self.step.deltas
        slopes = step.update.signals[layer - 1].slopes[0]
        for j in self._neurons(layer):
            if layer == self.last:
                working = f"∂L/∂ŷ (ŷ = {number(step.outputs[-1][j])}, y = {number(step.target[j])})"
            else:
                working = f"[{_sum(self.before[layer + 1][j], deltas[layer + 1])}]"
            if self.fit.layers[layer - 1].activation != IDENTITY:
                working = f"{_factor(slopes[j])} × {working}"
            yield f"{_named('δ', j)} = {working} = {number(deltas[layer][j])}"

    def _weights(self, layer: int) -> Iterator[tuple[str, int, int]]:
        """Each shown weight's name, row and column. Row −1 holds the thresholds."""
        for j in self._neurons(layer):
            yield from ((_named("w", i, j), i, j) for i in self._neurons(layer - 1))
            yield _named("θ", j), -1, j

    def gradients(self, layer: int) -> Iterator[str]:
        inputs, deltas = np.append(self.step.outputs[layer - 1], -1), self.step.deltas[layer]
        for name, i, j in self._weights(layer):
            yield f"∂L/∂{name} = {_factor(inputs[i])}×{_factor(deltas[j])} = {number(self.gradient[layer][i, j])}"

    def updates(self, layer: int) -> Iterator[str]:
        for name, i, j in self._weights(layer):
            gradient, before, after = (each[layer][i, j] for each in (self.gradient, self.before, self.after))
            change = f"−{number(self.step.rate)}×{_factor(gradient)} = {number(-self.step.rate * gradient)}"
            yield f"Δ{name} = {change}:  {number(before, 6)} → {number(after, 6)}"


def layer_name(layer: int, last: int) -> str:
    return _("output layer") if layer == last else _("hidden layer {number}").format(number=layer)


def _applied(function: str, argument: str) -> str:
    """A name needs its argument; a formula has its own."""
    return f"{function}({argument})" if function.isidentifier() and function != argument else function


def _forward_equation(activation: str, is_output: bool) -> str:
    output = "ŷ" if is_output else "a"
    if activation == IDENTITY:
        return f"{output} = Σ w·x − θ"
    return f"z = Σ w·x − θ,   {output} = f(z) = {_applied(activation, 'z')}"


def _delta_equation(activation: str, is_output: bool, loss: str) -> str:
    slope = "" if activation == IDENTITY else "f′(z) · "
    if not is_output:
        return f"δ = {slope}Σ w·δ"
    return "δ = ∂L/∂ŷ = ŷ − y" if loss == "squared" and not slope else f"δ = {slope}∂L/∂ŷ"


def stages(step: Step) -> list[Stage]:
    tell, loss = _Teller(step), step.fit.settings.loss
    last, activations = tell.last, dict(enumerate((layer.activation for layer in step.fit.layers), 1))

    def stage(kind: int, layer: int, title: str, equation: str, lines: Callable[[int], Iterator[str]]) -> Stage:
        return Stage(kind, layer, title.format(layer=layer_name(layer, last)), equation, partial(lines, layer))

    told = [Stage(INPUT, 0, _("Scale the point"), _("scaled = (value − mean) / spread"), tell.scaling)]
    for layer in activations:
        equation = _forward_equation(activations[layer], layer == last)
        told.append(stage(FORWARD, layer, _("Forward: {layer}"), equation, tell.forward))
    equation = "L = ½(ŷ − y)²" if loss == "squared" else f"L = {_applied(loss, 'ŷ − y')}"
    told.append(Stage(LOSS, last, _("The loss"), equation, tell.loss))
    for layer in reversed(activations):
        equation = _delta_equation(activations[layer], layer == last, loss)
        told.append(stage(DELTA, layer, _("Backward: {layer}"), equation, tell.deltas))
    for layer in reversed(activations):
        told.append(stage(GRADIENT, layer, _("Gradients: {layer}"), "∂L/∂w = x·δ,   ∂L/∂θ = −δ", tell.gradients))
    for layer in reversed(activations):
        told.append(stage(UPDATE, layer, _("Update: {layer}"), "Δw = −η·∂L/∂w,   Δθ = −η·∂L/∂θ", tell.updates))
    return told


def caveats(step: Step) -> list[str]:
    notes = []
    if not step.fit.settings.is_plain_bp:
        notes.append(_("This is a plain BP step; the run itself updates in another way."))
    if max(step.fit.network.widths) > MOST_NEURONS:
        notes.append(_("Wide layers show 8 of their neurons."))
    return notes


def markdown(step: Step) -> str:
    title = _("One BP update of a {network} network at epoch {epoch}: point {point}, learning rate η = {rate}")
    parts = [
        "## "
        + title.format(network=step.fit.network, epoch=step.fit.epoch, point=step.row + 1, rate=number(step.rate)),
        " ".join(
            [
                _("In each layer, x is the output of the layer before, and w₁,₂ leads from its neuron 1 to neuron 2."),
                *caveats(step),
            ]
        ),
    ]
    for place, stage in enumerate(stages(step), 1):
        parts += [f"### {place}. {stage.title}", "\n".join(["```", stage.equation, "", *stage.lines(), "```"])]
    return "\n\n".join(parts) + "\n"
