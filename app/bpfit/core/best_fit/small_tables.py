"""A few rows: a teacher says what lies between them, and the smallest network that follows it is chosen."""

from collections.abc import Iterator

import numpy as np

from bpfit.core import prediction
from bpfit.core.arrays import Floats
from bpfit.core.best_fit.reference import Reference
from bpfit.core.best_fit.task import Accurate, Task, log_stretch
from bpfit.core.fit import Fit
from bpfit.core.network import weight_count
from bpfit.core.scores import rms
from bpfit.core.settings import GROW, MAX_LM_WEIGHTS, Settings
from bpfit.core.training.equations import completed
from bpfit.core.training.growth.grower import UNLIMITED, Grower
from bpfit.core.training.levenberg import seconds
from bpfit.core.training.means import Means, direction, means
from bpfit.core.training.probes import probes
from bpfit.core.training.teacher import taught, teacher_of

_FAITHFUL = 0.15
"""A network that is within this share of the teacher's own doubt adds next to nothing to its error."""
_CLOSEST, _FURTHEST = 1e-4, 3e-3
"""Of y's spread. Following more closely gains nothing, and less closely shows in the errors on the rows."""
_VISIBLE_FALL = 3e-4
"""Of y's spread."""
_STEEPENING = 2
_WIDEST = 30
_SHAPES = [(2,), (4,), (7,), (11,), (16,), (24,), (12, 12), (16, 16)]
_BUDGET = 2.0


def turns_visibly(rows: Means, curve: Floats) -> bool:
    """Whether a curve, in order of x, falls although the rows only rise, or the other way about."""
    rising = direction(rows.y[:, 0]) * curve
    return bool((np.maximum.accumulate(rising) - rising).max() > _VISIBLE_FALL)


def _doubt_at_steep_ends(rows: Means, x: Floats, y: Floats) -> Floats:
    """An end that steepens fast may be upright, as a root's is, and the teacher's poles stop short of that.

    The curve (x, y) may then have to leave the cubic through the last rows by a good deal more than it does.
    """
    doubt = np.zeros_like(y)
    if rows.x.shape[1] > 1 or len(rows) < 4:
        return doubt
    for end in ([0, 1, 2, 3], [-1, -2, -3, -4]):
        places, heights = rows.x[end, 0], rows.y[end]
        last, before = (np.diff(heights, axis=0) / np.diff(places)[:, None])[:2]
        inside = (x[:, 0] - places[0]) * (x[:, 0] - places[1]) < 0
        powers = np.vander((np.append(places, x[inside, 0]) - places[0]) / (places[-1] - places[0]), 4)
        cubic = powers[4:] @ np.linalg.lstsq(powers[:4], heights)[0]
        doubt[inside] = np.abs(y[inside] - cubic) / 3 * (last * before > _STEEPENING * before**2)
    return doubt


class Taught:
    def __init__(self, task: Task, settings: Settings) -> None:
        self._task, self._problem = task, task.problem(settings)
        self.settings, self.teacher = settings.changed(teacher=True), teacher_of(self._problem)
        self.log_evidence = self.teacher.log_evidence + log_stretch(self._problem, self.teacher.rows)
        task.progress(0.01)

    def left_out_errors(self) -> Floats:
        """The mean error of each output on rows that are predicted from the others, scaled."""
        return np.array([np.abs(each.errors()[1]).mean() for each in self.teacher.bold])

    def _grown_student(self, allowed: float) -> Fit:
        teacher, stage, ranked = self.teacher, None, []
        grower = Grower(means(taught(self._problem).training), "sigmoid")
        while stage := completed(grower.grown(stage, UNLIMITED), lambda: self._task.progress(1e-4)):
            error = max(rms(stage.errors), float(np.abs(stage.errors).max()) / 4)
            turns = turns_visibly(teacher.rows, teacher.y[:, 0] - stage.errors)
            ranked.append((max(error, allowed) * (1 + turns), stage.neurons.count))
            if (error <= allowed and not turns) or stage.neurons.count >= _WIDEST:
                break
        return self._task.train(self.settings.changed(hidden=min(ranked)[1], init=GROW))

    def _students(self) -> Iterator[list[Fit]]:
        """Ever larger ones, two at a time, while the effort lasts."""
        data, spent = self._task.data, 0.0
        for pair in zip(_SHAPES[::2], _SHAPES[1::2], strict=True):
            size = weight_count([len(data.x_names), *pair[1], len(data.y_names)])
            spent += seconds(self.teacher.y.size, size, self.settings.epochs)
            if pair[0] != _SHAPES[0] and (spent > _BUDGET / 2 or size > MAX_LM_WEIGHTS):
                return
            yield self._task.train_each([self.settings.changed(hidden=shape, init="gentle") for shape in pair])

    def _spread_student(self, x: Floats, y: Floats, allowed: Floats) -> Fit:
        def excess(fit: Fit) -> float:
            errors = np.sqrt(np.mean((prediction.outputs(fit.network, fit.weights, x) - y) ** 2, axis=0))
            return max(1.0, float((errors / allowed).max()))

        students: list[Fit] = []
        for pair in self._students():
            students += pair
            if min(map(excess, pair)) == 1:
                break
        return min(students, key=excess)

    def finished(self) -> Accurate:
        teacher = self.teacher
        # With several inputs a student could stray between the teacher's points, so it is tested on others.
        x = teacher.x if teacher.x.shape[1] == 1 else probes(teacher.rows.x, 600, seed=1)
        y = teacher.predict(x)
        doubt, wary = (teacher.doubt(processes, x, y) for processes in (teacher.bold, teacher.wary))
        allowed = np.clip(_FAITHFUL * np.sqrt(np.mean(doubt**2, axis=0)), _CLOSEST, _FURTHEST)
        fit = self._grown_student(allowed[0]) if self._task.data.is_curve else self._spread_student(x, y, allowed)
        noise = teacher.rows.noise_of_a_row(np.array([each.errors()[0] ** 2 for each in teacher.wary]))
        widest = np.maximum(wary, _doubt_at_steep_ends(teacher.rows, x, y))
        reference = Reference.of(self._problem, x, y, np.sqrt(doubt * wary), noise, widest)
        return Accurate(fit, reference.between_steps(self._problem, teacher.rows))
