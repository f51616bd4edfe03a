"""Fuzzes one of our parsers with atheris: python tests/fuzz.py formula|table|saved [SECONDS]

Every input must end in a result or an InputError, within 5 s and 2 GB.
"""

import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["bpfit"]):
    from bpfit.core.data import Recipe
    from bpfit.core.errors import InputError
    from bpfit.core.settings import Settings
    from bpfit.files import saved
    from bpfit.files.tables import reader, selection


def formula(content):
    text = content.decode(errors="ignore")
    for name in ("activation", "loss", "hidden", "learning_rate"):
        with suppress(InputError):
            Settings.of(**{name: text})
    Recipe.of(formula=text, samples=9).data()


def table(content):
    selection.to_data(reader.read_bytes(content, "table", reader.Hints()))


def saved_fit(content):
    saved.encode(saved.decode(content, "fit"))


TABLES = [
    '# run 1\nt (s),v\ns,V\n0.5,1.25\n1.5,NA\n3,"1,000"\nTotal,5\n',
    "a;b;c\r\n2024-01-02 10:00;1,5;(2)\r\n2024-01-03;1.234,5;3D2\r\n\r\nd;e;f\n1;2;3\n",
    "x\ty\n" + "1  2e3\n" * 80,
    "t,1,2,3,4,5\nv,2,4,6,8,9\n",
]
TARGETS = {
    "formula": (
        formula,
        [text.encode() for text in ("y = 2x²+sin(π x)/|x|", "max(z,.1z),tanh", "abs(y_hat-y)**1.5e0")],
    ),
    "table": (table, [text.encode() for text in TABLES]),
    "saved": (saved_fit, [(Path(__file__).parent / "files/fixtures/version-1.bpfit").read_bytes()]),
}

if __name__ == "__main__":
    target, seeds = TARGETS[sys.argv[1]]

    def one_input(content):
        with suppress(InputError):
            target(content)

    corpus = tempfile.mkdtemp()
    for number, seed in enumerate(seeds):
        Path(corpus, str(number)).write_bytes(seed)
    limits = [
        f"-max_total_time={[*sys.argv, 60][2]}",
        "-timeout=5",
        "-rss_limit_mb=2000",
        f"-artifact_prefix={corpus}/",
    ]
    atheris.Setup([sys.argv[0], corpus, *limits], one_input)
    atheris.Fuzz()
