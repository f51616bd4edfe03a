import io
import pickle

import numpy as np
import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bpfit.core.errors import AmbiguityError, InputError
from bpfit.files.tables import reader, selection
from tables import read
from workbooks import ods

X, Y = [0.5, 1.5, 3], [1.25, -2.5, 1000]


SAME_POINTS = {
    "plain": "t,v\n0.5,1.25\n1.5,-2.5\n3,1000\n",
    "old Mac line ends": "t,v\r0.5,1.25\r1.5,-2.5\r3,1000",
    "decimal commas": "t;v\r\n0,5;1,25\r\n1,5;-2,5\r\n3;1.000\r\n",
    "decimal commas between spaces": "t v\n0,5 1,25\n1,5 -2,5\n3 1000\n",
    "decimal commas in quotes": '"t","v"\n"0,5","1,25"\n"1,5","-2,5"\n3,1000\n',
    "thousands": 't,v\n0.5,1.25\n1.5,-2.5\n3,"1,000"\n',
    "thin-space thousands": "t\tv\n0.5\t1.25\n1.5\t-2.5\n3\t1\u202f000\n",
    "exponents": "t v\n+5.0E-01 1.25D+00\n1.5 −2.5\n3. 1.0d3\n",
    "accounting": "t,v\n0.5,1.25\n1.5,(2.5)\n3,1000\n",
    "full width": "t，v\n０．５，１．２５\n1.5，－2.5\n3,1000\n",
    "the original's layout": "t\t\t\tv\n0.5    1.25\n1.5    -2.5\n3    1000\n",
    "aligned with tabs": "t\tv\n0.5\t\t1.25\n1.5\t-2.5\n3  \t\t\t1000\n",
    "padded, trailing separators": " t , v ,\n 0.5 , 1.25 ,\n 1.5 , -2.5 ,,\n 3 , 1000 ,\n",
    "Markdown": "| t | v |\n|---|---|\n| 0.5 | 1.25 |\n| 1.5 | -2.5 |\n| 3 | 1000 |\n",
    "settings above": "Run 7, 2024\nGain,10\n100,200\n\nt,v\n0.5,1.25\n1.5,-2.5\n3,1000\n",
    "settings beside": "Gain,10,,t,v\nMode,AC,,0.5,1.25\nRate,5,,1.5,-2.5\n,,,3,1000\n",
    "comments": "# 1 2\n# t v\n0.5 1.25 # first\n\n# 9 9\n1.5 -2.5\n3 1000\n",
    "a total and a note": "t,v\n0.5,1.25\n1.5,-2.5\n3,1000\nTotal,998.75\n\nMeasured on 3 May\n",
    "gaps": "t,v\nbad,7.5\n0.5,1.25\n1,\n#N/A,4\n1.5,-2.5\n2,NA\n2.5,#DIV/0!\n3,1000\n",
    "a repeated header": "t,v\n0.5,1.25\nt,v\n1.5,-2.5\n3,1000\n",
    "row numbers and a total": "n,t,v\n1,0.5,1.25\n2,1.5,-2.5\n3,3,1000\nSum,5,998.75\n",
    "R's row numbers": '"t" "v"\n"1" 0.5 1.25\n"2" 1.5 -2.5\n"3" 3 1000\n',
    "dates": "when t v\n2024-01-31 10:00:00 0.5 1.25\n2024-02-01 10:00:00 1.5 -2.5\n2024-02-02 9:00:00 3 1000\n",
    "labels with spaces": "name\tt\tv\nSample 1\t0.5\t1.25\nSample 2\t1.5\t-2.5\nSample 3\t3\t1000\n",
    "hash labels": "n,t,v\n#1,0.5,1.25\nSample #2,1.5,-2.5\n#3,3,1000\n",
    "labels that sound like totals": "n,t,v\nMin,0.5,1.25\nMid,1.5,-2.5\nMax,3,1000\n",
    "a bad first row with a small number": "t,v\n<0.1,1\n0.5,1.25\n1.5,-2.5\n3,1000\n",
    "commas twice over": "t, v\n0,5, 1,25\n1,5, -2,5\n3, 1000\n",
    "R's row names": 't,v\n"a",0.5,1.25\n"b",1.5,-2.5\n"c",3,1000\n',
    "bracketed labels": "n t v\n(1) 0.5 1.25\n(2) 1.5 -2.5\n(3) 3 1000\n",
    "a printed array": "t v\n[[ 0.5  1.25]\n [ 1.5 -2.5 ]\n [ 3.  1000.]]\n",
    "a line of sizes": "t v\n3 2\n0.5 1.25\n1.5 -2.5\n3 1000\n",
    "along rows": "t 0.5 1.5 3\nv 1.25 -2.5 1000\n",
    "a logger's padding": "t,v\n0.5,1.25\n1.5,-2.5\n3,1000\n\0\0\0\0",
    "a line break in a cell": 't,v,note\n0.5,1.25,"two\n7,8,lines"\n1.5,-2.5,\n3,1000,\n',
}


