"""Values that are good enough to judge a layout by, before the user has said how doubtful cells are meant."""

import numpy as np

from bpfit.core.arrays import Floats, Indices
from bpfit.core.data import MAX_COLUMNS
from bpfit.files.tables import forms, sequences, times, units
from bpfit.files.tables.forms import Forms, Tags
from bpfit.files.tables.hints import DAY_FIRST, MONTH_FIRST
from bpfit.files.tables.patch import Patch


def _column(kinds: Forms, values: Floats, tags: Tags) -> Floats:
    """Of two readings, it takes one that puts the column in order."""
    if (is_date := kinds == forms.DATE).any():
        readings = [values.copy(), values.copy()]
        for reading, order in zip(readings, (DAY_FIRST, MONTH_FIRST), strict=True):
            reading[is_date] += [times.in_order(tag, order) for tag in tags[is_date]]
        fewest_gaps = min(np.isnan(reading).sum() for reading in readings)
        readings = [reading for reading in readings if np.isnan(reading).sum() == fewest_gaps]
    else:
        values = values * [units.likely_factor(tag) for tag in tags] if len(set(tags)) > 1 else values
        doubtful = (kinds == forms.POINT_OR_GROUP) | (kinds == forms.COMMA_OR_GROUP)
        readings = [values, np.where(doubtful, np.round(1000 * values), values)] if doubtful.any() else [values]
    return max(readings, key=sequences.is_ordered)


def values(patch: Patch, rows: Indices, columns: Indices) -> Floats:
    top = int(rows.min())
    part, places = patch.part(top, int(rows.max()) + 1), np.ix_(rows - top, columns)
    kinds, found = part.forms[places], part.values[places]
    if len(rows) < 2 or len(columns) > MAX_COLUMNS or (part.tags is None and kinds.max() <= forms.COMMA):
        return found
    tags = np.full(kinds.shape, "", object) if part.tags is None else part.tags[places]
    return np.column_stack([_column(*each) for each in zip(kinds.T, found.T, tags.T, strict=True)])
