"""A block read down its columns: which rows are data, and what heads them."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bpfit.core.arrays import Floats, Indices
from bpfit.core.data import MAX_COLUMNS
from bpfit.core.errors import InputError
from bpfit.files.tables import forms, headers, rough, sequences
from bpfit.files.tables.forms import Mask, are_values, are_words
from bpfit.files.tables.headers import Heading
from bpfit.files.tables.patch import Patch, core_columns, led_by_values
from bpfit.files.tables.sequences import GLANCE
from bpfit.i18n import _

_BEFORE_A_SUMMARY = 3
"""Rows. Among the first, “Min” and “Max” are labels like any other."""


@dataclass(frozen=True, eq=False)
class Body:
    patch: Patch
    core: Indices
    """The columns that have a value in a typical row."""
    rows: Indices
    """Those of data."""
    heading: Heading
    numeric_header: int | None = None
    """The row of a header that is made of numbers."""

    @property
    def is_named(self) -> bool:
        """Whether a header names most columns."""
        return self.heading.count_named(self.core) >= max(2, len(self.core) / 2)

    @cached_property
    def glance(self) -> Floats:
        """The core's values in the first rows."""
        return rough.values(self.patch, self.rows[:GLANCE], self.core)

    def of_rows(self, cells: NDArray[Any]) -> NDArray[Any]:
        """From an array like the patch. It copies nothing if no row is left out."""
        first, last = self.rows[0], self.rows[-1]
        return cells[first : last + 1] if last - first + 1 == len(self.rows) else cells[self.rows]

    def with_rows(self, rows: Indices) -> "Body":
        if not len(rows):
            raise InputError(_("it has no rows of numbers"))
        return replace(self, rows=rows)

    def headed_by(self, row: int) -> "Body":
        """With a row of numbers as the header. pandas writes 0, 1, … for columns that have no names."""
        numbers = self.patch.part(row, row + 1).values[0]
        unnamed = sequences.counts_from(sequences.known(numbers), 0)
        heading = Heading([] if unnamed else self.patch.texts(row))
        return replace(self.with_rows(self.rows[self.rows > row]), heading=heading, numeric_header=row)


def _data_rows(patch: Patch, core: Indices) -> Mask:
    is_data = led_by_values(patch.forms, core)
    labels = patch.part(0, patch.height, -1 if patch.turned or not core[0] else 0, int(core[0])).forms
    if labels.size:
        is_data &= ~(labels == forms.REMARK).any(axis=1)
        is_data &= ~((labels == forms.SUMMARY).any(axis=1) & (np.cumsum(is_data) > _BEFORE_A_SUMMARY))
    return is_data


def _numeric_header(body: Body, above: list[int]) -> int | None:
    """A row of numbers whose corner is unlike the rest of the first column: empty, or a word above numbers."""
    patch, core, first = body.patch, body.core, int(body.rows[0])
    if body.heading.count_named(core[1:]) == len(core) - 1 or len(body.rows) < 2:
        return None
    top, rest = patch.forms[first], patch.forms[body.rows[1:GLANCE]]
    lacks_label = core[0] and not top[: core[0]].any() and are_words(rest[:, : core[0]]).any(axis=1).all()
    lacks_corner = top[core[0]] == forms.EMPTY and len(core) > 2 and are_values(rest[:, core[0]]).mean() > 0.9
    for row in [first] if lacks_label or lacks_corner else above[:1]:
        line = patch.part(row, row + 1)
        heads = line.values[0, core[1:]]
        is_channel = heads[0] == 1 or (line.tags is not None and line.tags[0, core[1]])
        if not np.isnan(heads).any() and (len(heads) > 1 or is_channel or lacks_label):
            return row
    return None


def read(patch: Patch, inherits: bool) -> Body:
    """If it `inherits`, it may take the header of data above it."""
    core = core_columns(patch.forms)
    if len(core) < 2:
        raise InputError(_("it has only one column of numbers, and a fit needs two: x and y"))
    body = Body(patch, core, np.empty(0, np.intp), Heading()).with_rows(np.flatnonzero(_data_rows(patch, core)))
    if patch.width > MAX_COLUMNS:  # too wide to be read this way, but not to be turned
        return body
    first = int(body.rows[0])
    above = headers.rows_above(patch, first, core)
    titles = [] if patch.turned else list(patch.sheet.source.titles[patch.left :])
    body = replace(body, heading=Heading(titles) if titles else headers.find(patch, first, core, above))
    if not titles and (row := _numeric_header(body, above)) is not None:
        return body.headed_by(row)
    if inherits and not body.heading.names:
        return replace(body, heading=headers.find(patch, first, core, headers.rows_above(patch, first, core, True)))
    return body
