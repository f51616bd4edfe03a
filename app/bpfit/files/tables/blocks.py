"""Cuts a sheet into blocks of numbers, and tells the tables among them from settings and results.

It is the XY-cut of page analysis: cut at rows without numbers, then at empty columns, and again within each piece.
Pieces above each other are then joined, where the lower one carries on from the upper.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike

from bpfit.core.arrays import Floats, Indices
from bpfit.core.data import MAX_COLUMNS
from bpfit.files.tables import forms, headers, rough, sequences
from bpfit.files.tables.areas import Area
from bpfit.files.tables.forms import Mask, are_values, are_words
from bpfit.files.tables.lines import SPACES
from bpfit.files.tables.patch import Patch, core_columns, count_in_rows, led_by_values
from bpfit.files.tables.sequences import GLANCE
from bpfit.files.tables.sheet import Pulse, Sheet

FEWEST_ROWS = 3
"""Fewer make no curve."""
_DEEPEST = 20
"""Cuts within cuts. Real sheets need two or three."""


@dataclass(frozen=True, eq=False)
class Block:
    area: Area
    """From the first row of numbers to the last, with any columns of labels."""
    core: Indices
    """The columns, from the area's left, that have a value in a typical row."""
    rows: int
    """How many have two values or more."""
    is_sequel: bool = False
    """Whether it has the columns of a table above it, whose header then serves for both."""

    @property
    def sheet_core(self) -> Indices:
        return self.area.left + self.core


def _runs(mask: Mask) -> tuple[Indices, Indices]:
    """Their starts and stops."""
    edges = np.flatnonzero(np.diff(mask, prepend=False, append=False))
    return edges[::2], edges[1::2]


def _ends(mask: ArrayLike) -> tuple[int, int]:
    """The first and the last that are true."""
    places = np.flatnonzero(mask)
    return int(places[0]), int(places[-1])


def _row_runs(patch: Patch, mask: Mask) -> Iterator[Patch]:
    """Rows that are double-spaced count as one run."""
    starts, stops = _runs(mask)
    if len(starts) > 1:
        filled_before = np.append(0, np.cumsum(patch.forms.any(axis=1)))
        gaps, single = starts[1:] - stops[:-1], stops - starts == 1
        blank = filled_before[starts[1:]] == filled_before[stops[:-1]]
        cuts = ~(single[:-1] & single[1:] & blank & (gaps <= np.median(gaps)))
        starts, stops = starts[np.append(True, cuts)], stops[np.append(cuts, True)]
    return (patch.part(start, stop) for start, stop in zip(starts.tolist(), stops.tolist(), strict=True))


def _column(patch: Patch, column: int) -> Floats:
    return rough.values(patch, np.arange(patch.height), np.array([column]))[:, 0]


def _stands_apart(left: Patch, right: Patch) -> bool:
    """Whether an empty column lies between two tables, rather than within one."""
    ours, theirs = are_values(left.forms), are_values(right.forms)
    if not ours.any():
        return bool(are_words(right.forms[:, 0]).all())  # else they are its labels
    if not theirs.any():
        return True
    same_rows = _ends(ours.any(axis=1)) == _ends(theirs.any(axis=1))
    narrow = [side for side, values in ((left, ours), (right, theirs)) if np.count_nonzero(values.any(axis=0)) == 1]
    if narrow:  # a single column of numbers makes no table, but it may be a list of settings
        return not same_rows and any(side.width > 1 for side in narrow)
    first = int(theirs.any(axis=0).argmax())
    has_own_x = (
        sequences.is_sweep(_column(right.part(0, min(right.height, GLANCE)), first)) and right.height >= right.width
    )
    return not same_rows or has_own_x or first > 0 or _names(left) == _names(right) != []


def _names(patch: Patch) -> list[str]:
    """The words just above."""
    if not patch.top or patch.width > MAX_COLUMNS or not are_words(patch.part(-1, 0).forms).all():
        return []
    return patch.texts(-1)


