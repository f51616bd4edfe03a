"""How large a table may be."""

from bpfit.core.data import MAX_COLUMNS, MAX_ROWS
from bpfit.core.errors import InputError
from bpfit.i18n import _

MAX_CELLS = 100_000_000
_OTHER_LINES = 10_000
"""Room for titles and notes, beside the rows of data."""


def check_size(rows: int, columns: int = 1) -> None:
    if rows > MAX_ROWS + _OTHER_LINES:
        raise InputError(_("it has more than {limit:,} rows, which is the limit").format(limit=MAX_ROWS))
    if rows * columns > MAX_CELLS:
        raise InputError(_("it has more than {limit:,} cells, which is the limit").format(limit=MAX_CELLS))


def check_columns(count: int) -> None:
    if count > MAX_COLUMNS:
        raise InputError(_("it has more than {limit:,} columns, which is the limit").format(limit=MAX_COLUMNS))
