"""A parsed formula."""

from collections.abc import Iterator
from typing import NamedTuple, TypeAlias


class Call(NamedTuple):
    """An operator or a listed function, applied to its arguments."""

    name: str
    arguments: tuple["Tree", ...]


Tree: TypeAlias = float | str | Call
"""A number, a variable's name or a call."""


def call(name: str, *arguments: Tree) -> Call:
    return Call(name, arguments)


def walk(tree: Tree) -> Iterator[Tree]:
    """Every part of `tree`, each after its own parts."""
    if isinstance(tree, Call):
        for argument in tree.arguments:
            yield from walk(argument)
    yield tree
