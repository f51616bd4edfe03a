"""Damped least squares: the rule by which Levenberg–Marquardt steps are shortened until they go downhill."""

from collections.abc import Callable
from typing import Generic, NamedTuple, TypeVar

from bpfit.core.training.equations import Steps

Result = TypeVar("Result")


class Step(NamedTuple, Generic[Result]):
    result: Result
    fall: float
    """Of the objective."""
    promised: float
    """The fall that the linear model expected."""


def damped_step(
    attempt: Callable[[float], Steps[Step[Result] | None]], damping: float, most: float
) -> Steps[tuple[Step[Result], float] | None]:
    """Raise the damping until a step goes downhill, and return that step and the damping for the next. None if no
    damping below `most` gives one.

    The next damping is lower after a step that kept its promise, and higher after one that barely helped
    (Nielsen, 1999).
    """
    growth = 2.0
    while True:
        step = yield from attempt(damping)
        if step and step.fall > 0 and step.promised > 0:
            kept = min(step.fall / step.promised, 1)
            return step, max(damping * max(0.1, 1 - (2 * kept - 1) ** 3), 1e-30)
        damping, growth = damping * growth, growth * 2
        if not damping < most:
            return None