def _repeats(labels: list[str]) -> list[int]:
    """Where a series of two or more labels starts again, as in t, v, t, v."""
    period = labels.index(labels[0], 1) if labels and labels[0] in labels[1:] else 0
    is_periodic = period >= 2 and labels == labels[:period] * (len(labels) // period)
    return list(range(0, len(labels) + 1, period)) if is_periodic else []


def _strips(patch: Patch) -> list[Patch]:
    """The tables that stand side by side."""
    filled = np.asarray(patch.forms.any(axis=0))
    first, last = _ends(filled)
    if patch.top and not filled[first:last].all():  # a column with a name is not a gap
        filled[first:last] |= are_words(patch.part(-1, 0).forms)[0, first:last]
    strips: list[Patch] = []
    for start, stop in zip(*(edges.tolist() for edges in _runs(filled)), strict=True):
        strip = patch.part(0, patch.height, start, stop)
        if strips and not _stands_apart(strips[-1], strip):
            strip = Patch(patch.sheet, Area.around([strips.pop().area, strip.area]))
        strips.append(strip)
    return [
        strip.part(0, strip.height, left, right)
        for strip in strips
        for left, right in pairwise(_repeats(_names(strip)) or [0, strip.width])
    ]


def labels_of(patch: Patch, core: Indices) -> list[str]:
    """The words before the numbers, in the first rows that have several. They may lie just outside the patch."""
    front = patch.part(0, min(patch.height, GLANCE), -1 if core[0] == 0 else 0, int(core[0]))
    has_values = count_in_rows(are_values(patch.forms[:GLANCE])) >= 2
    words = are_words(front.forms)
    return [
        " ".join(front.text(row, column) for column in np.flatnonzero(words[row])[:4].tolist())
        for row in np.flatnonzero(has_values).tolist()
    ]


def stem(label: str) -> str:
    """What the labels “Sample 1” and “Sample B” have in common."""
    return re.sub(r"\d+|(?<=[ _-])[A-Z]$", "", label)


def _parts(patch: Patch) -> Iterator[Patch]:
    """Its runs of rows that can be data."""
    core = core_columns(patch.forms)
    can_be_data = led_by_values(patch.forms, core)
    if core[0]:  # it may lie along rows, where a bad first cell does not spoil the rest
        most = 2 * count_in_rows(are_values(patch.forms)) > max(len(core), FEWEST_ROWS)
        can_be_data |= most & are_words(patch.forms[:, : core[0]]).any(axis=1)
    for part in _row_runs(patch, can_be_data):
        yield from (part.part(top, bottom) for top, bottom in pairwise(_folds(part, core) or [0, part.height]))


def _folds(patch: Patch, core: Indices) -> list[int]:
    """Where data along the rows starts again under the same labels, as on a lab sheet that ran out of width."""
    if not core[0] or patch.height > GLANCE:
        return []
    cuts, longest = _repeats(labels_of(patch, core)), count_in_rows(are_values(patch.forms)).max()
    return cuts if cuts and cuts[-1] == patch.height and cuts[1] < longest and patch.height < 2 * longest else []


def _pieces(patch: Patch, pulse: Pulse, depth: int = 0) -> Iterator[Block]:
    counts = count_in_rows(are_values(patch.forms))
    for run in _row_runs(patch, counts > 0):
        if counts[run.top - patch.top :][: run.height].max() < 2:
            continue
        pulse()
        strips = _strips(run)
        if len(strips) > 1 and depth < _DEEPEST:
            for strip in strips:
                yield from _pieces(strip, pulse, depth + 1)
            continue
        for part in _parts(run):
            if rows := np.count_nonzero(counts[part.top - patch.top :][: part.height] >= 2):
                first, last = _ends(part.forms.any(axis=0))
                part = part.part(0, part.height, first, last + 1)
                yield Block(part.area, core_columns(part.forms), int(rows))


def lies_along_rows(block: Block) -> bool:
    """Whether its shape allows that: wider than high."""
    return len(block.core) > max(block.rows, 2)


def _has_new_header(above: Patch, upper: Block, below: Patch, lower: Block, between: list[int]) -> bool:
    if not between or not (names := headers.new_names(below, lower.core, between)):
        return False
    heading = headers.find(above, 0, upper.core, headers.rows_above(above, 0, upper.core))
    repeated = ([heading.of(at)[part] for at in upper.core.tolist()] for part in (0, 1))  # its names, or its units
    return names not in repeated


def _x_around(below: Patch, lower: Block, upper: Block) -> tuple[Floats, Floats, Floats]:
    """The first column, or the second after row numbers: where the upper block opens and ends, and the lower starts."""
    before, after = min(upper.area.height, GLANCE), min(below.height, GLANCE)
    both = below.part(upper.area.bottom - before - below.top, after)
    x = _column(both, column := int(lower.core[0]))
    if len(lower.core) > 2 and (np.diff(sequences.known(x)) == 1).all():
        x = _column(both, column := int(lower.core[1]))
    opening = below.part(upper.area.top - below.top, upper.area.top - below.top + 2)
    return _column(opening, column), x[:before], x[-after:]


def _carries_on(sheet: Sheet, upper: Block, lower: Block) -> bool:
    """Whether the lower block is more of the same table, rather than a second experiment."""
    above, below = Patch(sheet, upper.area), Patch(sheet, lower.area)
    gap = below.part(upper.area.bottom - lower.area.top, 0)
    filled = np.asarray(gap.forms.any(axis=1))
    between = (np.flatnonzero(filled) - gap.height).tolist()[::-1]
    blanks = sum(headers.is_blank(gap, row) for row in np.flatnonzero(~filled)[:GLANCE].tolist())
    opening, end, start = _x_around(below, lower, upper)
    goes_on = sequences.is_ordered(np.append(end, start))
    # Between spaces, a logger's “read failed” looks like a header.
    is_message = sheet.source.separator == SPACES and goes_on and not blanks and sequences.is_sweep(end)
    if not is_message and _has_new_header(above, upper, below, lower, between):
        return False
    if upper.area.width > upper.rows:  # it may lie along rows
        labels = [set(labels_of(*pair)) - {""} for pair in ((above, upper.core), (below, lower.core))]
        are_sheets = (
            any(labels) and lies_along_rows(upper) and lies_along_rows(lower) and min(upper.rows, lower.rows) > 1
        )
        if are_sheets or (labels[0] & labels[1] and len(labels[0]) > 1):
            return False
    if min(upper.rows, lower.rows) < FEWEST_ROWS:
        return True  # stray rows at an edge get a closer look later
    if blanks and between:
        return False
    if goes_on:
        return True
    if sequences.is_ordered(end) and sequences.is_ordered(start):
        return not (sequences.is_sweep(end) or sequences.is_sweep(start))
    starts_again = np.array_equal(opening, start[:2]) and opening[0] != opening[1]
    return blanks < 2 and not starts_again


def _joined(upper: Block, lower: Block) -> Block:
    area = Area.around([upper.area, lower.area])
    core = (upper if upper.rows >= lower.rows else lower).sheet_core - area.left
    return Block(area, core, upper.rows + lower.rows, upper.is_sequel)


def find(sheet: Sheet, pulse: Pulse) -> list[Block]:
    """In reading order."""
    blocks: list[Block] = []
    latest: dict[int, int] = {}
    pieces = _pieces(Patch(sheet, sheet.area), pulse) if sheet.forms.size else ()
    for piece in sorted(pieces, key=lambda piece: piece.area):
        at = latest.get(column := int(piece.sheet_core[0]))
        if at is not None and len(np.intersect1d(blocks[at].sheet_core, piece.sheet_core)) >= 2:
            pulse()
            if _carries_on(sheet, blocks[at], piece):
                blocks[at] = _joined(blocks[at], piece)
                continue
            same = np.array_equal(blocks[at].sheet_core, piece.sheet_core) and blocks[at].rows >= FEWEST_ROWS
            piece = replace(piece, is_sequel=same)
        latest[column] = len(blocks)
        blocks.append(piece)
    return blocks


def _is_settings(sheet: Sheet, block: Block, following: list[Block]) -> bool:
    """Labelled rows that neither have a header nor are series themselves; or statistics."""
    patch = Patch(sheet, block.area).part(0, min(block.area.height, GLANCE))
    if not block.core[0] or not all(labels := labels_of(patch, block.core)):
        return False
    if all(label.endswith(("=", ":")) for label in labels) and not len(block.core) > max(block.rows, 4):
        return True
    if (patch.forms[:, : block.core[0]] == forms.SUMMARY).any(axis=1).all():
        return True
    if block.is_sequel or len(set(labels)) < len(labels):
        return False
    if headers.new_names(patch, block.core, headers.rows_above(patch, 0, block.core)[:1]):
        return False
    for below in following:
        is_attached = sheet.forms[block.area.bottom : below.area.top].any(axis=1).all()
        if is_attached and np.isin(block.sheet_core, below.sheet_core).all() and not lies_along_rows(below):
            return True  # one for each channel of the table below
    varies = any(len(np.unique(sequences.known(row))) >= FEWEST_ROWS for row in patch.values)
    return block.rows < GLANCE and not (lies_along_rows(block) and varies)


def _heading(sheet: Sheet, block: Block) -> tuple[str, ...]:
    """The words above it, or else those before its rows."""
    patch = Patch(sheet, block.area)
    return tuple(_names(patch) or filter(None, labels_of(patch, block.core)))


def tables_among(sheet: Sheet, blocks: list[Block]) -> list[Block]:
    """Those that could be the data. Where none is big enough or likely, the largest will do."""

    def points(block: Block) -> int:
        return len(block.core) if lies_along_rows(block) and block.rows > 1 else block.rows

    fewest = min(FEWEST_ROWS, max(map(points, blocks), default=0))
    small = [block for block in blocks if 2 <= points(block) < fewest]
    # Even two points are a table, if they are headed like one.
    headings = {_heading(sheet, block) for block in blocks if points(block) >= fewest and small} - {()}
    twins = {block for block in small if _heading(sheet, block) in headings}
    sizeable = [block for block in blocks if points(block) >= fewest or block in twins]
    if len(sizeable) < 2:
        return sizeable
    likely = {block for at, block in enumerate(sizeable) if not _is_settings(sheet, block, sizeable[at + 1 : at + 2])}
    likely |= twins
    # A block that looks like settings is still a rival, if it is the largest.
    most = max(map(points, likely), default=0)
    return [block for block in sizeable if block in likely or points(block) > most]
