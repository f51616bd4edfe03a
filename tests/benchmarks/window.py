"""How closely the window follows the hand."""

import math

from driving import hand, open_window, settle, wait, watching
from timing import row, seconds, table

from bpfit.core.fit import Ending


def drag_the_rate(window):
    slider = window.panel.settings.fields["learning_rate"].slider
    slider.setSliderDown(True)
    with watching(window) as watch:
        hand(4, lambda time: slider.setSliderPosition(round(450 + 170 * math.sin(3 * time))))
    slider.setSliderDown(False)
    row("Dragging the rate: finished fits painted per second", watch.new_frames_per_second)
    row(
        "Dragging the rate: unfinished fits painted", sum(frame.fit.ending is not Ending.DONE for frame in watch.paints)
    )
    row("Dragging the rate: longest stall, ms", watch.stall)


def train_and_pause(window, name, **settings):
    experiment = window.experiment
    window.commands["defaults"].trigger()
    window.commands["finish"].trigger()
    settle(window)
    with watching(window) as watch:
        experiment.change(**settings)
        hand(3)
    assert experiment.playback.running
    answer = seconds(lambda: (experiment.playback.pause(), wait(lambda: not experiment.playback.running)))
    rest = answer + seconds(lambda: settle(window))
    row(
        f"{name}: longest stall; Pause shown; worker at rest, ms",
        f"{watch.stall:.0f}; {1000 * answer:.0f}; {1000 * rest:.0f}",
    )


if __name__ == "__main__":
    with open_window() as window:
        table("Measure", "Result")
        with watching(window) as watch:
            window.experiment.playback.restart()
            settle(window)
        row("Playing the default run, s", watch.seconds)
        drag_the_rate(window)
        train_and_pause(window, "A million epochs", epochs=1_000_000)
        train_and_pause(window, "1-314-314-1", hidden=(314, 314))
        train_and_pause(window, "lm, 1,975 weights", optimizer="lm", hidden=(42, 42))
