"""One BP update told stage by stage, as equations with the real numbers in them."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING

import numpy as np

from bpfit.core.arrays import Floats, Indices
from bpfit.i18n import _

if TYPE_CHECKING:
    from bpfit.core.explain.step import Step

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
    def __init__(self, step: "Step") -> None:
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
                centre = scale.centre[i] * (abs(scale.centre[i]) > 1e-12 * scale.divisor[i])  # or it is rounding
                shift = f"{f'log10({value})' if scale.log else value} − {number(centre, 10).join('()')}"
                yield f"{_named(symbol, i)} = ({shift}) / {number(scale.divisor[i])} = {number(scaled[i])}"

    def forward(self, layer: int) -> Iterator[str]:
        step, matrix = self.step, self.before[layer]
        for j in self._neurons(layer):
            terms, output = (
                f"{_sum(matrix[:-1, j], step.outputs[layer - 1])} − {_factor(matrix[-1, j])}",
                step.outputs[layer][j],
            )
            if layer == self.last:
                yield f"{_named('ŷ', j)} = {terms} = {number(output)}"
            else:
                total = number(step.sums[layer][j])
                yield f"{_named('z', j)} = {terms} = {total},  {_named('a', j)} = {number(output)}"

    def loss(self) -> Iterator[str]:
        for j in self._neurons(self.last):
            output, target = self.step.outputs[-1][j], self.step.target[j]
            name = f"{_named('ŷ', j)} − {_named('y', j)}"
            yield f"{name} = {number(output)} − {_factor(target)} = {number(output - target)}"
        yield f"L = {number(self.step.loss)}"

    def deltas(self, layer: int) -> Iterator[str]:
        step = self.step
        for j in self._neurons(layer):
            if layer == self.last:
                working = f"∂L/∂ŷ (ŷ = {number(step.outputs[-1][j])}, y = {number(step.target[j])})"
            else:
                working = (
                    f"{_factor(step.slopes[layer][j])} × [{_sum(self.before[layer + 1][j], step.deltas[layer + 1])}]"
                )
            yield f"{_named('δ', j)} = {working} = {number(step.deltas[layer][j])}"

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


def stages(step: "Step") -> list[Stage]:
    tell, settings = _Teller(step), step.fit.settings
    last = tell.last

    def each(
        kind: int, title: str, equation: Callable[[int], str], lines: Callable[[int], Iterator[str]]
    ) -> list[Stage]:
        layers = range(1, last + 1) if kind == FORWARD else range(last, 0, -1)
        return [
            Stage(kind, at, title.format(layer=layer_name(at, last)), equation(at), partial(lines, at)) for at in layers
        ]

    def forward(layer: int) -> str:
        if layer == last:
            return "ŷ = Σ w·x − θ"
        activation = step.fit.network.activations[layer - 1]
        return f"z = Σ w·x − θ,   a = f(z) = {activation}{'(z)' * (activation != 'z' and activation.isidentifier())}"

    squared = settings.loss == "squared"
    loss = "½(ŷ − y)²" if squared else f"{settings.loss}{'(ŷ − y)' * settings.loss.isidentifier()}"
    output_delta = "δ = ∂L/∂ŷ" + " = ŷ − y" * squared
    return [
        Stage(INPUT, 0, _("Scale the point"), _("scaled = (value − mean) / spread"), tell.scaling),
        *each(FORWARD, _("Forward: {layer}"), forward, tell.forward),
        Stage(LOSS, last, _("The loss"), f"L = {loss}", tell.loss),
        *each(
            DELTA, _("Backward: {layer}"), lambda at: output_delta if at == last else "δ = f′(z) · Σ w·δ", tell.deltas
        ),
        *each(GRADIENT, _("Gradients: {layer}"), lambda _at: "∂L/∂w = x·δ,   ∂L/∂θ = −δ", tell.gradients),
        *each(UPDATE, _("Update: {layer}"), lambda _at: "Δw = −η·∂L/∂w,   Δθ = −η·∂L/∂θ", tell.updates),
    ]


def caveats(step: "Step") -> list[str]:
    notes = [] if step.is_the_runs_own else [_("This is a plain BP step; the run itself updates in another way.")]
    wide = max(step.fit.network.widths) > MOST_NEURONS
    return notes + [_("Wide layers show 8 of their neurons.")] * wide


def markdown(step: "Step") -> str:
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
