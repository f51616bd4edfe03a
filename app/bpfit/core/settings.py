"""The settings of a training run."""

import re
import unicodedata
from collections.abc import Iterable
from typing import Annotated, Any, Literal, Self

from pydantic import model_validator

from bpfit.core.errors import InputError
from bpfit.core.formula import kinds
from bpfit.core.formula.functions import ACTIVATIONS, LOSSES
from bpfit.core.network import Network, weight_count
from bpfit.core.options import AUTO, Option, OptionError, Options, choice, real, switch, whole
from bpfit.i18n import N_, _

MAX_LAYERS, MAX_WIDTH, MAX_WEIGHTS, MAX_LM_WEIGHTS, MAX_EPOCHS = 8, 1024, 100_000, 2000, 1_000_000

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
    return name if name in (*ACTIVATIONS, *LOSSES) else tidy


def _split(text: str) -> list[str]:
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
    texts = tuple(map(_tidy, value if isinstance(value, list | tuple) and value else _split(str(value))))
    if len(texts) > MAX_LAYERS:
        raise InputError(_("At most {limit} hidden layers are possible").format(limit=MAX_LAYERS))
    for text in texts:
        kinds.activation(text)
    return texts[0] if len(set(texts)) == 1 else texts


def _read_loss(value: Any) -> str:
    kinds.loss(text := _tidy(value))
    return text


def _read_holdout(value: Any) -> float | str:
    share = re.sub(r"^([\d.]+) *[%％]$", r"\1/100", value.strip()) if isinstance(value, str) else value
    return real(N_("a number from 0 to 0.9"), lambda share: 0 <= share <= 0.9)(share)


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
    loss: Annotated[
        str,
        Option(
            N_("Loss"),
            N_(
                "How a miss is scored: a name, or a formula in y and y_hat. "
                "Outliers pull less on absolute, huber and log_cosh than on squared."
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
            real(N_("a number above 0, or auto"), lambda rate: rate > 0, auto=True),
        ),
    ] = "auto"
    schedule: Annotated[
        str,
        choice(
            N_("Schedule"),
            N_("decay lowers the learning rate to 0 over the second half, so the fit settles. constant never does."),
            "decay",
            "constant",
        ),
    ] = "decay"
    epochs: Annotated[
        int, Option(N_("Epochs"), N_("How many times training goes through all the points."), whole(1, MAX_EPOCHS))
    ] = 520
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
        float | Literal["auto"],
        Option(
            N_("Weight decay"),
            N_("Pulls the weights towards 0, which smooths the curve. With lm, auto finds the right amount."),
            real(N_("a number from 0 up, or auto"), lambda decay: decay >= 0, auto=True),
        ),
    ] = 0.0
    init: Annotated[
        str,
        choice(
            N_("Starting weights"),
            N_("spread places the neurons' bends across the data. uniform draws every weight from 0 to 1."),
            "spread",
            "uniform",
        ),
    ] = "spread"
    scaling: Annotated[
        str,
        choice(
            N_("Scaling"),
            N_("standard trains on data shifted and stretched to mean 0 and variance 1. none uses it as it is."),
            "standard",
            "none",
        ),
    ] = "standard"
    log_x: Annotated[
        bool, Option(N_("Log x"), N_("Train on log10 of x. It suits positive x that spans decades."), switch)
    ] = False
    log_y: Annotated[
        bool, Option(N_("Log y"), N_("Train on log10 of y, so that errors count in proportion to y."), switch)
    ] = False
    holdout: Annotated[
        float,
        Option(
            N_("Holdout"),
            N_("The share of the points kept out of training, to test the fit on. Try 0.2."),
            _read_holdout,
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
        return _OPTIMIZER_DEFAULTS[values.get("optimizer", "sgd")] | values

    @model_validator(mode="after")
    def _agree(self) -> Self:
        if isinstance(self.activation, tuple) and len(self.activation) != len(self.hidden):
            problem = _("There are {activations} activations for {layers} hidden layer(s)")
            raise OptionError("activation", problem.format(activations=len(self.activation), layers=len(self.hidden)))
        if self.optimizer != "lm" and self.weight_decay == AUTO:
            raise OptionError("weight_decay", _("auto works with lm only; give a number"))
        self.network(1, 1)
        return self

    def changed(self, **values: Any) -> Self:
        """A copy with some values replaced. What depends on those, and was left alone, follows them."""
        kept = dict(self)
        if values.get("optimizer", self.optimizer) != self.optimizer:
            defaults = _OPTIMIZER_DEFAULTS[self.optimizer]
            kept = {name: value for name, value in kept.items() if defaults.get(name) != value}
        if "hidden" in values and isinstance(self.activation, tuple):
            depth = len(self.of(hidden=values["hidden"]).hidden)
            kept["activation"] = (self.activation + self.activation[-1:] * depth)[: max(depth, 1)]
        return self.of(**(kept | values))

    def network(self, inputs: int, outputs: int) -> Network:
        widths = (inputs, *self.hidden, outputs)
        count, limit = weight_count(widths), MAX_LM_WEIGHTS if self.optimizer == "lm" else MAX_WEIGHTS
        if count > limit:
            problem = _("This network has {count:,} weights, and {optimizer} takes up to {limit:,}")
            raise OptionError("hidden", problem.format(count=count, optimizer=self.optimizer, limit=limit))
        each = self.activation if isinstance(self.activation, tuple) else (self.activation,) * len(self.hidden)
        return Network(widths, each)

    @property
    def is_plain_bp(self) -> bool:
        """Whether each update is that of backprop.py, on one point."""
        return self.optimizer == "sgd" and self.batch_size == 1 and not self.momentum and not self.weight_decay

    @property
    def decay_epochs(self) -> int:
        """The epochs over which the learning rate decays; 0 for a constant rate."""
        return self.epochs if self.schedule == "decay" else 0

    def unusual(self) -> dict[str, Any]:
        """The settings that must be given to get these: those that differ from their defaults."""
        usual = dict(Settings.of(optimizer=self.optimizer)) | {"optimizer": "sgd"}
        return {name: value for name, value in self if value != usual[name]}

    def why_unused(self, name: str) -> str:
        """Why a setting has no effect beside the others, or nothing if it has one."""
        if self.optimizer == "lm" and name in ("learning_rate", "schedule", "batch_size", "momentum"):
            return _("Not used by lm, which works out its own steps from all the points")
        if self.optimizer == "adam" and name == "momentum":
            return _("Not used by adam, which has momentum built in")
        if not self.hidden and name == "activation":
            return _("Not used without a hidden layer")
        return ""
