"""From flags to settings and data."""

import re
from argparse import Namespace
from collections.abc import Callable
from pathlib import Path
from typing import Any

from bpfit.cli import formula
from bpfit.cli.parser import given
from bpfit.core.best_fit.choice import Choice
from bpfit.core.branches import on_branch
from bpfit.core.data import Data
from bpfit.core.errors import InputError
from bpfit.core.recipe import Recipe
from bpfit.core.settings import Settings
from bpfit.core.tolerance import Tolerance
from bpfit.files import disk, opening, saved
from bpfit.files.tables import matching, naming, reader, selection
from bpfit.files.tables.hints import Hints
from bpfit.files.tables.table import Table


def settings(options: Namespace, data: Data) -> Settings:
    return opening.settings_for(data, **given(options, Settings.options()))


def _own_data(options: Namespace, file: Path | None) -> Data:
    recipe = formula.given(options)
    if not file:
        if stray := given(options, ("x", "y", "sigma", *Hints.names())):
            raise InputError(f"--{next(iter(stray))} needs a FILE, which comes before the flags")
        return Recipe.of(**recipe).data()
    if recipe:
        raise InputError("Give a FILE or a formula with its range, samples and noise, but not both")
    if file.suffix.lower() == saved.SUFFIX:
        if stray := given(options, ("x", "y", "sigma")):
            raise InputError(f"--{next(iter(stray))} chooses a table's column, but a saved fit has its own")
        return saved.load(file).data
    table = reader.read_file(file, Hints.of(bool(options.x and options.y), **given(options, Hints.names())))
    words = options.x or [], options.y or [], [options.sigma] if options.sigma else []
    return selection.to_data(table, *(columns(table, each) for each in words))


def _row_numbers(words: list[str], count: int) -> list[int]:
    """From text such as 3,7-9, which counts from 1."""
    rows: list[int] = []
    for word in filter(None, re.split(r"[,\s]+", " ".join(words))):
        ends = re.fullmatch(r"(\d{1,9})(?:-(\d{1,9}))?", word)
        if not ends or not 1 <= int(ends[1]) <= int(ends[2] or ends[1]) <= count:
            raise InputError(f"--leave-out: “{word[:40]}” is no row; the {count:,} points count from 1")
        rows += range(int(ends[1]) - 1, int(ends[2] or ends[1]))
    return rows


def data(options: Namespace, file: Path | None) -> Data:
    data = _own_data(options, file)
    if options.leave_out:
        data = data.leaving_out([*data.left_out, *_row_numbers(options.leave_out, len(data))])
    if options.branch:
        data = on_branch(data, options.branch)
    if options.test is None:
        return data
    if re.fullmatch(r"[-\d.]+%?", options.test):
        return data.with_test_share(options.test)
    hints = Hints.of(True, **given(options, Hints.names())).styles()
    return matching.with_test_table(data, reader.read_to_match(disk.user_path(options.test), hints, data))


def _fixed(options: Namespace) -> dict[str, Any]:
    return given(options, ("outliers", "holdout", "monotonic"))


def check_fit_flags(options: Namespace) -> None:
    """So that one wrong flag is not reported once for each of many files."""
    Settings.of(**_fixed(options))
    if options.tolerance is not None:
        Tolerance.of(options.tolerance)


def best_fit(data: Data, options: Namespace, progress: Callable[[float], None] = lambda share: None) -> Choice:
    from bpfit.core.best_fit import search

    return search.best_fit(data, options.tolerance, progress, **_fixed(options))


def columns(table: Table, words: list[str]) -> list[int]:
    columns = []
    for word in (part for text in words for part in ([text] if naming.named(table, text) else text.split(","))):
        called = [table.offset + at for at in naming.named(table, word)]
        is_position = re.fullmatch(r"\d{1,9}", word) and 0 < int(word) - table.offset <= len(table.columns)
        position = int(word) - 1 if is_position else None
        if position is not None and called not in ([], [position]):
            raise InputError(
                f"“{word}” is both column {called[0] + 1}'s name and another's position; give the other form"
            )
        columns.append(naming.column_index(table, word if position is None else position))
    return columns
