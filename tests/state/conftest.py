import pytest

from bpfit.state.experiment import Experiment
from bpfit.state.trainer import Trainer


class Bench:
    """An experiment with a trainer on this thread, which works only when told to."""

    def __init__(self):
        self.experiment = Experiment()
        self.playback = self.experiment.playback
        self.answers = []
        self._trainer = Trainer(self.answers.append, self.playback.fail)
        self._asked = False
        self.playback.asked.connect(self._ask)

    def _ask(self, request):
        self._trainer.ask(request)
        self._asked = True

    def train(self):
        """Serve the latest request, and leave the answers on their way."""
        if self._asked:
            self._asked = False
            self._trainer.serve_next()

    def deliver(self, count=None):
        for frame in self.answers[:count]:
            self.playback.receive(frame)
        del self.answers[:count]

    def settle(self):
        self.train()
        self.deliver()
        return self.experiment.fit

    def draw(self, *xs):
        """A stroke for each point."""
        for x in xs:
            data = self.experiment.data
            self.experiment.edit_points([*data.x, x], [*data.y, x * x], gesture=object())
        return self.experiment.data


@pytest.fixture
def bench():
    """With a short run, trained to its end."""
    bench = Bench()
    bench.experiment.change(epochs=20)
    bench.experiment.seek(20)
    bench.settle()
    return bench
