"""Lines of text with more cells than the others, or fewer. Their numbers may not be under the right names."""

import re

import numpy as np

from bpfit.core.errors import AmbiguityError, InputError
from bpfit.files.tables import sequences
from bpfit.files.tables.body import Body
from bpfit.files.tables.forms import MOMENT, WHOLE, are_values
from bpfit.files.tables.lines import SPACES
from bpfit.files.tables.patch import Patch, core_columns, count_in_rows, row_lengths
from bpfit.files.tables.sequences import GLANCE
from bpfit.i18n import _

_RARE = 0.1
"""Up to this share of lines, too many cells are an accident rather than the way that the file is written."""


def _whole_lines(body: Body) -> Patch:
    patch = body.patch
    return patch.part(0, patch.height, -patch.left, patch.sheet.area.width - patch.left)


def refuse_unpaired_rows(patch: Patch) -> None:
    """For data along the rows. Between spaces, nothing shows which value a shorter row lacks."""
    counts = count_in_rows(are_values(patch.forms))
    if patch.sheet.source.separator == SPACES and len(set(counts[counts > 1].tolist())) > 1:
        raise InputError(_("its data runs along rows of different lengths, so the values cannot be paired"))


def without_broken_lines(body: Body) -> Body:
    """A logger that loses a line break runs two lines into one. Between spaces, a short line is unreadable too."""
    source, forms = body.patch.sheet.source, body.of_rows(_whole_lines(body).forms)
    if not source.separator or source.titles:
        return body
    lengths = row_lengths(forms)
    if lengths.min() == lengths.max():
        return body
    usual = int(np.quantile(lengths, 0.5, method="lower"))
    broken = np.zeros(len(forms), bool)
    if usual < forms.shape[1] and not body.heading.of(usual - body.patch.left)[0]:
        broken = are_values(forms[:, usual])
    if source.separator == SPACES:
        broken |= lengths <= core_columns(forms)[-1]
    else:  # a spreadsheet gives all lines the same number of separators, whatever is written beside the table
        ordinary = body.patch.line(int(body.rows[np.argmax(lengths == usual)])).count(source.separator)
        for at in np.flatnonzero(broken):
            broken[at] = body.patch.line(int(body.rows[at])).count(source.separator) > ordinary
    return body.with_rows(body.rows[~broken])


def _split_number_line(body: Body, rows: list[int]) -> int | None:
    """The first in which a number may have been cut in two at the separator."""
    after = r"\d+(?:[eE][-+]?\d+)?|\d{3}\.\d+" if body.patch.sheet.source.separator == "," else r"\d{3}(?:[.,]\d+)?"
    cut = re.compile(rf"(?:^|\n)[-+]?\d+\n(?:{after})(?:\n|$)")
    return next((row for row in rows if cut.search("\n".join(body.patch.texts(row)))), None)


def _doubt(body: Body, problem: str) -> AmbiguityError:
    return AmbiguityError(problem, "cells", {str(body.patch.area): _("The cells are right as they are")})


def refuse_split_numbers(body: Body) -> None:
    """Rows such as 1,5,2,75 or -40,195,652 would be misread without a word."""
    patch, separator, names = body.patch, body.patch.sheet.source.separator, body.heading.names
    if separator not in (",", SPACES):
        return
    lengths, values = row_lengths(body.of_rows(patch.forms)), body.glance
    longest, first = int(lengths.max()), int(body.rows[0])
    if longest == 2 and separator == "," and not names and patch.top + first and not patch.left:
        one_name = re.fullmatch(r"\s*[^\s,;#]+(?:\s*[(\[].*)?\s*", patch.line(first - 1))
        if one_name and not np.nansum(values % 1) and not (values[:, 1] < 0).any():
            raise _doubt(
                body, _("The file looks like one column with decimal commas. If it has two, give both a name.")
            )
    if longest <= max(len(names), 2):
        return
    extremes = (patch.line(int(body.rows[at])) for at in (lengths.argmin(), lengths.argmax()))
    uneven = lengths.min() < longest and (separator == SPACES or len({line.count(",") for line in extremes}) > 1)
    doubled = separator == "," and 0 < 2 * len(names) <= longest
    is_number = WHOLE <= patch.forms[first, 0] < MOMENT
    one_more = len(names) == longest - 1 and is_number and not sequences.is_counter(values[:, 0])
    shares = np.mean(lengths == longest), np.mean(lengths < longest)
    if (
        (uneven and min(shares) > _RARE)
        or doubled
        or (one_more and shares[0] > _RARE and not np.nansum(values[:, -2] % 1))
    ):
        row = _split_number_line(body, body.rows[lengths == longest][:GLANCE].tolist())
        if row is not None:
            problem = _(
                "In the file, line {line:,} has {count} cells, more than the header or other rows have. If its "
                "numbers hold commas or spaces, put semicolons between the cells."
            )
            raise _doubt(body, problem.format(line=patch.top + row + 1, count=longest))
