"""Activations as expressions in C or Python. They are built from the parsed tree, never from the user's text."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from bpfit.core.formula import kinds
from bpfit.core.formula.calculus import definition
from bpfit.core.formula.functions import FUNCTIONS
from bpfit.core.formula.tree import Call, Tree
from bpfit.core.network import IDENTITY

_PRECEDENCE = {"+": 1, "-": 1, "*": 2, "/": 2}


@dataclass
class Writer:
    number: Callable[[float], str]
    basic: Callable[[str, Sequence[str]], str]
    """A call of one of the language's own functions."""
    prefix: str
    helpers: dict[str, str] = field(default_factory=dict)
    """The functions of u that must be defined, by name, each after those that it uses."""

    def activation(self, text: str) -> str:
        """An expression in z."""
        return "z" if text == IDENTITY else self._write(kinds.activation(text))

    def _write(self, tree: Tree, tightest: int = 0) -> str:
        if not isinstance(tree, Call):
            return tree if isinstance(tree, str) else self.number(tree)
        name, arguments = tree
        if level := _PRECEDENCE.get(name):
            text = f"{self._write(arguments[0], level)} {name} {self._write(arguments[1], level + 1)}"
            return f"({text})" if level < tightest else text
        if name == "negate":
            text = f"-{self._write(arguments[0], 3)}"
            return f"({text})" if tightest else text
        texts = [self._write(argument) for argument in arguments]
        if not (body := FUNCTIONS[name].body):
            return self.basic(name, texts)
        self.helpers[self.prefix + name] = self._write(definition(body))
        return f"{self.prefix}{name}({texts[0]})"
