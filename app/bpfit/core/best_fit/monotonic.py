"""A grown network that was chosen as it turns may need another neuron or two to do as well without."""

import math

from bpfit.core import prediction
from bpfit.core.best_fit.task import Task
from bpfit.core.fit import Fit
from bpfit.core.scores import rms
from bpfit.core.settings import GROW
from bpfit.core.training.growth.polish import EXACT
from bpfit.core.training.levenberg import mean_loss
from bpfit.core.training.means import means_of
from bpfit.core.training.probes import probes

_MOST_ADDED = 3


def with_room_not_to_turn(task: Task, fit: Fit) -> Fit:
    """The wider networks have not been judged on unseen set points, so they must stay near it between the rows too."""
    settings = fit.settings
    if not settings.uses("monotonic") or settings.init != GROW:
        return fit
    problem, free = task.problem(settings), task.train(settings.changed(monotonic="none"))
    rows, places = problem.training, means_of(problem).x
    between = probes(places, 6 * len(places))
    chosen = prediction.outputs(free.network, free.weights, between)

    def deviance(each: Fit) -> float:
        loss = mean_loss("squared", rows, prediction.outputs(each.network, each.weights, rows.x))
        astray = rms(prediction.outputs(each.network, each.weights, between) - chosen)
        return len(rows.x) * math.log(loss + astray**2 + EXACT**2)

    if deviance(fit) < deviance(free) + 2:
        return fit
    widths = range(settings.hidden[0], settings.hidden[0] + _MOST_ADDED + 1)
    wider = task.train_each([settings.changed(hidden=width, activation="sigmoid") for width in widths])
    return min([fit, *wider], key=lambda each: deviance(each) + 2 * each.network.size)  # Akaike's criterion
