"""Which cells are the table, and which way it runs."""

import numpy as np
import pytest

from bpfit import cli
from bpfit.core.data import Data
from bpfit.core.errors import InputError
from bpfit.files import original
from tables import names, points, question, read

X, Y = [1, 2, 3, 4.5, 6], [2, 4, 7, 9, 10]
ROWS = "1,2\n2,4\n3,7\n4.5,9\n6,10\n"
U, I = "U/V,1,2,3,4.5,6\n", "I/mA,2,4,7,9,10\n"  # noqa: E741
SAME_POINTS = {
    "a lab sheet with trials and a mean": "表1\n次数,1,2,3,4,5,平均\nU,1,2,3,4.5,6,3.3\nI,2,4,7,9,10,6.4\n",
    "many quantities along rows": U + I + "P/mW,1,1,2,3,5\nR/Ω,5,4,4,3,3\nT/K,1,2,3,4,5\nn,3,3,3,3,3\n",
    "settings around rows": "Date,2024-03-01\nRange,0,10\n" + U + I + "Slope,1.9\n",
    "a column of units": "Voltage,V,1,2,3,4.5,6\nCurrent,mA,2,4,7,9,10\n",
    "rows with a blank line and a blank column": "U,1,2,,3,4.5,6\n\nI,2,4,,7,9,10\n",
    "lists": "x = [1, 2, 3, 4.5, 6]\ny = [2, 4, 7, 9, 10]\n",
    "rows after full-width colons": "电压：1，2，3，4.5，6\n电流：2，4，7，9，10\n",
    "rows after colons": "x: 1 2 3 4.5 6\ny: 2 4 7 9 10\n",
    "rows labelled like comments": "%RH,1,2,3,4.5,6\n# of cycles,2,4,7,9,10\n",
    "a block of settings per channel": "Samples,5,5\nX0,0,0\nDelta,0.1,0.1\nEnd\nX,Force,Strain\n"
    + ROWS.replace("\n", "\n,").join([",", ""]),
    "settings under the header": "t,v\ngain,10\n" + ROWS,
    "labelled settings on unlabelled rows": "gain,10,20\noffset,0,0\n," + ROWS.replace("\n", "\n,"),
    "settings beside the first rows": "Length,5,Points,1,2\nStep,1,s,2,4\n,,,3,7\n,,,4.5,9\n,,,6,10\n",
    "settings with a header of their own": "rate,gain\n1000,2\nt,v\n" + ROWS,
    "results below": "t,v\n" + ROWS + "\nslope,offset\n2.2,0.1\n",
    "statistics beside": "t,v,,,\n1,2,,mean,3,6\n2,4,,sd,1,2\n3,7,,max,6,10\n4.5,9\n6,10\n",
    "an empty column between": ROWS.replace(",", ",,"),
    "double spacing": ROWS.replace("\n", "\n\n"),
    "a logger's message": "t v\n1 2\n2 4\n3 7\nread failed\n4.5 9\n6 10\n",
    "two lines run together": "t;v\n1;2\n2;4\n2,3;52,6;6\n3;7\n4,5;9\n6;10\n",
    "labels that start with %": "n,t,v\n%A,1,2\n% B,2,4\nC,3,7\n# D,0,0\nE,4.5,9\nF,6,10\n",
    "a terminal's colours": "\x1b[32mt,v\x1b[0m\n" + ROWS,
}


@pytest.mark.parametrize("text", SAME_POINTS.values(), ids=SAME_POINTS)
def test_one_clear_reading_needs_no_question(text):
    assert points(text) == (X, Y)


