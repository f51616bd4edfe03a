import gettext
import runpy
from pathlib import Path
from string import Formatter

from bpfit.i18n import CATALOGUES

TOOL = runpy.run_path(str(Path(__file__).parents[1] / "assets/tools/translations.py"))


def fields(text):
    return sorted(part[1:] for part in Formatter().parse(text) if part[1] is not None)


def test_every_string_is_translated_and_compiled():
    source, written = TOOL["in_the_source"](), TOOL["read"]()
    compiled = gettext.translation("bpfit", CATALOGUES, ["zh_CN"])
    assert len(source) > 400
    assert {message.id for message in written if message.id} == set(source)
    for text in source:
        assert written[text].string == compiled.gettext(text), text
        assert fields(compiled.gettext(text)) == fields(text), text
