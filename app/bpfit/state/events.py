"""How the state tells its views of a change, without knowing them."""

import sys
from collections.abc import Callable
from typing import Generic, ParamSpec

Arguments = ParamSpec("Arguments")


class Event(Generic[Arguments]):
    """Like a Qt signal within one thread."""

    def __init__(self) -> None:
        self._listeners: list[Callable[Arguments, object]] = []

    def connect(self, listener: Callable[Arguments, object]) -> None:
        self._listeners.append(listener)

    def emit(self, *arguments: Arguments.args, **keywords: Arguments.kwargs) -> None:
        for listener in tuple(self._listeners):
            try:
                listener(*arguments, **keywords)
            except Exception as error:  # one broken view must not leave the state, or the other views, half changed
                sys.excepthook(type(error), error, error.__traceback__)
