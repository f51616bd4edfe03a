"""Workbooks and arrays."""

import io
from datetime import datetime, time, timedelta

import numpy as np
import pytest
import xlwt
from openpyxl.styles import Font

from bpfit.core.errors import InputError
from bpfit.files.tables import workbook
from tables import names, points, read
from workbooks import edited, ods, xlsx

CELL = '<table:table-cell office:value-type="float" office:value="{}" {}/>'


def test_merged_cells_fill_their_range_and_groups_join_the_names():
    def merge(sheet):
        for cells in ("A1:E1", "A2:A3", "B2:C2", "D2:E2", "A4:A5"):
            sheet.merge_cells(cells)

    headers = [["Title"], ["load", "Left", None, "Right"], [None, "up", "down", "up", "down"]]
    content = xlsx([*headers, [5, 1, 2, 3, 4], [None, 2, 3, 4, 5], [9, 3, 4, 5, 7]], merge)
    assert (points(content), names(content)) == (([5, 5, 9], [1, 2, 3]), ["load", "Left up"])
    assert points(content, "load", "Right down")[1] == [4, 5, 7]


def test_a_hidden_column_is_never_a_default():
    content = xlsx(
        [["t", "raw", "v"], [5, 1, 2], [7, 3, 4]], lambda sheet: sheet.column_dimensions.group("B", hidden=True)
    )
    assert names(content) == ["t", "v"] and points(content, y="raw")[1] == [1, 3]
    with pytest.raises(InputError, match="Hidden columns"):
        read(content, cells="A:B")


def test_merged_cells_and_hidden_columns_in_the_other_formats():
    columns = '<table:table-column/><table:table-column table:visibility="collapse"/>'
    first = CELL.format(5, 'table:number-rows-spanned="2"') + CELL.format(0, "") + CELL.format(2, "")
    rest = ["<table:covered-table-cell/>" + CELL.format(1, "") + CELL.format(4, "")]
    rest.append(CELL.format(7, 'table:number-columns-repeated="3"'))
    content = ods(columns + "".join(f"<table:table-row>{row}</table:table-row>" for row in (first, *rest)))
    assert points(content) == ([5, 5, 7], [2, 4, 7])
    book, file = xlwt.Workbook(), io.BytesIO()
    sheet = book.add_sheet("s")
    sheet.write_merge(0, 1, 0, 0, 5)
    for row, column, value in ((0, 1, 0), (0, 2, 2), (1, 1, 1), (1, 2, 4), (2, 0, 7), (2, 1, 7), (2, 2, 7)):
        sheet.write(row, column, value)
    sheet.col(1).hidden = True
    book.save(file)
    assert points(file.getvalue()) == ([5, 5, 7], [2, 4, 7])


def test_times_past_24_hours():
    assert points(xlsx([[timedelta(hours=hours), 1] for hours in (18, 24, 54)]))[0] == [18, 24, 54]
    assert points(xlsx([[time(23), 1], [datetime(1900, 1, 1), 2], [datetime(1900, 1, 1, 5), 3]]))[0] == [23, 24, 29]


def test_a_formula_without_a_value_is_named_as_the_cause():
    cause = r"2 formula\(s\), from B2 on, have no stored value"
    with pytest.raises(InputError, match=cause):
        read(xlsx([["t", "v"], [1, "=A2*2"], [2, "=A3*2"]]))
    content = xlsx([["t", "v", "w"], [1, "=A2*2", 5], [2, "=A3*2", 7]])
    assert "no stored value" in read(content).notes[-1]
    with pytest.raises(InputError, match=cause):
        read(content, y="v")
    calculated = edited(content, b"<v />", b"<v>9</v>")
    assert points(calculated)[1] == [9, 9] and "formula" not in str(read(calculated).notes)
    gives_empty_text = edited(content, b'"><f>', b'" t="str"><f>')
    assert "formula" not in str(read(gives_empty_text).notes)


def test_a_cover_sheet_is_passed_over():
    def add_data(cover):
        sheet = cover.parent.create_sheet("data")
        for row in ([1, 2], [2, 5]):
            sheet.append(row)

    assert read(xlsx([["Range", 0, 10]], add_data)).notes[0] == "Sheet “data”."


def test_an_error_is_quoted():
    assert "“#DIV/0!” is not a number" in read(xlsx([[1, 2], [2, "#DIV/0!"], [3, 5]])).notes[-1]


def test_formatting_does_not_count_towards_the_limits():
    def format_the_corner(sheet):
        sheet["XFD1048576"].font = Font(bold=True)

    assert points(xlsx([[1, 2], [2, 5]], format_the_corner)) == ([1, 2], [2, 5])
    vast = 'table:number-rows-repeated="1000000">' + CELL.format(1, 'table:number-columns-repeated="1000"')
    with pytest.raises(InputError, match="cells, which is the limit"):
        read(ods(f"<table:table-row {vast}</table:table-row>"))


def test_a_panic_is_a_message(monkeypatch):
    class Panicking:
        def from_filelike(_file):
            raise type("PanicException", (BaseException,), {})("index out of bounds")

    monkeypatch.setattr(workbook, "CalamineWorkbook", Panicking)
    with pytest.raises(InputError, match=r"not a workbook that can be read \(index out of bounds"):
        read(xlsx([[1, 2]]))


def npy(array):
    np.save(file := io.BytesIO(), array)
    return file.getvalue()


def test_arrays():
    x, y = [1, 2, 3, 5, 8], [2, 4, 7, 9, 10]
    named = np.array(list(zip(x, y, strict=True)), [("t", "i4"), ("v", "f4")])
    for array in (np.column_stack([x, y]), np.array([x, y], ">f8"), np.array([x, y]).T, named):
        assert points(npy(array)) == (x, y)
    assert names(npy(named)) == ["t", "v"]
    assert len(read(npy([[1, 2], [2, np.nan], [3, np.inf], [4, 5]]))) == 2


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (npy(np.array([[1, print]], object)), "holds object"),
        (npy(np.ones((3, 2), complex)), "holds complex"),
        (npy(np.arange(5)), "only one column"),
        (npy(np.ones((2, 2, 2))), "two dimensions"),
        (npy(np.ones((9, 2)))[:-8], "not an array that can be read"),
    ],
    ids=range(5),
)
def test_arrays_that_are_no_table(content, cause):
    with pytest.raises(InputError, match=cause):
        read(content)
