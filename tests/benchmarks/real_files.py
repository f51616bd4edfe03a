"""Reads and fits real files. The argument is a folder with a manifest.tsv of their right readings."""

import csv
import sys
from pathlib import Path

import numpy as np
from timing import row, seconds, table

import bpfit

if __name__ == "__main__":
    folder = Path(sys.argv[1])
    table("File", "Read right", "Default columns", "Best fit", "Seconds", "R²", "Largest error, %", "SD / certified")
    with (folder / "manifest.tsv").open(encoding="utf-8") as manifest:
        entries = list(csv.DictReader(manifest, delimiter="\t"))
    for entry in entries:
        data = bpfit.read_data(folder / entry["path"], int(entry["x_col"]), int(entry["y_col"]))
        expected = [float(entry[name]) for name in ("valid_rows", "sum_x", "sum_y")]
        right = np.allclose([len(data), data.x.sum(), data.y.sum()], expected, rtol=1e-6, atol=0)
        default = bpfit.read_data(folder / entry["path"])
        model = bpfit.fit(data.x, data.y)
        errors, certified = model.predict(data.x) - data.y, entry["certified_residual_sd"]
        row(
            Path(entry["path"]).name,
            "yes" if right else "NO",
            f"{default.x_names[0]}; {default.y_names[0]}",
            model.network,
            seconds(lambda data=data: bpfit.fit(data.x, data.y)),
            model.scores()[0].figures()[2],
            100 * float(np.abs(errors / data.y).max()) if data.y.min() > 0 else "",
            float(np.sqrt(np.mean(errors**2))) / float(certified) if certified else "",
        )
