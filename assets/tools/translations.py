"""Brings the Chinese catalogue up to date with the source, and compiles it."""

import io
from pathlib import Path

from babel.messages import Catalog, extract, mofile, pofile

import bpfit
from bpfit.i18n import CATALOGUES

PO = CATALOGUES / "zh_CN/LC_MESSAGES/bpfit.po"


def in_the_source() -> list[str]:
    found = extract.extract_from_dir(Path(bpfit.__file__).parent, keywords={"_": None, "N_": None})
    return list(dict.fromkeys(str(message) for _file, _line, message, _comments, _context in found))


def read() -> Catalog:
    return pofile.read_po(io.BytesIO(PO.read_bytes()))


if __name__ == "__main__":
    old = read()
    new = Catalog("zh_CN", project="BPFit", version=bpfit.__version__, header_comment="# BPFit in Simplified Chinese.")
    new.fuzzy, new.creation_date, new.revision_date = False, old.creation_date, old.creation_date
    new.last_translator = new.language_team = new.msgid_bugs_address = "BPFit"
    for text in in_the_source():
        known = old.get(text)
        if not new.add(text, known.string if known else "").string:
            print(f"To translate: {text!r}")
    with PO.open("wb") as po, PO.with_suffix(".mo").open("wb") as mo:
        pofile.write_po(po, new, width=120)
        mofile.write_mo(mo, new)
