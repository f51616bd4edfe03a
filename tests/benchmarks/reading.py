"""Reading a million rows: processor time beside numpy.loadtxt, peak memory, and the window's longest stall."""

import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path
from time import process_time

import numpy as np
from timing import row, table

import bpfit

ROWS = 10**6
ROUNDS = 5
PLAIN = {
    "4 decimals": {"fmt": "%.4f", "delimiter": ","},
    "6 decimals": {"fmt": "%.6f", "delimiter": ","},
    "6 decimals, tabs, CRLF": {"fmt": "%.6f", "delimiter": "\t", "newline": "\r\n"},
    "6 digits, spaces": {"fmt": "%g"},
    "17 digits": {"fmt": "%.17g", "delimiter": ","},
    "numpy's default": {},
}
PEAK = """
import re, sys
from bpfit import read_data
def peak(): return int(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1]) / 1e3
before = peak()
read_data(sys.argv[1])
print(peak() - before)
"""


def processor_seconds(rounds, *rivals):
    """Each rival's shortest time. They take turns, so that all meet the same conditions."""

    def once(work):
        start = process_time()
        work()
        return process_time() - start

    return np.min([[once(work) for work in rivals] for _ in range(rounds)], axis=0).tolist()


def extra_megabytes(path):
    return float(subprocess.check_output([sys.executable, "-c", PEAK, path]))


def other_files(x, y):
    moments = np.datetime64("2024-03-13T00:00:00") + np.arange(ROWS)
    points = list(zip(x.tolist(), y.tolist(), strict=True))
    yield "Decimal commas", (f"{a:.6f};{b:.6f}".replace(".", ",") for a, b in points)
    yield (
        "A gap in every 100 rows",
        (f"{a:.6f},{b:.6f}" if at % 100 else f"{a:.6f}," for at, (a, b) in enumerate(points)),
    )
    yield "A column of labels", (f"ok,{a:.6f},{b:.6f}" for a, b in points)
    yield "ISO dates", (f"{moment},{b:.6f}" for moment, (_a, b) in zip(moments, points, strict=True))
    yield "Units in one column", (f"{a:.6f},{b:.6f} mV" for a, b in points)


def longest_stalls(plain, with_preview):
    from driving import open_window, wait, watching

    table("In the window", "Seconds", "Longest stall, ms")
    with open_window() as window:
        with watching(window) as watch:
            window.importer.open(with_preview)
            wait(lambda: window.importer.preview)
            window.importer.preview.repaint()
        row("Three columns, until the preview shows", watch.seconds, watch.stall)
        window.importer.preview.reject()
        with watching(window) as watch:
            window.importer.open(plain)
            wait(lambda: len(window.experiment.data) == ROWS)
        row("Two columns, until they are the data", watch.seconds, watch.stall)


if __name__ == "__main__":
    x = np.linspace(0, 20, ROWS)
    y = np.sin(x) + np.random.default_rng(0).normal(0, 0.05, ROWS)
    with tempfile.TemporaryDirectory() as folder:
        plain, other = Path(folder, "plain.csv"), Path(folder, "other.csv")
        table("Plain rows", "read_data, s", "loadtxt, s", "Ratio", "Extra memory, MB")
        for name, style in PLAIN.items():
            delimiter = style.get("delimiter")
            np.savetxt(plain, np.column_stack([x, y]), header=f"t{delimiter or ' '}v", comments="", **style)
            peer = partial(np.loadtxt, plain, delimiter=delimiter, skiprows=1)
            ours, theirs = processor_seconds(ROUNDS, partial(bpfit.read_data, plain), peer)
            row(name, ours, theirs, ours / theirs, extra_megabytes(plain))
        if "--plain" in sys.argv:
            sys.exit()
        table("Other rows", "read_data, s", "Extra memory, MB")
        for name, lines in other_files(x, y):
            other.write_text("\n".join(lines))
            row(name, *processor_seconds(1, partial(bpfit.read_data, other)), extra_megabytes(other))
        np.savetxt(other, np.column_stack([x, y, -y]), "%.6f", ",")
        longest_stalls(plain, other)