@pytest.mark.parametrize("text", SAME_POINTS.values(), ids=SAME_POINTS)
def test_files_as_people_have_them(text):
    data = read(text)
    assert (data.x.tolist(), data.y.tolist(), data.x_names, data.y_names) == (X, Y, ("t",), ("v",))


@pytest.mark.parametrize(
    ("encoding", "names"),
    [*((code, "温度,电压") for code in ("utf-8", "utf-8-sig", "utf-16", "gbk")), ("cp1252", "Température °C,Durée")],
)
def test_encodings(encoding, names):
    data = read(f"{names}\n0.5,1.25\n1.5,-2.5\n3,1000\n".encode(encoding))
    assert (data.y.tolist(), ",".join(data.x_names + data.y_names)) == (Y, names)


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("0.5,1.25\n1.5,-2.5\n3,1000", ("x", "y")),
        (",0,1\n0,0.5,1.25\n1,1.5,-2.5\n2,3,1000", ("x", "y")),
        ("time,1\ns,Volt\n0.5,1.25\n1.5,-2.5\n3,1000", ("time (s)", "1 (Volt)")),
        ("b1 = 5 6 7\nData:  y  x\n1.25 0.5\n-2.5 1.5\n1000 3", ("x", "y")),
        ("time (s) level (dB)\n0.5 1.25\n1.5 -2.5\n3 1000", ("time (s)", "level (dB)")),
    ],
)
def test_names_and_units(text, names):
    data = read(text)
    assert (data.x.tolist(), data.y.tolist(), data.x_names + data.y_names) == (X, Y, names)


def test_it_says_what_it_used_and_skipped():
    assert read(SAME_POINTS["gaps"]).notes == (
        "x is t and y is v.",
        "Skipped 3 row(s) at line 4–5, 7: a value is missing.",
        "Skipped 1 row(s) at line 8: “#DIV/0!” is not a number.",
        "Skipped 1 row(s) at line 2: not part of the table.",
    )


def test_columns_by_name_or_index():
    text = "a,B [V],c,note\n5,2,3,ok\n4,5,6,ok\n"
    assert read(text, "c", "b").y.tolist() == [2, 5]
    assert read(text, [0, 2], 1).x.tolist() == [[5, 3], [4, 6]]
    assert read(text, y="a").x_names == ("B [V]",)
    for columns, cause in [(("d",), "no such column"), (("note",), "not hold numbers"), ((0, "a"), "twice")]:
        with pytest.raises(InputError, match=cause):
            read(text, *columns)


def test_dates_are_days_where_nothing_else_can_be_x():
    data = read("day,level\n2024/2/28,1\n2024/3/1 12:00,2\n")
    assert (data.x.tolist(), data.x_names) == ([0, 2.5], ("day (days since 2024-02-28)",))


def test_times_of_day():
    assert read("d,t,v\n2024-01-01,06:00,1\n2024-01-02,18:00,2\n").x.tolist() == [0, 1.5]
    assert read("t,v\n23:00:00,1\n0:30:00,2\n").x.tolist() == [23, 24.5]


def test_long_files_with_labels_dates_or_a_late_decimal_comma():
    days = np.datetime64("2020-01-01T12:00") + np.arange(3000) * np.timedelta64(1, "D")
    data = read("".join(f"run {n},{day},{n / 4}\n" for n, day in enumerate(days)) + "Total,2030-01-01,5\n")
    assert np.array_equal([data.x, 4 * data.y], [np.arange(3000)] * 2)
    late = "".join(f"{n};0\n" for n in range(2000)) + "".join(
        f"{n};{n / 1000:.3f}\n".replace(".", ",") for n in range(2000)
    )
    assert read(late).y.max() == 1.999


def test_data_along_rows_and_an_unlabelled_total():
    assert read("t,1,2,3,4,5,6\nv,2,4,6,8,9,7\n").y.tolist() == [2, 4, 6, 8, 9, 7]
    assert read("x 1 2 3 4\nR (ohm) 5 6 7 9\n").y.tolist() == [5, 6, 7, 9]
    assert len(read("0,0\n5,1\n10,2\n15,3\n20,4\n50,10\n")) == 6
    assert len(read("1,2\n2,4\n3,6\n4,8\n5,9\n\n15,29\n")) == 5


