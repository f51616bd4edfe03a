"""Whether a block is read down its columns, along its rows, or as a grid with its axes on two edges."""

from string import ascii_lowercase

import numpy as np

from bpfit.core.arrays import Floats
from bpfit.core.errors import AmbiguityError
from bpfit.files.tables import blocks, cells, sequences, units
from bpfit.files.tables.body import Body
from bpfit.files.tables.hints import COLUMNS, GRID, ROWS, titled
from bpfit.i18n import _

_FEW_QUANTITIES = 8
"""A lab sheet written in rows has no more of them than this. Samples can be many."""
_FEWEST_WRAPPED = 20
"""Fewer values can look like one series by chance."""


def _are_numbered(labels: list[str]) -> bool:
    """Such as Sample 1, Sample 2, or A, B, C: they name cases, and not quantities."""
    is_alphabet = [label.lower() for label in labels] == list(ascii_lowercase[: len(labels)])
    return is_alphabet or len(set(map(blocks.stem, labels))) == 1


def _have_units(labels: list[str]) -> bool:
    return 2 * sum(bool(units.in_name(label)) for label in labels) >= len(labels)


def _of_labelled(body: Body, labels: list[str]) -> list[str]:
    """Each row has a label. That can be the name of a case, or of a quantity."""
    height, width = len(labels), len(body.core)
    is_wide = width > max(height, 2)
    names = [body.heading.of(column)[0] for column in body.core.tolist()]
    has_names = body.is_named and body.numeric_header is None
    if has_names and (_have_units(names) or _are_numbered(labels)):
        return [COLUMNS]
    if len(set(labels)) < len(labels) or _are_numbered(labels):
        return [ROWS, COLUMNS] if is_wide else [COLUMNS]
    if not has_names and (is_wide or (width > 2 and _have_units(labels))):
        return [ROWS]
    could_be_quantities = height <= _FEW_QUANTITIES and width > 2 and (not has_names or _are_numbered(names))
    return [ROWS, COLUMNS] if is_wide or could_be_quantities or _have_units(labels) else [COLUMNS]


def _has_axes(values: Floats) -> bool:
    """Whether the top row of a block of numbers looks like an axis, although there is a number in its corner."""
    top, left, inside = values[0, 1:], values[1:, 0], values[1:, 1:]
    if min(inside.shape) < 2 or np.isnan(top).any():
        return False
    if not (sequences.is_ordered(top, strictly=True) and sequences.is_ordered(left, strictly=True)):
        return False
    if not sequences.is_even(top) and not sequences.are_round(top):
        return False
    leaps = [sequences.leaps(head, column) for head, column in zip(top, inside.T, strict=True)]
    if len(top) == 2:
        return all(leaps)
    if any(leaps) or sequences.breaks_order(values[0, :1], left):
        return True
    if not (top % 1).any() and (values[0, 0] == 0 or np.mean(inside % 1 > 0) > 0.5):
        return True
    starts_each_curve = len(left) > 2 and all(map(sequences.is_ordered, values.T))
    return sequences.is_even(top) and not starts_each_curve


def _is_wrapped(values: Floats) -> bool:
    """Whether the numbers run on from each line to the next, singly or in pairs, perhaps after an x for each line."""

    def step(later: Floats, earlier: Floats) -> float:
        return float(np.mean(sequences.known(np.abs(later - earlier)))) if not np.isnan(later - earlier).all() else 0.0

    if values.size < _FEWEST_WRAPPED:
        return False
    for series, period in ((values, 1), (values, 2), (values[:, 1:], 1)):
        if series.shape[1] > 2 and series.shape[1] % period == 0:
            down = step(series[1:], series[:-1])
            along, around = (
                step(series[:, period:], series[:, :-period]),
                step(series[1:, :period], series[:-1, -period:]),
            )
            # With n to a line, a smooth series steps 1/n as far along the line as down the column.
            if max(along, around) < 0.7 * down:
                return True
    # Noise is not smooth, but its columns are all alike, and its last line is short.
    full = values[~np.isnan(values).any(axis=1)]
    if values.shape[1] < 5 or len(full) <= blocks.FEWEST_ROWS or any(sequences.is_sweep(column) for column in values.T):
        return False
    return bool(np.ptp(full.mean(axis=0)) < 5 * full.std(axis=0).mean() / np.sqrt(len(full)))


def _of_named(body: Body) -> list[str]:
    """One name across several columns may be that of a grid's top axis."""
    shares_a_name = body.heading.count_named(body.core[1:]) == 1
    return [GRID, COLUMNS] if shares_a_name and _has_axes(body.glance) else [COLUMNS]


def _of_bare_numbers(body: Body) -> list[str]:
    height, width = len(body.rows), len(body.core)
    sensible = {
        GRID: _has_axes(body.glance),
        ROWS: width > height >= 2,
        COLUMNS: not (2 <= height <= 3 and width >= 5),  # nobody fits two or three points with five columns
    }
    return [layout for layout in sensible if sensible[layout]]


def _of_numeric_header(body: Body, row: int) -> list[str]:
    top, left = body.patch.part(row, row + 1).values[0, body.core[1:]], body.glance[:, 0]
    is_from_pandas = sequences.counts_from(top, 0) and len(top) == 2 and sequences.is_counter(left)
    is_grid = len(top) > 1 and len(set(top.tolist())) == len(top) and not is_from_pandas
    return [GRID, COLUMNS, ROWS] if is_grid else [COLUMNS]


def _question(problem: str, body: Body, layouts: list[str]) -> AmbiguityError:
    patch = body.patch
    top = int(body.rows[0]) if body.numeric_header is None else body.numeric_header
    return AmbiguityError(problem.format(cells=patch.part(top, patch.height).area), "layout", titled(layouts))


def choose(body: Body, columns_chosen: bool) -> str:
    """The only sensible layout. If there are several, it asks."""
    patch = body.patch
    labels = blocks.labels_of(patch.part(int(body.rows[0]), patch.height), body.core)
    if all(labels[1:]) and len(labels) > 1:
        sensible = _of_labelled(body, labels)
    elif body.numeric_header is not None:
        sensible = [COLUMNS] if columns_chosen else _of_numeric_header(body, body.numeric_header)
    else:
        # A title such as “start 10 step 0.5” may have as many words as the block has columns.
        is_named = body.is_named and not any(cells.read(name).is_value for name in body.heading.names)
        if not is_named and _is_wrapped(body.glance):
            problem = _(
                "The numbers in {cells} seem to be one series, wrapped over several lines. If so, put them in one "
                "column, beside their x. If not, say how to read them."
            )
            raise _question(problem, body, [COLUMNS, ROWS, GRID])
        sensible = _of_named(body) if body.is_named else _of_bare_numbers(body)
    if len(sensible) == 1:
        return sensible[0]
    if GRID in sensible:
        raise _question(
            _("The cells {cells} may be a grid, with one input down the left and one along the top."), body, sensible
        )
    raise _question(_("The data in {cells} may run down the columns or along the rows."), body, sensible)
