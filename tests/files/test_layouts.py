"""One known table, written in every layout, separator, decimal mark and cell style."""

import itertools
import os
from datetime import datetime, timedelta

import numpy as np
import pytest

from bpfit.core.errors import AmbiguityError
from bpfit.files.tables import cells, plain, reader, selection
from bpfit.files.tables.areas import Area
from workbooks import xlsx

SEEDS = range(int(os.environ.get("BPFIT_SEEDS", 1)))
DIALECTS = [
    (",", "."),
    (",", ","),
    (";", "."),
    (";", ","),
    ("\t", "."),
    ("\t", ","),
    ("|", "."),
    ("  ", "."),
    (" ", ","),
]
WORKBOOK = (None, ".")
START = datetime(2024, 2, 3)


def clock(seconds):
    return f"{seconds // 3600}:{seconds // 60 % 60:02}:{seconds % 60:02}"


def dated(pattern):
    return lambda n: (START + timedelta(days=n)).strftime(pattern)


# How a whole number n is written as x, the value that it then stands for, and the answers that a user would give.
STYLES = {
    "whole": (str, float, {}),
    "decimals": (lambda n: f"{n / 4:.2f}", lambda n: n / 4, {}),
    "three decimals": (lambda n: f"{1 + n / 8:.3f}", lambda n: 1 + n / 8, {}),
    "thousands": (lambda n: f"{n * 170:,}", lambda n: n * 170, {}),
    "exponents": (lambda n: f"{n / 1e6:+.4E}", lambda n: n / 1e6, {}),
    "a unit": (lambda n: f"{n / 2:.1f} mA", lambda n: n / 2, {}),
    "per cent": (lambda n: f"{n}%", float, {}),
    "mixed units": (lambda n: f"{n * 100} Hz" if n < 10 else f"{n / 10:.1f} kHz", lambda n: n * 100, {}),
    "prefixes": (lambda n: f"{n * 100}" if n < 10 else f"{n / 10:.1f}k", lambda n: n * 100, {}),
    "ISO dates": (dated("%Y-%m-%d"), float, {}),
    "day first": (dated("%d/%m/%Y"), float, {"dates": "dmy"}),
    "month first": (dated("%m/%d/%Y"), float, {"dates": "mdy"}),
    "hours": (lambda n: clock(n * 900), lambda n: n / 4, {}),
    "minutes": (lambda n: f"{n // 4:02}:{n % 4 * 15:02}", lambda n: n * 15, {"times": "mm:ss"}),
}


def turned(rows):
    return [list(row) for row in zip(*rows, strict=True)]


def in_columns(x, y):
    return turned([["t", *x], ["v", *y]])


def beside(left, right):
    return [[*a, "", *b] for a, b in zip(left, right, strict=True)]


# Each gives the rows of cells, and the answers that a user would give.
LAYOUTS = {
    "columns": lambda x, y: (in_columns(x, y), {}),
    "no header": lambda x, y: (in_columns(x, y)[1:], {"cells": f"A1:B{len(x)}"}),
    "title and settings": lambda x, y: ([["Run"], ["Gain", "10"], ["Range", "0", "5"], [], *in_columns(x, y)], {}),
    "results below": lambda x, y: ([*in_columns(x, y), [], ["slope", "offset"], ["2", "7"]], {}),
    "labels": lambda x, y: (turned([["name", *(f"s{n}" for n in range(len(x)))], ["t", *x], ["v", *y]]), {}),
    "pandas' header": lambda x, y: ([["0", "1"], *in_columns(x, y)[1:]], {"cells": f"A2:B{len(x) + 1}"}),
    "numeric header": lambda x, y: ([["t", "25", "50"], *turned([x, y, y[::-1]])], {"layout": "columns"}),
    "rows": lambda x, y: ([["t", *x], ["v", *y]], {}),
    "rows, numbered": lambda x, y: ([["Run"], ["No.", *map(str, range(1, len(x) + 1))], ["t", *x], ["v", *y]], {}),
    "rows, no labels": lambda x, y: ([x, y], {"layout": "rows"}),
    "second of two": lambda x, y: ([*in_columns(x, y[::-1]), [], *in_columns(x, y)], {"table": "2"}),
    "second, no header": lambda x, y: ([*in_columns(x, y[::-1]), [], *in_columns(x, y)[1:]], {"table": "2"}),
    "second in rows": lambda x, y: ([["t", *x], ["v", *y[::-1]], ["t", *x], ["v", *y]], {"table": "2"}),
    "side by side": lambda x, y: (beside(in_columns(x, y), in_columns(x, y[::-1])), {"table": "1"}),
    **{
        f"grid, corner “{corner}”": lambda x, y, corner=corner: (
            [[corner, "200", "400", "600"], *turned([x, y, y[::-1], y])],
            {"layout": "grid"},
        )
        for corner in ("", "t\\p", "0")
    },
}


