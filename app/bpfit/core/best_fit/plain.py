"""The plain candidates, which richer ones must beat: a line or a plane, a low polynomial, and a Gaussian process."""

from dataclasses import replace

import numpy as np

from bpfit.core.best_fit.students import as_learnt, student_of
from bpfit.core.best_fit.task import Task
from bpfit.core.best_fit.unseen import Unseen
from bpfit.core.fit import Fit
from bpfit.core.network import weight_count
from bpfit.core.settings import MAX_LM_WEIGHTS, Settings
from bpfit.core.teachers.polynomial import Polynomial, term_count
from bpfit.core.teachers.teacher import teacher_of
from bpfit.core.training.means import means_of
from bpfit.core.training.problem import MOST_TEACHER_INPUTS, MOST_TEACHER_ROWS

_DEGREES = (2, 3)
_SPARE_SET_POINTS = 2
"""Beyond its terms, a polynomial needs one set point to leave out, and one to show the noise."""
_MOST_VALUES_FOR_A_TEACHER = 600


class PolynomialCandidate:
    """Of degree 1 it is a network without a hidden layer. Any other is a teacher."""

    def __init__(self, task: Task, axes: Settings, degree: int) -> None:
        self._task, self._degree, problem = task, degree, task.problem(axes)
        rows = means_of(problem)
        polynomial = Polynomial(rows.x, rows.y, rows.weights, degree)
        self.unseen = Unseen.by_leverages(problem, polynomial.errors, polynomial.leverages)
        self.unseen = self.unseen if degree == 1 else as_learnt(self.unseen)
        self.is_determined = polynomial.is_determined
        # A few spare set points can favour a polynomial by luck. This is half the small-sample correction of AICc.
        terms = float(polynomial.leverages.sum())
        self.margin = 0.0 if degree == 1 else 1 + terms * (terms + 1) / (len(rows) - terms - 1) / 2
        self.settings = axes.changed(teacher=True, teacher_degree=degree)
        if degree == 1:
            is_large = weight_count([rows.x.shape[1], rows.y.shape[1]]) > MAX_LM_WEIGHTS
            self.settings = axes.changed(hidden=(), weight_decay=0, optimizer="adam" if is_large else "lm")

    def trained(self) -> Fit:
        if self._degree == 1:
            return self._task.whole.train(self._task.for_the_whole(self.settings))
        return student_of(self._task, self.settings, self.unseen)


class ProcessCandidate:
    margin = 1.5

    def __init__(self, task: Task, axes: Settings) -> None:
        self._task, self.settings, problem = task, axes.changed(teacher=True), task.problem(axes)
        teacher = teacher_of(problem)
        rows, bins = teacher.set_points, teacher.bins.groups
        # A set point that shares its bin has only its share of that one's leverage. Any other is left out exactly.
        shares = rows.weights / np.bincount(bins, rows.weights)[bins]
        leverages = np.column_stack([np.bincount(teacher.row_bins, each.leverages) for each in teacher.sharpened])
        shared = Unseen.by_leverages(problem, rows.y - teacher.mean(rows.x), leverages[bins] * shares[:, None])
        exact = np.column_stack([each.leaving_out(teacher.row_bins)[0] for each in teacher.sharpened])
        is_alone = (np.bincount(bins) == 1)[bins, None]
        self.unseen = as_learnt(replace(shared, errors=np.where(is_alone, exact[bins], shared.errors)))
        task.progress(0.01)

    def trained(self) -> Fit:
        return student_of(self._task, self.settings, self.unseen)


def plain_candidates(task: Task, axes: Settings) -> list[PolynomialCandidate | ProcessCandidate]:
    """The line, and as many of the others as the set points can determine and the effort allows."""
    rows = means_of(task.problem(axes))
    inputs, line = rows.x.shape[1], PolynomialCandidate(task, axes, 1)
    is_affordable = inputs == 1 or (inputs <= MOST_TEACHER_INPUTS and len(rows) <= MOST_TEACHER_ROWS)
    if len(rows) < 3 or not np.ptp(rows.y, axis=0).any() or not is_affordable:
        return [line]
    degrees = [degree for degree in _DEGREES if term_count(inputs, degree) + _SPARE_SET_POINTS <= len(rows)]
    polynomials = [PolynomialCandidate(task, axes, degree) for degree in degrees]
    candidates = [line, *(each for each in polynomials if each.is_determined)]
    if (min(len(rows), 40) if inputs == 1 else len(rows)) * rows.y.shape[1] > _MOST_VALUES_FOR_A_TEACHER:
        return [*candidates]
    return [*candidates, ProcessCandidate(task, axes)]
