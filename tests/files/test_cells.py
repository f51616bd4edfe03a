"""Units, dates, times, serial formats and encodings."""

import pytest

from bpfit.core.errors import InputError
from tables import names, points, question, read


def table(name, cells):
    return f"{name}\tv\n" + "".join(f"{cell}\t{row}\n" for row, cell in enumerate(cells.split("|")))


@pytest.mark.parametrize(
    ("name", "cells", "x", "full_name"),
    [
        ("f", "100 Hz|1 kHz|2.2MHz", [100, 1000, 2.2e6], "f (Hz)"),
        ("I", "2 µA|4 µA", [2, 4], "I (µA)"),
        ("I (mA)", "900|1.2 A|1500 mA", [900, 1200, 1500], "I (mA)"),
        ("U", "0|500 mV|1,5 V", [0, 0.5, 1.5], "U (V)"),
        ("c", "10%|20 %", [10, 20], "c (%)"),
        ("R", "470|1K|4.7k|1Meg", [470, 1000, 4700, 1e6], "R"),
        ("R", "470R|4k7|1M", [470, 4700, 1e6], "R (Ω)"),
        ("t", "500m|1|2", [0.5, 1, 2], "t"),
        ("l", "50 cm|1m", [0.5, 1], "l (m)"),
        ("T", "300 K|310 K", [300, 310], "T (K)"),
        ("T", "20°C|30 ℃", [20, 30], "T (°C)"),
        ("t", "30 s|1 min|1 h", [30, 60, 3600], "t (s)"),
        ("c", "1.2×10^-3|2×10⁻²|5.0 ± 0.1", [0.0012, 0.02, 5], "c"),
        ("d", "12.03.2024|13.03.2024", [0, 1], "d (days since 2024-03-12)"),
        ("d", "1/31/24 12:00 PM|2/1/24 12:00 AM", [0, 0.5], "d (days since 2024-01-31 12:00:00)"),
        ("d", "8-Mar-24|April 1, 2024", [0, 24], "d (days since 2024-03-08)"),
        ("d", "2024-03-08T06:00+06:00|2024-03-08T06:00Z", [0, 0.25], "d (days since 2024-03-08)"),
        ("t (mm:ss)", "00:00|02:30", [0, 150], "t (seconds)"),
        ("t", "0:10.5|1:30.0", [10.5, 90], "t (seconds)"),
        ("t", "59:30|1:01:00", [3570, 3660], "t (seconds)"),
        ("t", "8:00|12:30", [8, 12.5], "t (hours)"),
        ("t", "22:00:00|26:00:00", [22, 26], "t (hours)"),
    ],
)
def test_cells_keep_their_meaning(name, cells, x, full_name):
    data = read(table(name, cells))
    assert (data.x.tolist(), data.x_names) == (x, (full_name,))


@pytest.mark.parametrize("cells", ["5 V|6 A", "20°C|300 K", "30 s|2 m", "300 K|310", "100|1 kHz", "0.5|10%"])
def test_units_that_cannot_be_brought_to_one(cells):
    with pytest.raises(InputError, match="“q” mixes units"):
        read(table("q", cells))


@pytest.mark.parametrize(
    "text", ["t,v,unit\n1,900,mV\n2,1.2,V\n", "t v\n1 900 mV\n2 1.2 V\n", "t 1 2 3\nv 900 mV 1.2 V 2 V\n"]
)
def test_units_in_cells_of_their_own(text):
    assert points(text)[1][:2] == [0.9, 1.2]


def test_a_long_column_with_units_and_a_column_with_an_unknown_one():
    data = read("".join(f"{n},{n} {'mV' if n < 3000 else 'V'},{n} eggs\n" for n in range(9000)))
    assert data.y[[1500, 8000]].tolist() == [1.5, 8000] and "“0 eggs” is not a number" in data.notes[1]


@pytest.mark.parametrize(
    ("cells", "option", "readings"),
    [
        ("01/02/2024|01/03/2024", "dates", {"dmy": [0, 29], "mdy": [0, 1]}),
        ("24/03/08|24/03/09", "dates", {"dmy": [0, 365], "ymd": [0, 1]}),
        ("0:00|0:30|1:00", "times", {"hh:mm": [0, 0.5, 1], "mm:ss": [0, 30, 60]}),
    ],
)
def test_where_the_column_does_not_decide_the_user_does(cells, option, readings):
    doubt = question(table("t", cells))
    assert (doubt.option, doubt.choices.keys()) == (option, readings.keys())
    assert {answer: points(table("t", cells), **{option: answer})[0] for answer in readings} == readings


def test_dates_that_fit_no_one_order_or_are_not_used():
    with pytest.raises(InputError, match="do not all fit"):
        read(table("d", "13/02/2024|02/14/2024"))
    assert points("d,t,v\n01/02/2024,5,1\n01/03/2024,7,2\n") == ([5, 7], [1, 2])


def test_a_date_beside_a_time_is_one_moment():
    for text in ("d,t,v\n13/03/2024,00:00,1\n21/03/2024,12:00,2\n", "t,d,v\n0:00,2024-03-13,1\n12:00,2024-03-21,2\n"):
        assert points(text)[0] == points(text, "t", "v")[0] == [0, 8.5]


@pytest.mark.parametrize(
    "style",
    [
        "adc:{0},temp:{1}",
        "adc={0} temp={1}",
        "adc: {0}\ttemp: {1}",
        "adc = {0}\ntemp = {1}\n",
        "10:00:{0}.123 -> adc:{0},temp:{1}",
        "10:00:{0}.123 -> {0},{1}",
        "10:00:{0}.123 -> {0} {1}",
    ],
)
def test_serial_formats(style):
    text = "Starting v1.2\n" + "\n".join(style.format(10 + n, 200 + n * n) for n in range(4))
    assert points(text) == ([10, 11, 12, 13], [200, 201, 204, 209])
    assert names(text) == (["adc", "temp"] if "adc" in style else ["x", "y"])


def test_serial_values_go_by_name():
    data = read("0,b:1 V\na:1,b:2 V\nb:4 V,a:2\na:3\na:4,b:9 V\n")
    assert (data.x.tolist(), data.y.tolist(), data.y_names) == ([1, 2, 4], [2, 4, 9], ("b (V)",))


@pytest.mark.parametrize(
    ("encoding", "header"),
    [("cp1252", "T°C;t (µs)"), ("cp1252", "Länge;m²"), ("gbk", "力;位移"), ("gbk", "t;浓度"), ("utf-16-le", "t;v")],
)
def test_short_headers(encoding, header):
    assert names(f"{header}\n1;2\n2;5\n".encode(encoding)) == header.split(";")
