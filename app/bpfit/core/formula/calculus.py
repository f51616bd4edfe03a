"""Values and derivatives of formulas."""

from collections.abc import Callable, Mapping
from typing import Any, Generic, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from bpfit.core.arrays import Floats
from bpfit.core.formula.functions import ARGUMENTS, FUNCTIONS
from bpfit.core.formula.parser import parse
from bpfit.core.formula.tree import Call, Tree

Value = TypeVar("Value")


def definition(text: str) -> Tree:
    """The tree of a body or a derivative in the table of functions."""
    return parse(text, (*ARGUMENTS, "f"))


class Evaluator(Generic[Value]):
    """Works out formulas in any kind of value, given how to apply the basic functions to that kind.

    Plain numbers are worked out at once, so the other kinds never see `2*pi`.
    """

    def __init__(self, basic: Callable[..., Value]) -> None:
        self._basic = basic

    def apply(self, name: str, *arguments: Value | float) -> Value | float:
        if body := FUNCTIONS[name].body:
            return self.value(definition(body), dict(zip(ARGUMENTS, arguments, strict=False)))
        if all(isinstance(argument, float) for argument in arguments):
            return float(_numpy(name, *arguments))
        return self._basic(name, *arguments)

    def value(self, tree: Tree, variables: Mapping[str, Value | float]) -> Value | float:
        return self.value_and_slope(tree, variables, by="")[0]

    def value_and_slope(
        self, tree: Tree, variables: Mapping[str, Value | float], by: str
    ) -> tuple[Value | float, Value | float]:
        """The value of `tree` and its derivative by one variable: the chain rule, from the leaves up."""
        if not isinstance(tree, Call):
            return (variables[tree], float(tree == by)) if isinstance(tree, str) else (tree, 0.0)
        inner = []
        for argument in tree.arguments:
            inner.append(self.value_and_slope(argument, variables, by))
        arguments = [value for value, _slope in inner]
        value = self.apply(tree.name, *arguments)
        known = dict(zip(ARGUMENTS, arguments, strict=False), f=value)
        slope: Value | float = 0.0
        for rule, (_value, inner_slope) in zip(FUNCTIONS[tree.name].slopes, inner, strict=True):
            if rule != "0" and not _is_zero(inner_slope):
                term = self.apply("*", self.value(definition(rule), known), inner_slope)
                slope = term if _is_zero(slope) else self.apply("+", slope, term)
        return value, slope


def _is_zero(value: object) -> bool:
    return isinstance(value, float) and value == 0


def _numpy(name: str, *arguments: Any) -> Any:
    with np.errstate(all="ignore"):
        if name == "step":
            return np.greater(arguments[0], 0) * 1.0
        return getattr(np, FUNCTIONS[name].numpy)(*arguments)


def evaluate(tree: Tree, **variables: ArrayLike) -> Floats:
    """The formula's values, with NaN or infinity where it is undefined."""
    return evaluate_with_slope(tree, "", **variables)[0]


def evaluate_single(tree: Tree, z: Any) -> Any:
    """An activation of float32 values, rounded to float32 after every step."""
    return Evaluator[Any](lambda name, *arguments: np.float32(_numpy(name, *arguments))).value(tree, {"z": z})


def evaluate_with_slope(tree: Tree, by: str, **variables: ArrayLike) -> tuple[Floats, Floats]:
    arrays = {name: np.asarray(values, float) for name, values in variables.items()}
    zeros = np.zeros(np.broadcast_shapes(*(array.shape for array in arrays.values())))
    value, slope = Evaluator[Floats](_numpy).value_and_slope(tree, arrays, by)
    return value + zeros, slope + zeros
