"""What generated code says about itself, and how it is named."""

import keyword
import re

import numpy as np

from bpfit.core.arrays import Floats
from bpfit.core.errors import InputError
from bpfit.core.fit import Fit
from bpfit.core.options import OptionError, as_text
from bpfit.core.scores import FORMULA, predict_in_slices, scores
from bpfit.i18n import _

DEFAULT_NAME = "model"
_TAKEN = re.compile(
    # Keywords of C and C++
    r"alignas|alignof|and_eq|asm|auto|bitand|bitor|bool|case|catch|char|compl|concept|const\w*|default|delete|do|double"
    r"|enum|explicit|export|extern|false|float|friend|goto|inline|int|long|main|mutable|namespace|new|noexcept|not_eq"
    r"|nullptr|operator|or_eq|private|protected|public|register|requires|restrict|short|signed|sizeof|static|std|struct"
    r"|switch|template|this|throw|true|typedef|typeid|typename|typeof|union|unsigned|using|virtual|void|volatile|xor"
    r"|\w+_(?:t|cast)"
    # <math.h>, <stdio.h>, <stdlib.h> and their macros
    r"|(?:a?(?:sin|cos|tan)h?|atan2|exp(?:2|10|m1)?|log(?:2|10|1p|b)?|pow|sqrt|cbrt|hypot|erfc?|[lt]?gamma|ceil|floor"
    r"|l{0,2}(?:round|rint)|trunc|fmod|modf|remainder|f?abs|f(?:max|min|ma|dim|add|sub|mul|div)|frexp|ldexp|nan|[jy][01n]"
    r"|copysign|signbit|is(?:nan|inf|finite|normal)|finite|lerp|beta)[fl]?"
    r"|f?(?:printf|scanf|puts|gets|getc|putc|read|write|open|close)|remove|rename|exit|free|rand|random|div|system|time"
    r"|index|select|signal|linux|unix|NAN|INFINITY|EOF|NULL|FILE|M_\w+"
    # Modules that the generated Python needs, and variables in the self-test
    r"|numpy|math|stdio|cases|got|row|column|failed"
)


def checked_name(name: str) -> str:
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_]{0,39}", name):
        raise OptionError("name", _("A name starts with a letter, and has up to 40 letters, digits and underscores"))
    if _TAKEN.fullmatch(name) or keyword.iskeyword(name):
        raise OptionError("name", _("“{name}” already has a meaning in C or Python").format(name=name))
    return name


def one_line(text: str) -> str:
    """Users' text for a comment, with nothing that could end the line."""
    return "".join(character if character.isprintable() and character != "\\" else " " for character in text)


def description(fit: Fit) -> list[str]:
    data = fit.data
    activation = f" {as_text(fit.settings.activation)}" if fit.settings.hidden else ""
    lines = [f"A {fit.network}{activation} network, fitted by BPFit.", ""]
    for name, (low, high) in zip(data.x_names, data.x_range.T, strict=True):
        lines.append(f"Input {name}: valid from {low:.15g} to {high:.15g}; beyond that, the output is a guess.")
    lines += [
        f"Output {score.output}: RMSE {score.rmse:.3g}, largest error {score.largest:.3g}, "
        f"on {score.count} {score.rows} points."
        for score in scores(fit)
        if score.rows != FORMULA
    ]
    if fit.y_scale.log:
        share = np.abs(predict_in_slices(fit, data.inputs) / data.outputs - 1).max()
        lines.append(f"Largest error as a share of the output: {100 * share:.3g}%.")
    return list(map(one_line, lines))


def probes(fit: Fit, count: int) -> Floats:
    """Rows of x all over the valid range: a grid for one input, or else points between rows of the data."""
    if len(fit.data.x_names) == 1:
        return fit.data.across(count, fit.x_scale.log)
    random = np.random.default_rng(0)
    first, second = fit.data.inputs[random.integers(len(fit.data), size=(2, count))]
    return np.asarray(first + random.random((count, 1)) * (second - first))


def check_finite(fit: Fit) -> None:
    if not (np.abs(fit.respond(probes(fit, 17))) < 1e300).all():
        raise InputError(_("This fit's predictions are not finite, so it cannot become code"))
