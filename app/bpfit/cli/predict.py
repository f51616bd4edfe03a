"""`bpfit predict`."""

import sys
from argparse import Namespace
from functools import partial

import numpy as np

from bpfit.cli.parser import given
from bpfit.cli.rows import argument_rows, piped_rows
from bpfit.core import lookup
from bpfit.core.arrays import Floats
from bpfit.core.errors import InputError
from bpfit.core.fit import Fit
from bpfit.core.uncertainty.kinds import CONFIDENCE, LEVEL, PREDICTION, Limits, read_level
from bpfit.files import numbers, opening
from bpfit.files.tables.hints import Hints


def _limits(fit: Fit, options: Namespace) -> Limits | None:
    if not (options.interval or options.confidence or options.level):
        return None
    from bpfit.core.uncertainty.band import Band

    kind = CONFIDENCE if options.confidence else PREDICTION
    return partial(Band(fit).limits, level=read_level(options.level or LEVEL), kind=kind)


def _predicted(fit: Fit, x: Floats, limits: Limits | None, slopes: bool) -> list[Floats]:
    """For each output: the prediction, its limits and its slopes."""
    parts = [fit.predict(x).reshape(len(x), -1, 1)]
    parts += [each[..., None] for each in limits(x)] if limits else []
    parts += [lookup.slopes(fit, x)] if slopes else []
    return [np.concatenate(parts, axis=2).reshape(len(x), -1)]


def _solved(fit: Fit, y: Floats, limits: Limits | None, slopes: bool) -> list[Floats]:
    parts = [x := lookup.solved(fit, y[:, 0])]
    parts += lookup.limits_of_x(fit, x, limits) if limits else []
    return parts + ([lookup.slopes(fit, x[:, None])[:, 0]] if slopes else [])


def _from_table(fit: Fit, options: Namespace, limits: Limits | None) -> None:
    from bpfit.cli import inputs, outputs
    from bpfit.files import answers
    from bpfit.files.tables import reader
    from bpfit.files.tables.matching import Match

    if options.values or options.slope:
        raise InputError("--file goes with neither X nor --slope")
    table = reader.read_to_match(options.file, Hints.of(True, **given(options, Hints.names())), fit.data)
    x, y = (inputs.columns(table, words or []) for words in (options.x, options.y))
    match = Match.of(table, fit.data, x, y, options.solve)
    found = (answers.solutions if options.solve else answers.predictions)(fit, match, limits)
    for piece in found.csv(end="\n"):
        sys.stdout.write(piece.decode())
    for line in [*found.notes, *(outputs.score_line(score, fit.data).strip() for score in found.scores)]:
        print(line, file=sys.stderr)


def run(options: Namespace) -> int:
    fit = opening.open_fit(options.fit, options.activation)
    limits = _limits(fit, options)
    if options.file:
        _from_table(fit, options, limits)
        return 0
    if stray := given(options, ("x", "y", *Hints.names())):
        raise InputError(f"--{next(iter(stray))} needs --file")
    width, note = 1 if options.solve else fit.network.widths[0], ""
    typed = options.values
    for rows in [argument_rows(typed, width)] if typed else piped_rows(sys.stdin.buffer, width):
        columns = (_solved if options.solve else _predicted)(fit, rows, limits, options.slope)
        sys.stdout.write(b"".join(numbers.lines(*columns, between=b"\t", end=b"\n")).decode())
        sys.stdout.flush()
        if not (note or options.solve) and (note := lookup.about_outside(fit, rows)):  # once, for a live sensor's sake
            print(note, file=sys.stderr)
    return 0