def written(rows, separator, mark):
    def cell(text):
        text = text.translate(str.maketrans(".,", ",.")) if mark == "," and text != "No." else text
        return f'"{text}"' if separator == "," and "," in text else text or '""' * (" " in separator)

    def stored(text):
        reading = cells.read(text)
        return reading.point if reading.point == reading.point else text or None

    if separator is None:
        return xlsx([[stored(text) for text in row] for row in rows])
    return "\n".join(separator.join(map(cell, row)) for row in rows).encode()


def read_answering(content, answers, *columns):
    """Each question must offer the right answer, and none may come twice."""
    given = {}
    while True:
        try:
            return selection.to_data(reader.read_bytes(content, "table", reader.Hints(**given)), *columns), given
        except AmbiguityError as doubt:
            answer = answers.get(doubt.option)
            assert doubt.option not in given and answer in doubt.choices and f"--{doubt.option}" in str(doubt), doubt
            given[doubt.option] = answer


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_table_reads_back_exactly_or_asks(layout):
    for number, (_seed, style, (separator, mark)) in enumerate(itertools.product(SEEDS, STYLES, [*DIALECTS, WORKBOOK])):
        random, (write, meant, answers) = np.random.default_rng(number), STYLES[style]
        steps = np.cumsum(random.integers(1, 4, random.choice([6, 13, 70]))) + 2
        x = np.array([meant(n) for n in steps.tolist()])
        x -= x[0] if "dates" in answers or style == "ISO dates" else 0
        y = np.round(30 + 20 * np.sin(steps / 3) + random.normal(size=len(x)), 2)
        rows, more_answers = LAYOUTS[layout]([write(n) for n in steps.tolist()], [f"{value:.2f}" for value in y])
        content = written(rows, separator, mark)
        answers = answers | more_answers | {"decimal": "point" if mark == "." else "comma"}
        if layout.startswith("grid"):
            x, y = np.array(list(itertools.product(x, [200, 400, 600]))), np.column_stack([y, y[::-1], y]).ravel()
        try:
            data, given = read_answering(content, answers, *([0], [1]) * (layout == "numeric header"))
            assert np.array_equal(data.x, x) and np.array_equal(data.y, y)
            # An ordinary file just opens.
            assert layout not in ("columns", "no header", "rows") or given.keys() <= {"decimal", "dates", "times"}
        except Exception as error:
            error.add_note(f"{style}: {content[:300] if separator else rows[:5]}")
            raise


@pytest.mark.parametrize("seed", range(20))
def test_reading_in_bulk_is_reading_each_cell(seed):
    random = np.random.default_rng(seed)
    spellings = ["{:.3f}", "{:.0f}", "{:g}", "{:.9f}", "{!r}", "{:+.2e}"]
    faults = [
        "",
        "-",
        ".",
        "1.2.3",
        "1-2",
        "--1",
        ".-5",
        "1 2",
        "5.",
        ".5",
        "-.5",
        "1e",
        "inf",
        "9" * 16,
        "9" * 30 + ".5",
        "-18446744073709551617",
        "0." + "0" * 30 + "1",
        "1\r2",
        "1,2",
    ]
    for fault in [None, *faults]:
        values = random.normal(size=40) * 10.0 ** random.integers(-3, 7, 40)
        texts = [random.choice(spellings[: 1 + seed % len(spellings)]).format(value) for value in values.tolist()]
        texts[random.integers(40)] = texts[0] if fault is None else fault
        found = plain.numbers("".join(f"{a},{b}\r\n" for a, b in zip(texts[::2], texts[1::2], strict=True)), ",")
        assert found or fault is not None
        if found:
            assert np.array_equal(found[1].ravel(), [cells.read(text).value for text in texts], equal_nan=True), fault


@pytest.mark.parametrize("name", ["A1:B2", "C7:AA100", "XFD1:XFE1048576"])
def test_the_names_of_cells(name):
    assert str(Area.parse(name.lower())) == name
