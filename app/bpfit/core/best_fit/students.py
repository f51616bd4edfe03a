"""The smallest network that follows a teacher."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from bpfit.core import prediction
from bpfit.core.arrays import Floats
from bpfit.core.best_fit.task import Task
from bpfit.core.best_fit.unseen import Unseen
from bpfit.core.fit import Fit
from bpfit.core.network import weight_count
from bpfit.core.scores import rms
from bpfit.core.settings import GROW, MAX_LM_WEIGHTS, Settings
from bpfit.core.teachers.teacher import taught, teacher_of, teacher_values
from bpfit.core.training.equations import completed
from bpfit.core.training.growth.grower import UNLIMITED, Grower
from bpfit.core.training.levenberg import seconds
from bpfit.core.training.means import Means, direction, means_of
from bpfit.core.training.probes import probes
from bpfit.core.training.problem import Problem

_FAITHFUL = 0.15
"""A network that is within this share of the teacher's own standard error adds next to nothing to its error."""
_CLOSEST, _FURTHEST = 1e-4, 3e-3
"""Of y's spread. Following more closely gains nothing, and less closely shows in the errors on the rows."""
_VISIBLE_FALL = 3e-4
"""Of y's spread."""
_WIDEST = 30
_SHAPES = [(2,), (4,), (7,), (11,), (16,), (24,), (12, 12), (16, 16)]
_BUDGET_SECONDS = 1.0


def _allowed(std_errors: Floats) -> Floats:
    return np.clip(_FAITHFUL * std_errors, _CLOSEST, _FURTHEST)


def _std_errors(unseen: Unseen) -> Floats:
    """Of a teacher's curve, roughly."""
    return np.asarray(np.sqrt(np.mean(unseen.errors**2 * unseen.leverages.clip(0), axis=0)))


def as_learnt(unseen: Unseen) -> Unseen:
    """A teacher's errors, with what its student will add."""
    return replace(unseen, errors=np.copysign(np.hypot(unseen.errors, _allowed(_std_errors(unseen))), unseen.errors))


def turns_visibly(rows: Means, curve: Floats) -> bool:
    """Whether a curve, in order of x, falls although the rows only rise, or the other way about."""
    rising = direction(rows.y[:, 0]) * curve
    return bool((np.maximum.accumulate(rising) - rising).max() > _VISIBLE_FALL)


def _grown(task: Task, settings: Settings, lesson: Problem, rows: Means, allowed: float) -> Fit:
    grower, stage, ranked = Grower(means_of(lesson), "sigmoid"), None, []
    while stage := completed(grower.grown(stage, UNLIMITED), lambda: task.progress(1e-4)):
        error = max(rms(stage.errors), float(np.abs(stage.errors).max()) / 4)
        turns = turns_visibly(rows, grower.rows.y[:, 0] - stage.errors)
        ranked.append((max(error, allowed) * (1 + turns), stage.neurons.count))
        if (error <= allowed and not turns) or stage.neurons.count >= _WIDEST:
            break
    return task.train(settings.changed(hidden=min(ranked)[1], init=GROW))


def _ever_larger(task: Task, settings: Settings, lesson: Problem) -> Iterator[list[Fit]]:
    """Two at a time, while the effort lasts."""
    data, spent = task.data, 0.0
    for pair in zip(_SHAPES[::2], _SHAPES[1::2], strict=True):
        size = weight_count([len(data.x_names), *pair[1], len(data.y_names)])
        spent += seconds(lesson.y.size, size, settings.epochs)
        if pair[0] != _SHAPES[0] and (spent > _BUDGET_SECONDS or size > MAX_LM_WEIGHTS):
            return
        yield task.train_each([settings.changed(hidden=shape, init="gentle") for shape in pair])


def student_of(task: Task, settings: Settings, unseen: Unseen) -> Fit:
    task, settings = task.whole, task.for_the_whole(settings)
    problem, degree = task.problem(settings), settings.teacher_degree
    lesson, rows = taught(problem, degree), means_of(problem)
    # With several inputs a student could stray between the teacher's points, so it is tested on others.
    x = lesson.training.x if rows.x.shape[1] == 1 else probes(rows.x, 600, seed=1)
    y = lesson.training.y if rows.x.shape[1] == 1 else teacher_values(problem, degree, x)
    if degree:
        std_errors = _std_errors(unseen)
    else:
        std_errors = np.array([rms(teacher_of(problem).std_error(x, own, at)) for at, own in enumerate(y.T)])
    allowed = _allowed(std_errors)
    if task.data.is_curve:
        return _grown(task, settings, lesson, rows, allowed[0])

    def excess(fit: Fit) -> float:
        wanted = y.clip(0) if settings.output_activation == "relu" else y
        errors = np.sqrt(np.mean((prediction.outputs(fit.network, fit.weights, x) - wanted) ** 2, axis=0))
        return max(1.0, float((errors / allowed).max()))

    students: list[Fit] = []
    for pair in _ever_larger(task, settings, lesson):
        students += pair
        if min(map(excess, pair)) == 1:
            break
    return min(students, key=excess)