@pytest.mark.parametrize(
    ("text", "readings"),
    [
        ("1\t1,200\n2\t3,400\n", {"point": [1200, 3400], "comma": [1.2, 3.4]}),
        ("1;1.234\n2;567\n", {"point": [1.234, 567], "comma": [1234, 567]}),
        ("a,b\n1,2\n2,3\n3,4\n\nc,d\n1,7\n2,8\n3,9\n", {"2": [7, 8, 9], "all": [2, 3, 4, 7, 8, 9]}),
    ],
)
def test_where_there_are_two_readings_the_user_chooses(text, readings):
    with pytest.raises(AmbiguityError) as caught:
        read(text)
    for answer, y in readings.items():
        assert read(text, **{caught.value.option: answer}).y.tolist() == y


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "empty"),
        ("just\nwords\n", "no rows of numbers"),
        ("v\n1.5\n2.5\n", "only one column"),
        ("t,v\n1,5 eggs\n2,6 eggs\n", "“6 eggs” is not a number"),
        ("U\n1,52\n2,75\n3,11\n", "one column with decimal commas"),
        (bytes(range(256)), "binary"),
        (b"PK\x03\x04 broken", "not a workbook"),
        ("t,r\n-40,195,652\n0,27,219\n125,531\n", "line 2 has 3 cells"),
        ("t,v\n0,5,1,25\n1,5,2,75\n", "line 2 has 4 cells"),
    ],
)
def test_what_cannot_be_read_names_its_cause(content, cause):
    with pytest.raises(InputError, match=cause):
        read(content)


def workbook(**sheets):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for name, cells in sheets.items():
        sheet = book.create_sheet(name)
        for place, value in cells.items():
            sheet[place] = value
    book.save(file)
    return file.getvalue()


def test_workbooks():
    first = {"A1": "Title", "B3": "t", "C3": "v", "B4": 0.5, "C4": "1,25", "B5": 1.5, "C5": -2.5, "B6": 3, "C6": 1000}
    content = workbook(one=first, two={"A1": 1, "B1": 7, "A2": 2, "B2": 8})
    assert read(content, 1, 2).y.tolist() == Y
    assert read(content).notes[0] == "Sheet “one”."
    assert read(content, sheet="two").y.tolist() == [7, 8]


def test_an_open_document_spreadsheet():
    cell = '<table:table-cell office:value-type="float" office:value="{}"/>'
    rows = "".join(
        f"<table:table-row>{cell.format(x)}{cell.format(y)}</table:table-row>" for x, y in zip(X, Y, strict=True)
    )
    assert read(ods(rows)).y.tolist() == Y


def test_limits(monkeypatch):
    with pytest.raises(InputError, match="cells, which is the limit"):
        read(workbook(vast={"A1": 1, "XFD1048576": 2}))
    monkeypatch.setattr(reader, "MAX_BYTES", 10_000)
    with pytest.raises(InputError, match="larger than the limit"):
        read("1,2\n" * 3000)
    with pytest.raises(InputError, match="unpacks to more"):
        read(workbook(small={"A1": "x" * 30_000}))


@given(
    st.integers(0, 2**32),
    st.sampled_from([2, 7, 90, 700]),
    st.sampled_from([(",", "."), (";", ","), (";", "."), ("\t", ","), ("   ", "."), (" ", ","), (", ", ".")]),
    st.sampled_from(["\n", "\r\n"]),
    st.sampled_from(["", "Title 5{0}{0}", "# a 1 2{0}"]),
)
def test_any_table_is_read_exactly(seed, rows, dialect, end, top):
    random, (separator, mark) = np.random.default_rng(seed), dialect
    values = random.normal(size=(rows, 3)) * 10.0 ** random.integers(-9, 9, 3)
    values[2:][random.random(rows - 2) < 0.1, 2] = np.nan
    gap = random.choice(["nan", "NA", "#N/A", ""])
    lines = [
        separator.join(repr(value).replace(".", mark).replace("nan", gap) for value in row) for row in values.tolist()
    ]
    text = top.format(end) + end.join([separator.join("abc"), *lines])
    data = selection.to_data(reader.read_text(text, "text", reader.Hints()), [0], [2])
    assert np.array_equal(np.column_stack([data.x, data.y]), values[~np.isnan(values[:, 2])][:, ::2])
    assert data.y_names == ("c",)


@given(st.text(alphabet='12.,;-e#" \t\nax', max_size=60).map(str.encode) | st.binary(max_size=40))
def test_any_bytes_give_data_or_a_message(content):
    try:
        data = selection.to_data(reader.read_bytes(content, "file", reader.Hints()))
    except InputError as error:
        assert str(error)
    else:
        assert np.isfinite(data.x).all() and np.isfinite(data.y).all()


def test_a_question_survives_pickling():
    with pytest.raises(AmbiguityError) as caught:
        read("1\t1,200\n2\t3,400\n")
    assert pickle.loads(pickle.dumps(caught.value)).choices == caught.value.choices
