"""The settings of a training run."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import model_validator

from bpfit.core import given_weights
from bpfit.core.errors import InputError
from bpfit.core.formula import kinds
from bpfit.core.formula.functions import ACTIVATIONS, ALIASES, CROSS_ENTROPY, LOSSES
from bpfit.core.network import IDENTITY, Network
from bpfit.core.options import (
    AUTO,
    PER_INPUT,
    Option,
    OptionError,
    Options,
    as_text,
    choice,
    is_none,
    real,
    refusal,
    switch,
    whole,
)
from bpfit.core.rows import read_share
from bpfit.core.scaling import Logs
from bpfit.i18n import N_, _

MAX_LAYERS, MAX_WIDTH, MAX_WEIGHTS, MAX_LM_WEIGHTS, MAX_EPOCHS = 8, 1024, 100_000, 2000, 1_000_000

GROW = N_("grow")
_INITS = (N_("spread"), N_("uniform"), N_("gentle"), GROW)
GROWN_ACTIVATIONS = ("sigmoid", "gaussian", "sin")

_OPTIMIZER_DEFAULTS: dict[str, dict[str, Any]] = {
    "sgd": {"epochs": 520, "batch_size": 1, "weight_decay": 0.0},
    "adam": {"epochs": 520, "batch_size": 32, "weight_decay": 0.0},
    "lm": {"epochs": 60, "batch_size": 1, "weight_decay": AUTO},
}


def _read_hidden(value: Any) -> tuple[int, ...]:
    if isinstance(value, str):
        text = unicodedata.normalize("NFKC", value).strip("()[] ,").lower()
        value = [] if text in ("", "none") else re.split(r"\s*[,;、]\s*|\s+", text)
    widths = list(value) if isinstance(value, Iterable) else [value]
    if len(widths) > MAX_LAYERS:
        raise InputError(_("At most {limit} hidden layers are possible").format(limit=MAX_LAYERS))
    return tuple(map(whole(1, MAX_WIDTH), widths))


def _tidy(text: Any) -> str:
    tidy = " ".join(str(text).split())
    name = re.sub("[- ]", "_", tidy.lower())
    name = ALIASES.get(name, name)
    return name if name in (*ACTIVATIONS, *LOSSES) else tidy


def split_list(text: str) -> list[str]:
    """At the commas that are outside all brackets."""
    parts, depth = [""], 0
    for character in text:
        depth += (character in "([{（【") - (character in ")]}）】")
        if character in ",，;" and depth == 0:
            parts.append("")
        else:
            parts[-1] += character
    return parts


def _read_activation(value: Any) -> str | tuple[str, ...]:
    texts = tuple(map(_tidy, value if isinstance(value, list | tuple) and value else split_list(str(value))))
    if len(texts) > MAX_LAYERS:
        raise InputError(_("At most {limit} hidden layers are possible").format(limit=MAX_LAYERS))
    for text in texts:
        kinds.activation(text)
    return texts[0] if len(set(texts)) == 1 else texts


def _read_output_activation(value: Any) -> str:
    kinds.activation(text := _tidy(value))
    return text


def _read_goal(value: Any) -> float | str | None:
    return None if is_none(value) else real(N_("a number from 0 up, or none"), lambda goal: goal >= 0)(value)


def _read_init(value: Any) -> str:
    if (name := str(value).strip().lower()) in _INITS:
        return name
    if isinstance(value, str):
        ends = re.split(r"\.{2,}|[,~]", unicodedata.normalize("NFKC", value).strip("()[] "))
    else:
        ends = list(value) if isinstance(value, Iterable) else []
    with suppress(ValueError):
        low, high = (float(real("", lambda end: abs(end) <= given_weights.LARGEST)(end)) for end in ends)
        if low <= high:
            return f"{as_text(low)}..{as_text(high)}"
    raise refusal(_("{names}, or a range such as -0.1..0.1").format(names=" / ".join(map(_, _INITS))), value)


def _read_loss(value: Any) -> str:
    kinds.loss(text := _tidy(value))
    return text


def _read_log_x(value: Any) -> bool | tuple[str, ...]:
    """On, off, or some inputs: by name, as x1, x2, ..., or by index from 0."""
    with suppress(InputError):
        return switch(value)
    inputs = [word.strip() for word in split_list(value)] if isinstance(value, str) else value
    if not isinstance(inputs, Iterable):
        raise refusal("on / off", value)
    inputs = list(inputs)
    if inputs and all(isinstance(each, bool | np.bool_) for each in inputs):
        inputs = [index for index, is_logged in enumerate(inputs) if is_logged]
    return tuple(each if isinstance(each, str) else f"x{whole(0, 10**4)(each) + 1}" for each in inputs) or False


def _can_grow(values: Mapping[str, Any]) -> bool:
    one_layer = len(values["hidden"]) == 1 and values["activation"] in GROWN_ACTIVATIONS
    plain = values["loss"] == "squared" and values["output_activation"] in (IDENTITY, "relu") and not values["start"]
    return one_layer and plain and values["optimizer"] == "lm" and values["committee"] == 1


class Settings(Options):
    hidden: Annotated[
        tuple[int, ...],
        Option(
            N_("Hidden layers"),
            N_("Neurons in each hidden layer, such as 10 or 10,10. More neurons can follow more bends."),
            _read_hidden,
        ),
    ] = (10,)
    activation: Annotated[
        str | tuple[str, ...],
        Option(
            N_("Activation"),
            N_(
                "The curve that each hidden neuron applies to its sum: a name, or a formula in z such as "
                "z*sigmoid(2z). Give one for all layers, or one each with commas between."
            ),
            _read_activation,
            ACTIVATIONS,
        ),
    ] = "sigmoid"
    output_activation: Annotated[
        str,
        Option(
            N_("Output activation"),
            N_(
                "The curve that each output neuron applies to its sum. identity suits measurements, and sigmoid "
                "yes-or-no answers. y that lies beyond the curve's range is scaled into it."
            ),
            _read_output_activation,
            ACTIVATIONS,
        ),
    ] = IDENTITY
    loss: Annotated[
        str,
        Option(
            N_("Loss function"),
            N_(
                "How a miss is scored: a name, or a formula in y and y_hat. "
                "Outliers pull less on absolute, huber and log_cosh than on squared. "
                "cross_entropy is for yes-or-no answers, and makes the output a sigmoid."
            ),
            _read_loss,
            tuple(LOSSES),
        ),
    ] = "squared"
    optimizer: Annotated[
        str,
        choice(
            N_("Optimiser"),
            N_(
                "How gradients become updates. sgd is plain back-propagation; adam adapts each weight's step; "
                "lm (Levenberg–Marquardt) is the most accurate for small networks."
            ),
            *_OPTIMIZER_DEFAULTS,
        ),
    ] = "sgd"
    learning_rate: Annotated[
        float | Literal["auto"],
        Option(
            N_("Learning rate"),
            N_("The size of each update. Too small learns slowly; too large never settles. auto finds a safe one."),
            real(N_("a number above 0, or auto"), lambda rate: rate > 0, (AUTO,)),
        ),
    ] = "auto"
    schedule: Annotated[
        str,
        choice(
            N_("Schedule"),
            N_("decay lowers the learning rate to 0 over the second half, so the fit settles. constant never does."),
            N_("decay"),
            N_("constant"),
        ),
    ] = "decay"
    epochs: Annotated[
        int, Option(N_("Epochs"), N_("How many times training goes through all the points."), whole(1, MAX_EPOCHS))
    ] = 520
    goal: Annotated[
        float | None,
        Option(
            N_("Error goal"),
            N_("Stop at the first epoch whose mean squared error on the training points, in y's units, is this low."),
            _read_goal,
        ),
    ] = None
    batch_size: Annotated[
        int, Option(N_("Batch size"), N_("How many points' gradients are averaged for each update."), whole(1, 10**7))
    ] = 1
    momentum: Annotated[
        float,
        Option(
            N_("Momentum"),
            N_("The share of each update that carries over into the next. Try 0.9."),
            real(N_("a number from 0 to below 1"), lambda share: 0 <= share < 1),
        ),
    ] = 0.0
    weight_decay: Annotated[
        float | Literal["auto", "per-input"],
        Option(
            N_("Weight decay"),
            N_(
                "Pulls the weights towards 0, which smooths the curve. With lm, auto finds the right amount, "
                "and per-input finds one for each input, which silences useless ones."
            ),
            real(N_("a number from 0 up, auto or per-input"), lambda decay: decay >= 0, (AUTO, PER_INPUT)),
        ),
    ] = 0.0
    init: Annotated[
        str,
        Option(
            N_("Starting weights"),
            N_(
                "spread places the neurons' bends across the data. uniform draws every weight from 0 to 1; "
                "or type a range of your own, such as -0.1..0.1. "
                "With lm, gentle starts from softer bends, "
                "and grow adds neurons epoch by epoch where the errors are largest."
            ),
            _read_init,
            _INITS,
        ),
    ] = "spread"
    start: Annotated[
        given_weights.Start | None,
        Option(
            N_("Given weights"),
            N_("Start from weights of your own: (weights, thresholds) for each layer, or a weights.txt."),
            given_weights.read,
            show=given_weights.describe,
        ),
    ] = None
    scaling: Annotated[
        str,
        choice(
            N_("Scaling"),
            N_("standard trains on data shifted and stretched to mean 0 and variance 1. none uses it as it is."),
            N_("standard"),
            N_("none"),
        ),
    ] = "standard"
    log_x: Annotated[
        bool | tuple[str, ...],
        Option(
            N_("Log x"), N_("Train on log10 of x. It suits positive x that spans decades."), _read_log_x, is_switch=True
        ),
    ] = False
    log_y: Annotated[
        bool,
        Option(
            N_("Log y"), N_("Train on log10 of y, so that errors count in proportion to y."), switch, is_switch=True
        ),
    ] = False
    monotonic: Annotated[
        str,
        choice(
            N_("Monotonic"),
            N_("Hold the curve to rising only, or to falling only, over the whole range of x. It needs one input."),
            N_("none"),
            N_("increasing"),
            N_("decreasing"),
        ),
    ] = "none"
    outliers: Annotated[
        str,
        choice(
            N_("Outliers"),
            N_("drop finds points that lie far off the curve through their neighbours, and leaves them out."),
            N_("keep"),
            N_("drop"),
        ),
    ] = "keep"
    noise_ratio: Annotated[
        float,
        Option(
            N_("Noise ratio"),
            N_("How many times as large the noise is at the highest x as at the lowest. Noisier points count less."),
            real(N_("a number from 0.001 to 1000"), lambda ratio: 1e-3 <= ratio <= 1e3),
        ),
    ] = 1.0
    noise_follows: Annotated[
        str,
        choice(
            N_("Noise follows"),
            N_("With y, the noise ratio is that at the highest y over that at the lowest, as with counts."),
            N_("x"),
            N_("y"),
        ),
    ] = "x"
    teacher: Annotated[
        bool,
        Option(
            N_("Teacher"),
            N_("Learn from a smooth curve through the points, so that the fit stays calm between a few of them."),
            switch,
            is_switch=True,
        ),
    ] = False
    teacher_degree: Annotated[
        int,
        Option(
            N_("Teacher's degree"),
            N_("Make the teacher a polynomial of this degree. With 0 it is a Gaussian process."),
            whole(0, 4),
        ),
    ] = 0
    committee: Annotated[
        int,
        Option(
            N_("Committee"),
            N_("Share the neurons out among this many networks, train them apart, and average them."),
            whole(1, 64),
        ),
    ] = 1
    holdout: Annotated[
        float,
        Option(
            N_("Holdout"), N_("The share of the points kept out of training, to test the fit on. Try 0.2."), read_share
        ),
    ] = 0.0
    seed: Annotated[
        int,
        Option(
            N_("Seed"),
            N_("Picks the starting weights and the order of the points. The same seed gives the same run."),
            whole(0, 2**32 - 1),
        ),
    ] = 0

    @classmethod
    def _complete(cls, values: dict[str, Any]) -> dict[str, Any]:
        defaults = dict(_OPTIMIZER_DEFAULTS[values.get("optimizer", "sgd")])
        if values.get("loss") == CROSS_ENTROPY:
            defaults["output_activation"] = "sigmoid"
        if values.get("start"):
            defaults["hidden"] = _read_hidden(given_weights.widths(values["start"])[1:-1])
        return defaults | values

    @model_validator(mode="after")
    def _agree(self) -> Self:
        if isinstance(self.activation, tuple) and len(self.activation) != len(self.hidden):
            problem = _("There are {activations} activations for {layers} hidden layer(s)")
            raise OptionError("activation", problem.format(activations=len(self.activation), layers=len(self.hidden)))
        if self.optimizer != "lm" and isinstance(self.weight_decay, str):
            problem = _("{word} works with lm only; give a number")
            raise OptionError("weight_decay", problem.format(word=self.weight_decay))
        if self.loss == CROSS_ENTROPY and self.output_activation != "sigmoid":
            raise OptionError("output_activation", _("cross_entropy needs a sigmoid output; change the loss first"))
        if self.monotonic != "none" and not kinds.never_falls(self.output_activation):
            raise OptionError("monotonic", _("A monotonic fit needs an output activation that never falls"))
        if self.start and (widths := given_weights.widths(self.start))[1:-1] != self.hidden:
            problem = _("These weights are for a {network} network, but the hidden layers are {hidden}")
            shape, hidden = "-".join(map(str, widths)), as_text(self.hidden or None)
            raise OptionError("start", problem.format(network=shape, hidden=hidden))
        if self.init == GROW and not _can_grow(dict(self)):
            problem = _(
                "grow needs lm, the squared loss, a linear or relu output, no committee or given weights, "
                "and one hidden layer of {names}"
            )
            raise OptionError("init", problem.format(names=" / ".join(GROWN_ACTIVATIONS)))
        self.network(1, 1)
        return self

    def changed(self, **values: Any) -> Self:
        """A copy with some values replaced. What depends on those, and was left alone, follows them."""
        kept = dict(self)
        if values.get("optimizer", self.optimizer) != self.optimizer:
            defaults = _OPTIMIZER_DEFAULTS[self.optimizer]
            kept = {name: value for name, value in kept.items() if defaults.get(name) != value}
            if self.weight_decay == PER_INPUT:
                del kept["weight_decay"]
        if "loss" in values and self.of(loss=values["loss"]).loss == CROSS_ENTROPY:
            del kept["output_activation"]
        if shape := {name: values[name] for name in ("hidden", "start") if name in values}:
            if is_none(shape.get("start")):
                shape.setdefault("hidden", self.hidden)
            kept["hidden"] = hidden = self.of(**shape).hidden
            kept["start"] = self.start and given_weights.resized(self.start, hidden)
            if isinstance(self.activation, tuple):
                kept["activation"] = (self.activation + self.activation[-1:] * len(hidden))[: max(len(hidden), 1)]
        if self.init == GROW and "init" not in values:
            spread = self.of(**(kept | values | {"init": "spread"}))
            return spread.changed(init=GROW) if _can_grow(dict(spread)) else spread
        return self.of(**(kept | values))

    def network(self, inputs: int, outputs: int) -> Network:
        each = self.activation if isinstance(self.activation, tuple) else (self.activation,) * len(self.hidden)
        network = Network((inputs, *self.hidden, outputs), each, self.output_activation)
        trained = network.members(self.committee)[0] if self.uses("committee") else network
        limits = [(trained.size, MAX_LM_WEIGHTS)] if self.optimizer == "lm" else []
        for count, limit in [*limits, (network.size, MAX_WEIGHTS)]:
            if count > limit:
                problem = _("This network has {count:,} weights and thresholds, and {optimizer} takes up to {limit:,}")
                raise OptionError("hidden", problem.format(count=count, optimizer=self.optimizer, limit=limit))
        return network

    @property
    def is_plain_bp(self) -> bool:
        """Whether each update is that of backprop.py, on one point."""
        return self.optimizer == "sgd" and self.batch_size == 1 and not self.momentum and not self.weight_decay

    @property
    def init_range(self) -> tuple[float, float] | None:
        """Between which the starting weights are drawn, unless they are placed by the data."""
        low, dots, high = ("0..1" if self.init == "uniform" else self.init).partition("..")
        return (float(low), float(high)) if dots else None

    @property
    def decay_epochs(self) -> int:
        """The epochs over which the learning rate decays; 0 for a constant rate."""
        return self.epochs if self.schedule == "decay" else 0

    def unusual(self) -> dict[str, Any]:
        """The settings that must be given to get these: those that differ from their defaults."""
        usual = dict(Settings.of(optimizer=self.optimizer)) | {"optimizer": "sgd"}
        return {name: value for name, value in self if value != usual[name]}

    def uses(self, name: str) -> bool:
        """Whether a setting is other than its default, and has an effect."""
        return getattr(self, name) != Settings.model_fields[name].default and not self.why_unused(name)

    def logged_inputs(self, names: tuple[str, ...]) -> Logs:
        if isinstance(self.log_x, bool):
            return self.log_x
        indices = {name: at for at, name in enumerate(names)} | {f"x{at + 1}": at for at in range(len(names))}
        if unknown := [name for name in self.log_x if name not in indices]:
            problem = _("There is no input “{name}”; give on, off, or some of {names}")
            raise OptionError("log_x", problem.format(name=unknown[0][:40], names=", ".join(names[:30])))
        chosen = {indices[name] for name in self.log_x}
        return len(chosen) == len(names) or tuple(index in chosen for index in range(len(names)))

    def why_unused(self, name: str) -> str:
        """Why a setting has no effect beside the others, or nothing if it has one."""
        if self.optimizer == "lm" and name in ("learning_rate", "schedule", "batch_size", "momentum"):
            return _("Not used by lm, which works out its own steps from all the points")
        if self.optimizer == "adam" and name == "momentum":
            return _("Not used by adam, which has momentum built in")
        if self.optimizer != "lm" and name in ("teacher", "committee"):
            return _("Only used by lm")
        if name == "teacher_degree" and not self.uses("teacher"):
            return _("Only used with a teacher")
        if name == "noise_follows" and self.noise_ratio == 1:
            return _("Not used while the noise ratio is 1")
        if self.start and (name in ("init", "committee") or (name, self.optimizer) == ("seed", "lm")):
            return _("Not used with given weights")
        if self.init == GROW and name in ("weight_decay", "seed"):
            return _("Not used by grow, which places each neuron by the data")
        if not self.hidden and name in ("activation", "committee"):
            return _("Not used without a hidden layer")
        return ""
