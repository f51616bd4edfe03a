"""How kernels are compiled and cached."""

import hashlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core.caching import FunctionCache

Function = TypeVar("Function", bound=Callable[..., Any])

# No fastmath: it would remove NaN checks. Kernels allocate nothing, so they need no reference counts.
_OPTIONS = {"nogil": True, "error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}


def sources() -> list[Path]:
    """Every file whose text can change what a kernel compiles to."""
    engine = Path(__file__).parents[1]
    return sorted([*engine.rglob("*.py"), engine.parent / "arrays.py"])


@cache
def _sources_digest() -> str:
    return hashlib.sha256(b"".join(source.read_bytes() for source in sources())).hexdigest()


class _Cache(FunctionCache):  # type: ignore[misc]
    """numba's cache, except that it notices edits to callees, and that trouble only costs a recompile."""

    def _index_key(self, signature: Any, codegen: Any) -> Any:
        return super()._index_key(signature, codegen), _sources_digest()

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            # The public method first loads all of numba's library, which these kernels never call: 0.2 s.
            return self._load_overload(signature, context)
        except Exception:  # unpickling a damaged file can raise anything
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, signature: Any, result: Any) -> None:
        with suppress(Exception):
            super().save_overload(signature, result)


def kernel(function: Function) -> Function:
    """Compile a function that Python calls. It releases the GIL, and is cached on disk."""
    compiled = numba.njit(**_OPTIONS)(function)
    with suppress(RuntimeError):  # no folder is writable
        compiled._cache = _Cache(function)
    return cast(Function, compiled)


def inlined(function: Function) -> Function:
    """Compile a function that only kernels call."""
    return cast(Function, numba.njit(forceinline=True, no_cpython_wrapper=True, **_OPTIONS)(function))
