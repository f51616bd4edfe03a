"""A cache for what is worked out from big data, which must not keep that data alive."""

import threading
import weakref
from collections.abc import Callable, Hashable
from functools import wraps
from typing import Any, TypeVar, cast

Function = TypeVar("Function", bound=Callable[..., Any])


def cached_while_alive(most: int) -> Callable[[Function], Function]:
    """Keep a function's latest results, each only for as long as its first argument lives."""

    def decorate(function: Function) -> Function:
        results: dict[tuple[Any, ...], Any] = {}
        lock = threading.RLock()

        def forget(dead: weakref.ref[Any]) -> None:
            with lock:
                for key in list(results):
                    if key[0] is dead:
                        results.pop(key, None)

        @wraps(function)
        def cached(owner: Any, *arguments: Hashable) -> Any:
            key = weakref.ref(owner, forget), *arguments
            if (result := results.get(key)) is None:
                result = function(owner, *arguments)
                with lock:
                    results[key] = result
                    for oldest in list(results)[:-most]:
                        results.pop(oldest, None)
            return result

        return cast(Function, cached)

    return decorate
