"""Logs from a serial port, as Arduino's monitor and plotter show them. They are rewritten as ordinary lines."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice

from bpfit.files.tables import cells, limits
from bpfit.files.tables.sheet import Pulse

_Key = tuple[str, int]

_STAMP = re.compile(r"^(\d\d:\d\d:\d\d(?:\.\d+)?) -> ?(.*)", re.MULTILINE)
_WORD = r"[^\W\d][\w.°%/()\[\]]{0,30}"
# After a separator, a name can have several words, and a number at its end. After a space it has one word.
_NAME = re.compile(
    rf"(?:(?:^|[,;\t|]) ?({_WORD}(?: [(\[]?{_WORD}){{0,3}}(?: \d\d?(?=: | ?=))?)| ({_WORD})) ?[:=](?=\s*[-+.\w])"
)
_MOST = 0.6
"""Of the lines that have a digit. The rest may be a banner and messages."""
_FIRST_LINES, _LINES_AT_ONCE = 300, 2000


def without_stamps(pieces: list[str], sample: list[str]) -> list[str]:
    """The monitor's “14:02:10.000 -> ” becomes a first column."""
    rests = [found[2] for line in sample if (found := _STAMP.match(line))]
    if not rests or len(rests) < _MOST * len(sample):
        return pieces
    marks = [mark for mark in "\t;," if 2 * sum(mark in rest for rest in rests) > len(rests)]
    separator = marks[0] if marks else " " if any(re.search(r"\d\s+[-\d]", rest) for rest in rests) else "\t"

    def rewrite(found: re.Match[str]) -> str:
        is_header = separator in found[2] and not re.search(r"(?<!\w)\d", found[2])
        return f"{'time' if is_header else found[1]}{separator}{found[2]}"

    return [_STAMP.sub(rewrite, piece) for piece in pieces]


def _fields(line: str) -> dict[_Key, str]:
    """The values by name and place: “a:1,2” has two under a, and those before any name have an empty one."""
    parts = _NAME.split(line)
    names = ["", *(several or one for several, one in zip(parts[1::3], parts[2::3], strict=True))]
    commas_separate = len(names) <= 2 or any(found[0].startswith(",") for found in _NAME.finditer(line))
    fields: dict[_Key, str] = {}
    for name, text in zip(names, parts[::3], strict=True):
        groups = [group.strip() for group in re.split(r"[,;\t|]" if commas_separate else r"[;\t|]", text)]
        words = [word for group in groups for word in ([group] if cells.read(group).is_value else group.split())]
        values = [word for at, word in enumerate(words) if (name and not at) or cells.read(word).is_value]
        fields |= {(name, at): value for at, value in enumerate(values)}
    return fields if len(names) > 1 else {}


def _columns(pieces: list[str]) -> list[_Key]:
    """None, unless most lines have names that recur. Settings are written in the same way, but each only once."""
    lines = (line for piece in pieces for line in piece.splitlines())
    sample = list(islice((line for line in islice(lines, _LINES_AT_ONCE) if re.search(r"\d", line)), _FIRST_LINES))
    named = [fields for line in sample if ("=" in line or ":" in line) and (fields := _fields(line[:2000]))]
    named.sort(key=lambda fields: -sum(bool(name) for name, _place in fields))  # the first line may have lost its start
    counts = Counter(key for fields in named for key, text in fields.items() if cells.read(text).is_value)
    keys = [key for key, count in counts.items() if count > 1]
    recurring = {key for key in keys if key[0]}
    is_log = sum(bool(recurring & fields.keys()) for fields in named) >= _MOST * len(sample)
    return keys if is_log and 2 * len(recurring) >= len(keys) else []


def _records(lines: Iterable[str], columns: dict[_Key, int]) -> Iterator[dict[int, str]]:
    """One for each line. Where a record takes several lines, the first gets it all. New names join `columns`."""
    record: dict[int, str] = {}
    waiting = 0
    for line in lines:
        fields = _fields(line)
        if any(key[0] and key in columns for key in fields):
            for key in fields:
                columns.setdefault(key, len(columns))
            limits.check_columns(len(columns))
            if min(columns[key] for key in fields if key[0]) <= max(record, default=len(columns)):
                yield from [record, *[{}] * (waiting - 1)][:waiting]
                record, waiting = {}, 0
            record = {columns[key]: text for key, text in fields.items()} | record
        waiting += 1
    yield from [record, *[{}] * (waiting - 1)][:waiting]


def by_name(pieces: list[str], pulse: Pulse) -> tuple[list[str], list[str]]:
    """Lines of name:value or name=value, as tab-separated ones and their columns' names. Other text has no names."""
    if not (columns := {key: at for at, key in enumerate(_columns(pieces))}):
        return pieces, []
    records = _records((line for piece in pieces for line in piece.splitlines()), columns)
    rewritten = []
    while some := list(islice(records, _LINES_AT_ONCE)):
        rewritten.append("".join("\t".join(row.get(at, "") for at in range(len(columns))) + "\n" for row in some))
        pulse()
    return rewritten, [f"{name} {place + 1}" if name and place else name for name, place in columns]
