"""Does the main job with an installed `bpfit` or a bundle: python smoke.py PROGRAM. It needs only Python."""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path


def check(condition: object, what: str) -> None:
    if not condition:
        sys.exit(f"FAILED: {what}")
    print(f"ok: {what}")


def main(program: str, folder: Path) -> None:
    def run(*arguments: str) -> None:
        environment = os.environ | {"QT_QPA_PLATFORM": "offscreen"}
        subprocess.run(
            [program, *arguments], cwd=folder, env=environment, check=True, timeout=300, stdout=subprocess.DEVNULL
        )

    run("train", "--activation", "z*sigmoid(2z)", "--out", "typed")
    losses = json.loads((folder / "typed/fit.bpfit").read_bytes())["training_loss"]
    check(losses[-1] < losses[0] / 100, "a typed activation trains")
    (folder / "温 度.csv").write_text("温度,电压\n" + "".join(f"{n},{n * n}\n" for n in range(30)), encoding="gbk")
    run("fit", "温 度.csv", "--tolerance", "0.1", "--out", "fit")
    run("export", "fit/fit.bpfit", "--format", "c", "--out", "fit")
    check("电压" in (folder / "fit/model.h").read_text(encoding="utf-8"), "a table becomes C")
    run("self-check", "window.png")
    check((folder / "window.png").stat().st_size > 10_000, "the window trains and draws, with all its assets")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(str(Path(sys.argv[1]).resolve()), Path(scratch))
