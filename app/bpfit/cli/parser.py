"""The commands and their flags."""

import argparse
import re
from collections.abc import Mapping, Sequence
from typing import Any

import bpfit
from bpfit.cli import export, formula
from bpfit.core.options import as_text
from bpfit.core.settings import Settings
from bpfit.files.disk import user_path
from bpfit.files.tables import hints

LOG_INPUTS = "--log-inputs"
"""A flag of its own, since a value after --log-x could not be told from the FILE."""


class _Parser(argparse.ArgumentParser):
    def __init__(self, **options: Any) -> None:
        super().__init__(allow_abbrev=False, **options)
        # Values may begin with a minus, as -2pi and -1e-3 do. Apart from -h, every flag has two.
        self._negative_number_matcher = re.compile(r"^-[^-]")


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def given(options: argparse.Namespace, names: Any) -> dict[str, Any]:
    return {name: value for name in names if (value := getattr(options, name, None)) is not None}


def _add_table(group: "argparse._ArgumentGroup") -> None:
    for axis in "xy":
        help = f"its column(s) for {axis}: names, or positions from 1"
        group.add_argument(f"--{axis}", nargs="+", action="extend", metavar="COL", help=help)
    group.add_argument("--sheet", metavar="NAME", help="its sheet (default: the first with a table)")
    group.add_argument("--table", metavar="N", help="which of its tables, from 1, or all")
    group.add_argument("--cells", metavar="RANGE", help="the cells to read, such as B4:G5")
    for name, help in {
        "layout": "whether its data runs down columns, along rows, or fills a grid",
        "decimal": "its decimal mark, if that is unclear",
        "dates": "the order of day, month and year, if that is unclear",
        "times": "what a time such as 02:30 means, if that is unclear",
    }.items():
        group.add_argument(flag(name), choices=hints.CHOICES[name], help=help)
    group.add_argument("--encoding", metavar="NAME", help="of its text, such as gbk or cp1251 (default: detected)")


def _add_data(parser: argparse.ArgumentParser, several: bool = False) -> None:
    group = parser.add_argument_group("data", "Without any, the data is 900 points of sin(x).")
    help = "a table: text, a workbook or .npy"
    if several:
        help += ". Several are fitted side by side, each into a folder of its own within --out"
    group.add_argument(
        "files" if several else "file", nargs="*" if several else "?", type=user_path, metavar="FILE", help=help
    )
    _add_table(group)
    group.add_argument("--sigma", metavar="COL", help="its column of standard uncertainties in y, which weight the fit")
    help = "points that are not to be used, from 1, such as 3,7-9"
    group.add_argument("--leave-out", nargs="+", action="extend", metavar="N", help=help)
    help = "where x sweeps up and down: use only the points at which it rises, or only those at which it falls"
    group.add_argument("--branch", choices=("rising", "falling"), help=help)
    help = "rows that are only scored: a second table with the same columns, or a share of the rows such as 15%%"
    group.add_argument("--test", metavar="FILE|SHARE", help=help)
    formula.add_flags(group)


