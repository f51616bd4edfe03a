"""The log axes that are worth a try."""

from collections.abc import Callable
from typing import Any, TypeVar

from bpfit.core.best_fit.task import Task
from bpfit.core.scaling import crowds_its_low_end, spans_decades

_MOST_INPUTS = 6

Result = TypeVar("Result")


def loggable(task: Task) -> tuple[list[int], bool]:
    """The inputs that span decades, the widest first, and whether y does. Every row must be above 0, outliers too."""
    data, sound = task.data, task.training_data()
    # Among many inputs some would gain by chance, so those must also look the part.
    suits = spans_decades if len(data.x_names) == 1 else crowds_its_low_end
    inputs = [at for at, values in enumerate(sound.inputs.T) if suits(values) and data.x_range[0, at] > 0]
    inputs.sort(key=lambda at: sound.x_range[0, at] / sound.x_range[1, at])
    return inputs[:_MOST_INPUTS], bool(data.y_range.min() > 0) and any(map(spans_decades, sound.y_range.T))


def axes_of(task: Task) -> list[dict[str, Any]]:
    """Every pair for one input, as values of settings."""
    inputs, output = loggable(task)
    return [
        {"log_x": log_x, "log_y": log_y} for log_x in sorted({False, bool(inputs)}) for log_y in sorted({False, output})
    ]


def best_axes(
    task: Task, judge: Callable[[dict[str, Any]], Result], gains: Callable[[Result, Result], bool]
) -> tuple[dict[str, Any], Result]:
    """Each log axis is tried in turn, and kept if it clearly gains."""
    inputs, output = loggable(task)
    logged: list[int] = []
    axes: dict[str, Any] = {"log_x": False, "log_y": False}
    best = judge(axes)
    for column in inputs:
        more = sorted([*logged, column])
        tried = axes | {"log_x": len(more) == len(task.data.x_names) or more}
        if gains(result := judge(tried), best):
            logged, axes, best = more, tried, result
    if output and gains(result := judge(axes | {"log_y": True}), best):
        axes, best = axes | {"log_y": True}, result
    return axes, best
