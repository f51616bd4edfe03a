"""Where the icon, examples and translations are."""

from pathlib import Path

_PACKAGE = Path(__file__).parent
# A wheel carries the assets inside the package; a checkout keeps them at its top level.
ASSETS = _PACKAGE / "assets" if (_PACKAGE / "assets").is_dir() else _PACKAGE.parents[1] / "assets"
