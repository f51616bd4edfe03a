"""`bpfit fit` on many files: each in a process of its own, since much of a search holds the GIL."""

import glob
import multiprocessing
import os
import signal
import sys
from argparse import Namespace
from concurrent.futures import Future, ProcessPoolExecutor, as_completed
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from bpfit.cli import collect_seldom, inputs, outputs
from bpfit.core.errors import InputError
from bpfit.core.scores import TEST
from bpfit.core.training.parallel import cores
from bpfit.files import disk, export, report

SUMMARY = "summary.csv"
_HEADINGS = ("file", "x", "y", "points", "outliers", "network", "RMSE", "largest", "unseen RMSE", "test RMSE", "result")


def expanded(paths: list[Path]) -> list[Path]:
    """Windows' shells leave patterns such as *.csv to the program."""
    found: list[Path] = []
    for path in paths:
        matches = [] if os.path.lexists(path) else sorted(glob.glob(str(path)))  # noqa: PTH207 - it may be absolute
        found += [Path(match) for match in matches] or [path]
    return list(dict.fromkeys(found))


def _folder_names(paths: list[Path]) -> list[str]:
    """Each file's name without its ending, and with a number where two would clash on any system."""
    names, taken = [], {SUMMARY}
    for path in paths:
        name = stem = path.stem.rstrip(". ") or "fit"
        number = 1
        while name.casefold() in taken:
            name = f"{stem}-{(number := number + 1)}"
        taken.add(name.casefold())
        names.append(name)
    return names


@dataclass
class Outcome:
    status: int
    rows: list[list[object]]
    """For the summary, one for each output."""
    details: dict[str, Any]
    notes: list[str] = field(default_factory=list)


def _failure(path: Path, problem: str, result: str = "failed", status: int = 2) -> Outcome:
    row: list[object] = [str(path), *[None] * (len(_HEADINGS) - 2), result]
    return Outcome(status, [row], {"file": path, "error": problem}, [problem])


def _fit_one(options: Namespace, path: Path, folder: Path | None) -> Outcome:
    try:
        data = inputs.data(options, path)
        if folder and not options.force:
            disk.refuse_to_replace(folder, export.NAMES)
        choice = inputs.best_fit(data, options)
        fit, folder = choice.fit, folder if choice.met else None
        if folder:
            disk.write_files(folder, export.files(fit))
        result = outputs.Result(fit, choice, folder, options.baselines)
    except InputError as error:
        return _failure(path, str(error))
    findings = [*choice.caveats(outputs.BRANCHES), *([result.advice.text] if result.advice else [])]
    verdict = "not within the tolerance" if not choice.met else "see its notes" if findings else "done"
    tested = {score.output: score.rmse for score in result.scores if score.rows == TEST}
    rows: list[list[object]] = []
    for score, unseen in zip(result.scores, choice.unseen_rmse, strict=False):  # the training rows' scores come first
        errors = score.rmse, score.largest, unseen, tested.get(score.output)
        columns = ", ".join(data.x_names), score.output
        rows.append([str(path), *columns, score.count, len(fit.outliers), str(fit.network), *errors, verdict])
    notes = [*result.notes, *([] if choice.met else [choice.claim()]), *findings, *result.comparison_lines()]
    return Outcome(int(not choice.met), rows, {"file": path, **result.details()}, notes)


def _start_worker() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # interrupts are the parent's
    collect_seldom()


def _fit_all(options: Namespace, paths: list[Path]) -> list[Outcome]:
    """Ctrl+C lets the files in hand finish, so that the summary tells of all that was written."""
    folders = [options.out / name if options.out else None for name in _folder_names(paths)]
    workers = min(cores(), len(paths), 61)  # Windows' limit
    pool = ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), _start_worker)
    jobs = [pool.submit(_fit_one, options, *job) for job in zip(paths, folders, strict=True)]
    with suppress(KeyboardInterrupt), outputs.progress_bar("fitting") as progress:
        for done, _job in enumerate(as_completed(jobs), 1):
            progress(done / len(jobs))
    pool.shutdown(cancel_futures=True)
    return list(map(_outcome, paths, jobs))


def _outcome(path: Path, job: Future[Outcome]) -> Outcome:
    if job.cancelled():
        return _failure(path, "Stopped before this file.", "stopped", 130)
    error = job.exception()  # whatever one file does, the others are still wanted
    return _failure(path, repr(error)) if error else job.result()


def run(options: Namespace, paths: list[Path]) -> int:
    inputs.check_fit_flags(options)
    if options.out and not options.force:
        disk.refuse_to_replace(options.out, [SUMMARY])
    outcomes = _fit_all(options, paths)
    for path, outcome in zip(paths, outcomes, strict=True):
        for note in outcome.notes:
            print(f"{path}: {note}", file=sys.stderr)
    rows = [row for outcome in outcomes for row in outcome.rows]
    print(outputs.as_json([each.details for each in outcomes]) if options.json else outputs.aligned(_HEADINGS, rows))
    if options.out:
        noted = [
            [*row, str(each.details.get("out") or ""), " ".join(each.notes)] for each in outcomes for row in each.rows
        ]
        disk.write_file(options.out / SUMMARY, report.csv_file([[*_HEADINGS, "folder", "notes"], *noted]))
    return max(outcome.status for outcome in outcomes)