@pytest.mark.parametrize(
    ("text", "option", "answer"),
    [
        ("t,v\n1,5\n2,6\n3,8\n\n\nt,v\n" + ROWS, "table", "2"),
        ("# run 1\n1,5\n2,6\n3,8\n# run 2\n" + ROWS, "table", "2"),
        ("s,t,v\nA,1,5\nA,2,6\nA,3,8\n\nB," + ROWS[:-1].replace("\n", "\nB,"), "table", "2"),
        ("n,t,v\n1,1,5\n2,2,6\n3,3,8\n\n4,1,2\n5,2,4\n6,3,7\n7,4.5,9\n8,6,10\n", "table", "2"),
        ("t,v,t,v\n1,2,4.5,9\n2,4,6,10\n3,7,,\n", "table", "all"),
        ("U,1,2,3\nI,2,4,7\nU,4.5,6\nI,9,10\n", "table", "all"),
        ("Quantity,A,B,C,D,E\n" + U + I, "layout", "rows"),
        ("2020,2021\n" + ROWS, "cells", "A2:B6"),
        ("25,50\n" + ROWS, "cells", "A2:B6"),
        ("n,t,v\nGain,10,20\ns1,1,2\ns2,2,4\ns3,3,7\ns4,4.5,9\ns5,6,10\n", "cells", "A3:C7"),
        ("t,v\n" + ROWS + "\n2.2,0.1\n0.02,0.3\n", "cells", "A2:B6"),
    ],
)
def test_a_question_names_the_option_that_answers_it(text, option, answer):
    doubt = question(text)
    assert f"--{option}" in str(doubt) and answer in doubt.choices
    assert points(text, **{option: answer}) == (X, Y)


@pytest.mark.parametrize(
    ("text", "axes"),
    [
        ("T\\p,10,20\n1,5,6\n2,7,9\n", ["T", "p"]),
        (",Speed,\nLoad,10,20\n1,5,6\n2,7,9\n", ["Load", "Speed"]),
        ("   10 20\n1  5  6\n2  7  9\n", ["x1", "x2"]),
        ("T 10 20\n-------\n1 5 6\n2 7 9\n", ["T", "x2"]),
        ("U,10°C,20°C\n1,5,6\n2,7,9\n", ["U", "x2 (°C)"]),
    ],
)
def test_grids(text, axes):
    assert "grid" in question(text).choices
    assert points(text, layout="grid") == ([[1, 10], [1, 20], [2, 10], [2, 20]], [5, 6, 7, 9])
    assert names(text, layout="grid")[:2] == axes


def test_a_grid_with_a_hole_in_chosen_cells():
    data = read("Title\n,,,\n,0,10,20\n,1,5,\n,2,7,9\n", cells="B3:D5", layout="grid")
    assert data.y.tolist() == [5, 7, 9] and "Skipped 1 cell(s) at D4: a value is missing." in data.notes


def test_a_grid_with_a_number_in_its_corner():
    for header in ("", "U,T,T,T\n"):
        text = header + "0,1,2,5\n1,3,4,6\n2,4,6,8\n4,5,7,11\n"
        assert "grid" in question(text).choices and read(text, layout="grid").x[-1].tolist() == [4, 5]


def test_a_blank_reading_and_a_swept_voltage_are_data():
    assert points("0,0\n5,25\n5.2,27\n5.4,29\n5.6,31\n")[0][0] == 0
    assert points("".join(f"{n:+.1E},{n * n},{9 - n}\n" for n in range(1, 6)))[0] == [1, 2, 3, 4, 5]


def test_a_header_of_numbers_is_never_a_point():
    assert points("0,1\n10.0,100\n10.5,101\n11.0,104\n11.5,109\n")[0] == [10, 10.5, 11, 11.5]
    assert names(",25,50\n1,2,3\n2,4,5\n3,6,8\n", layout="columns") == ["25", "50"]
    assert points("t,25,50\n1,2,3\n2,4,5\n", "t", "50") == ([1, 2], [3, 5])
    assert points("0,1\n0.5,0.88\n1,0.54\n1.5,0.07\n")[0] == [0, 0.5, 1, 1.5]


@pytest.mark.parametrize("width", [3, 6, 8])
def test_a_wrapped_series_is_no_table(width):
    smooth = np.round(100 + 900 * np.exp(-(np.linspace(-3, 3, 72) ** 2)))
    for series in [smooth] + [np.random.default_rng(width).poisson(100, 72)] * (width > 4):
        text = "\n".join(" ".join(map(str, row)) for row in series.reshape(-1, width))
        assert "one series" in str(question(text))


