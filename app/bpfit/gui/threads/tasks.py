"""Slow work off the window's thread: reading, writing and searching."""

import threading
from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QObject, QThread, Signal

from bpfit.core.errors import Cancelled

Progress = Callable[[float], None]
"""Takes the share done, and raises Cancelled once the task is."""


class Task(QThread):
    progressed = Signal(float)

    def __init__(
        self, title: str, work: Callable[[Progress], Any], then: Callable[[Any], object], stoppable: bool
    ) -> None:
        super().__init__()
        self.title, self.then, self.stoppable = title, then, stoppable
        self.after: Task | None = None
        self.result: Any = None
        self.error: Exception | None = None
        self.cancelled = threading.Event()
        self._work, self._percent = work, -1

    def cancel(self) -> None:
        """It never blocks. The task's result is dropped, even if it is already on its way."""
        if self.stoppable:
            self.cancelled.set()

    def _progress(self, share: float) -> None:
        if self.cancelled.is_set():
            raise Cancelled
        if int(100 * share) != self._percent:
            self._percent = int(100 * share)
            self.progressed.emit(share)

    def run(self) -> None:
        try:
            if self.after:
                self.after.wait()
                self.after = None
            self.result = self._work(self._progress)
        except Exception as error:
            self.error = error


class Tasks(QObject):
    changed = Signal()
    progressed = Signal(float)
    failed = Signal(Exception)

    def __init__(self) -> None:
        super().__init__()
        self._tasks: list[Task] = []

    @property
    def active(self) -> list[Task]:
        return [task for task in self._tasks if not task.cancelled.is_set()]

    def start(
        self, title: str, work: Callable[[Progress], Any], then: Callable[[Any], object], stoppable: bool = True
    ) -> Task:
        """Run `work` on a thread of its own, and `then` with its result on this one."""
        task = Task(title, work, then, stoppable)
        if not stoppable:  # writes go in order, so that an older one never lands last
            task.after = next((each for each in reversed(self._tasks) if not each.stoppable), None)
        task.progressed.connect(self.progressed)
        task.finished.connect(self._collect)
        self._tasks.append(task)
        task.start()
        self.changed.emit()
        return task

    def cancel(self, *tasks: Task | None) -> None:
        for task in tasks:
            if task:
                task.cancel()
        self.changed.emit()

    def _collect(self) -> None:
        task = self.sender()
        if isinstance(task, Task) and task in self._tasks:
            self._finish(task)

    def _finish(self, task: Task) -> None:
        task.wait()
        self._tasks.remove(task)
        self.changed.emit()
        if task.cancelled.is_set():
            return
        if task.error:
            self.failed.emit(task.error)
        else:
            task.then(task.result)

    def finish_writing(self) -> None:
        while writing := [task for task in self._tasks if not task.stoppable]:
            self._finish(writing[0])

    def settle(self) -> None:
        """Stop what can be stopped, and let writes finish."""
        while self._tasks:
            self.cancel(*self._tasks)
            self._finish(self._tasks[0])