def _add_settings(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("settings")
    for name, option in Settings.options().items():
        if option.is_switch:
            group.add_argument(flag(name), action="store_const", const=True, help=option.help)
        else:
            names = (
                f" Names: {', '.join(option.choices)}." if name in ("activation", "output_activation", "loss") else ""
            )
            default = as_text(Settings.model_fields[name].default)
            group.add_argument(flag(name), metavar="V", help=f"{option.help}{names} (default: {default})")
    help = "Train on log10 of these inputs only: names, or x1, x2, ..., with commas between."
    group.add_argument(LOG_INPUTS, dest="log_x", metavar="NAMES", help=help)


def _add_fit(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("fit", type=user_path, metavar="FIT.bpfit", help="or the original's weights.txt")
    parser.add_argument("--activation", metavar="V", help="for weights.txt (default: sigmoid)")


def _add_questions(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("values", nargs="*", metavar="X", help="without any, a row per line of standard input")
    for name, help in {
        "--interval": "add the low and high limits for a new reading",
        "--confidence": "add those for the true curve instead",
        "--slope": "add dy/dx",
        "--solve": "take values of y, and print the x that gives each",
    }.items():
        parser.add_argument(name, action="store_true", help=help)
    parser.add_argument("--level", metavar="P", help="of the limits (default: 0.95)")
    group = parser.add_argument_group("a whole table", "Its columns are found by name. If it has y, it is scored too.")
    group.add_argument("--file", type=user_path, metavar="TABLE", help="print it as CSV, with the results added")
    _add_table(group)


def _add_out(parser: argparse.ArgumentParser, required: bool = False) -> None:
    parser.add_argument("--out", type=user_path, metavar="DIR", required=required, help="the folder to export to")
    parser.add_argument("--force", action="store_true", help="replace files that are in that folder")


def _commands() -> tuple[argparse.ArgumentParser, Mapping[str, argparse.ArgumentParser]]:
    parser = _Parser(
        prog="bpfit",
        usage="bpfit [FILE]\n       bpfit COMMAND ...",
        description="Fit curves with back-propagation networks. Without a command, open the window.",
        epilog="Exit status: 0 done, 1 diverged or not within the tolerance, 2 bad input.",
    )
    parser.add_argument("--version", action="version", version=f"BPFit {bpfit.__version__}")
    commands = parser.add_subparsers(dest="command", title="commands", metavar="COMMAND", prog="bpfit", required=True)

    def command(name: str, summary: str) -> argparse.ArgumentParser:
        return commands.add_parser(name, help=summary, description=summary)

    train = command("train", "train a network with the settings given")
    _add_data(train)
    _add_settings(train)
    _add_out(train)

    fit = command("fit", "choose the settings that fit the data best, and train with them")
    _add_data(fit, several=True)
    fit.add_argument("--tolerance", metavar="E", help="find the smallest network within E, such as 0.02 or 0.5%%")
    help = "leave out the rows that lie far off the curve, or keep them (default: drop)"
    fit.add_argument("--outliers", default="drop", metavar="drop|keep", help=help)
    fit.add_argument("--holdout", default="0", metavar="V", help=Settings.options()["holdout"].help)
    fit.add_argument("--monotonic", metavar="increasing|decreasing", help=Settings.options()["monotonic"].help)
    _add_out(fit)
    for each in (train, fit):
        each.add_argument("--json", action="store_true", help="print the result as JSON")
        help = "compare it on unseen rows with a straight line, the best polynomial and linear interpolation"
        each.add_argument("--baselines", action="store_true", help=help)

    sweep = command("sweep", "train over a grid of settings and seeds, and print a CSV table")
    _add_data(sweep)
    _add_settings(sweep)
    help = "a setting and its values, such as --vary hidden 5 10 10,10; once or twice"
    sweep.add_argument("--vary", nargs="+", action="append", required=True, metavar=("NAME", "VALUE"), help=help)
    sweep.add_argument("--seeds", default="1", metavar="N", help="runs for each combination (default: 1)")

    predict = command("predict", "print a saved fit's predictions")
    _add_fit(predict)
    _add_questions(predict)

    exporting = command("export", "write a saved fit as code, a formula, tables or the original's files")
    _add_fit(exporting)
    export.add_flags(exporting)
    _add_out(exporting, required=True)

    launcher = command("install-launcher", "put BPFit on the system's menu")
    launcher.add_argument("--remove", action="store_true", help="take it off again")

    check = command("self-check", "check this installation's window, and save a picture of it")
    check.add_argument("picture", type=user_path, metavar="PICTURE.png")
    return parser, commands.choices


def parse(arguments: Sequence[str]) -> argparse.Namespace:
    if not arguments:
        return argparse.Namespace(command=None, file=None)
    parser, commands = _commands()
    file = user_path(arguments[0])
    if len(arguments) == 1 and arguments[0] not in commands and (file.suffix or file.is_file()):
        return argparse.Namespace(command=None, file=file)
    if arguments[0] == "predict":  # so that X may follow a flag such as --solve
        options = commands["predict"].parse_intermixed_args(arguments[1:])
        return argparse.Namespace(command="predict", **vars(options))
    return parser.parse_args(arguments)
