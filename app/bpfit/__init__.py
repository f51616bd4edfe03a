"""BPFit: fit curves with small back-propagation networks."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from bpfit.api import ExtrapolationWarning, Model, fit, load, read_data, train

__all__ = ["ExtrapolationWarning", "Model", "fit", "load", "read_data", "train"]
__version__ = "0.4.0"


def __getattr__(name: str) -> Any:
    """Load the engine on first use, so that the window and `--help` need not wait for it."""
    if name in __all__:
        return getattr(import_module("bpfit.api"), name)
    raise AttributeError(f"module 'bpfit' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