def test_chosen_cells_keep_their_header_and_count_positions_from_their_left():
    text = "Title\nn,t,v\n1,5,2\n2,6,4\n3,8,7\n"
    assert (points(text, cells="B4:C5"), names(text, cells="b4:$c")) == (([6, 8], [4, 7]), ["t", "v"])
    assert points(text, 1, 0, cells="B:C") == ([2, 4, 7], [5, 6, 8])
    assert points("Title\n\n,U,1,2,3\n,I,2,4,7\n", cells="B3:E4") == ([1, 2, 3], [2, 4, 7])
    for cells, cause in (("B4", "B4:G5"), ("H1:K9", "no numbers"), ("B1:B5", "one column")):
        with pytest.raises(InputError, match=cause):
            read(text, cells=cells)


def test_joined_tables_go_by_name_and_come_to_one_unit():
    first = "t,I (mA)\n1,2\n2,4\n3,7\n\n"
    assert points(first + "I (mA),t\n9,4.5\n10,6\n11,7\n", table="all") == ([*X, 7], [*Y, 11])
    assert points(first + "t,I (A)\n4.5,0.009\n6,0.01\n7,0.011\n", table="all") == ([*X, 7], [*Y, 11])


def test_positions_settle_tables_side_by_side():
    assert points("t,v,,t,v\n1,2,,1,3\n2,4,,2,5\n3,7,,3,8\n", 3, 4) == ([1, 2, 3], [3, 5, 8])


@pytest.mark.parametrize(
    ("header", "inputs", "outputs"),
    [
        ("id,x1,x2,y", ("x1", "x2"), ("y",)),
        ("x1,x2,y1,y2", ("x1", "x2"), ("y1", "y2")),
        ("x1,y1,x2,y2", ("x1",), ("y1",)),
        ("Trial,a,b,c", ("a",), ("b",)),
        ("U/V,a,b,c", ("U/V",), ("a",)),
        ("%RH,# of cycles,b,c", ("%RH",), ("# of cycles",)),
        ("# of cycles,%RH,b,c", ("# of cycles",), ("%RH",)),
        (",Left,,Right\nload,up,down,up", ("load",), ("Left up",)),
    ],
)
def test_default_columns_and_those_not_used(header, inputs, outputs):
    data = read(f"{header}\n1,5,3,4\n2,4,1,7\n3,9,2,2\n")
    assert (data.x_names, data.y_names) == (inputs, outputs)
    unused = [note for note in data.notes if note.startswith("Not used")]
    assert "".join(unused).count("“") == 4 - len(inputs + outputs)


@pytest.mark.parametrize(("rows", "inputs", "outputs"), [(2, 1, 1), (3, 5, 1), (40, 1, 3), (90, 12, 2)])
def test_an_exported_dataset_reads_back_unasked(rows, inputs, outputs):
    values = np.arange(rows * (inputs + outputs)).reshape(rows, -1) / 8
    data = read(b"".join(original.dataset_text(Data.of(values[:, :inputs], values[:, inputs:]))))
    assert np.array_equal(data.inputs, values[:, :inputs]) and np.array_equal(data.outputs, values[:, inputs:])


def test_the_command_line_takes_the_answers(tmp_path, capsys):
    (path := tmp_path / "t.csv").write_bytes("день,01/02/2024,01/03/2024\nток,2,4\n".encode("cp1251"))
    flags = ["train", str(path), "--epochs", "1", "--cells", "A1:C2", "--layout", "rows", "--encoding", "cp1251"]
    assert cli.main(flags) == 2 and "--dates dmy / mdy" in capsys.readouterr().err
    assert cli.main([*flags, "--dates", "mdy"]) == 0 and "x is день" in capsys.readouterr().err
    assert cli.main([*flags, "--encoding", "rot13"]) == 2 and "encoding" in capsys.readouterr().err
