"""Translation of what users read. It needs no Qt, so the core's messages use it too."""

import gettext

from bpfit.resources import ASSETS

LANGUAGES = {"en": "English", "zh_CN": "简体中文"}
CATALOGUES = ASSETS / "translations"

_catalogue = gettext.NullTranslations()


def set_language(code: str) -> None:
    global _catalogue
    _catalogue = gettext.translation("bpfit", CATALOGUES, [code], fallback=code == "en")


def _(message: str) -> str:
    return _catalogue.gettext(message)


def N_(message: str) -> str:
    """Mark a constant for translation; `_` translates it where it is shown."""
    return message
