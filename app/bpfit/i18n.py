"""Translation of what users read. It needs no Qt, so the core's messages use it too."""

import gettext

_catalogue = gettext.NullTranslations()


def _(message: str) -> str:
    return _catalogue.gettext(message)


def N_(message: str) -> str:
    """Mark a constant for translation; `_` translates it where it is shown."""
    return message
