"""Which candidates compete, and on which axes."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

import numpy as np

from bpfit.core import noise
from bpfit.core.best_fit.grown import VISIBLE, Path, drift, finalists, race, rows_per_witness
from bpfit.core.best_fit.judge import Candidate, winner
from bpfit.core.best_fit.ladder import Ladder
from bpfit.core.best_fit.plain import plain_candidates
from bpfit.core.best_fit.task import Task
from bpfit.core.best_fit.trials import MOST_ROWS
from bpfit.core.outliers.signs import marked_inputs
from bpfit.core.scaling import crowds_its_low_end, fills_decades, spans_decades
from bpfit.core.settings import GROWN_ACTIVATIONS, Settings
from bpfit.core.training.means import means_of

_MOST_LOG_INPUTS = 6
_LEAST_FREE = 0.3


def loggable(task: Task) -> tuple[list[int], bool]:
    """The inputs that span decades, the widest first, and whether y does."""
    data = task.used_data()
    # Among many inputs some would gain by chance, so those must also look the part.
    suits = spans_decades if len(data.x_names) == 1 else crowds_its_low_end
    sound = task.training_data()
    # A row that is an outlier for its y is still a place where the user may want a prediction.
    lowest = task.data.also_leaving_out(np.flatnonzero(marked_inputs(task.data.inputs))).x_range[0]
    inputs = [at for at, values in enumerate(sound.inputs.T) if suits(values) and lowest[at] > 0]
    inputs.sort(key=lambda at: sound.x_range[0, at] / sound.x_range[1, at])
    return inputs[:_MOST_LOG_INPUTS], bool(data.y_range.min() > 0) and any(map(fills_decades, sound.outputs.T))


def _axes_of(settings: Settings) -> dict[str, Any]:
    return {"log_x": settings.log_x, "log_y": settings.log_y}


def _with_uneven_noise(task: Task, candidate: Candidate) -> Iterator[Settings]:
    """The candidate's axes with the noise model that its errors call for, if they call for any."""
    rows, unseen, settings = means_of(candidate.unseen.problem), candidate.unseen, candidate.settings
    free = 1 - unseen.leverages[:, 0]
    # Where the fit follows a set point closely, its error says more of the curve's bends than of the noise.
    errors = np.where(free > _LEAST_FREE, unseen.errors[:, 0] * np.sqrt(rows.weights * free.clip(0)), np.nan)
    is_visible = np.count_nonzero(np.abs(errors) > VISIBLE / 10) > len(errors) / 4  # on exact rows, there is no noise
    if is_visible and (found := noise.likeliest_ratio(rows.x[:, 0], rows.y[:, 0], errors)):
        yield task.settings(**_axes_of(settings), noise_ratio=found[0], noise_follows=found[1])


class Winner(NamedTuple):
    candidate: Candidate
    autocorrelation: float = 0.0
    """Of neighbouring errors, if they are alike."""


def _of_a_curve(task: Task) -> Winner:
    inputs, output = loggable(task)
    options = [task.settings(log_x=x, log_y=y) for x in sorted({False, bool(inputs)}) for y in sorted({False, output})]
    paths, axes = [Path(task, each) for each in options], options[0]
    with ThreadPoolExecutor(1) as other_core:  # for the Gaussian processes, while the networks grow
        pending = other_core.submit(lambda: [each for own in options for each in plain_candidates(task, own)])
        if len(options) > 1:
            race(paths)
            axes = task.settings(**_axes_of(winner(finalists(pending.result(), paths)).settings))
        paths += [Path(task, axes.changed(activation=name)) for name in GROWN_ACTIVATIONS[1:]]
        race(paths)
    plain = pending.result()
    pool = finalists(plain, paths)
    if autocorrelation := drift(paths, winner(pool).unseen):
        return Winner(winner(pool, rows_per_witness(autocorrelation)), autocorrelation)
    # A log y evens out noise that follows y too, so the best candidate without one gets its chance as well.
    linear = [each for each in pool if not each.settings.log_y]
    for leader in dict.fromkeys([winner(pool), winner(linear or pool)]):
        for uneven in _with_uneven_noise(task, leader):
            names = dict.fromkeys([GROWN_ACTIVATIONS[0], leader.settings.activation])
            race(paths := [Path(task, uneven.changed(activation=name)) for name in names])
            pool += finalists(plain_candidates(task, uneven), paths)
    return Winner(winner(pool))


def _of_a_table(task: Task) -> Winner:
    """Each log axis is tried in turn, and kept if it wins."""
    task = task.sample(MOST_ROWS)
    ladder, (inputs, output) = Ladder(task), loggable(task.whole)

    def entrants(axes: Settings) -> list[Candidate]:
        return [*plain_candidates(task, axes), *ladder.pilot(axes)]

    def contest(axes: Settings, pool: list[Candidate], **changes: Any) -> tuple[Settings, list[Candidate]]:
        rivals = entrants(axes.changed(**changes))
        return (axes.changed(**changes), rivals) if winner(pool + rivals) in rivals else (axes, pool)

    axes, pool, names = task.base, entrants(task.base), task.data.x_names
    for column in inputs:
        logged = np.array(np.broadcast_to(axes.logged_inputs(names), len(names)))
        logged[column] = True
        axes, pool = contest(axes, pool, log_x=bool(logged.all()) or logged.tolist())
    if output:
        axes, pool = contest(axes, pool, log_y=True)
    if axes.log_y and axes.log_x is not True and task.whole.data.x_range.min() > 0:  # a product of powers
        axes, pool = contest(axes, pool, log_x=True)
    return Winner(winner(pool + ladder.climb(axes, winner(pool))))


def best_candidate(task: Task) -> Winner:
    return _of_a_curve(task) if task.data.is_curve else _of_a_table(task)
