"""Drawn and pasted points that no file holds.

They are kept apart from the undo history, which forgets its oldest steps and the branches that were undone.
"""

from pathlib import Path
from weakref import WeakValueDictionary

from bpfit.core.data import Data
from bpfit.state.history import Origin, Setup


class UnsavedPoints:
    def __init__(self) -> None:
        self._sets: dict[Origin, Setup] = {}
        """The state in which each drawing or pasted table was left, the most recent last."""
        self._shown: Setup | None = None
        self._files: WeakValueDictionary[Path, Data] = WeakValueDictionary()

    def includes(self, data: Data) -> bool:
        made_here = not data.recipe and not data.source and len(data) > 1
        return made_here and data not in self._files.values()

    def newest_first(self) -> list[Setup]:
        sets = dict(self._sets)
        if shown := self._shown:
            sets.pop(shown.origin, None)
            sets[shown.origin] = shown
        return [setup for setup in reversed(sets.values()) if self.includes(setup.data)]

    def follow(self, setup: Setup, undoing: bool) -> None:
        """Take note of the setup that is now shown."""
        if setup.data in self._files.values():
            self._shown = setup
            if not undoing:
                self._sets.pop(setup.origin, None)
            return
        self._shown = setup if self.includes(setup.data) else None
        if not self._shown:
            return
        # Undo that goes back through a whole drawing must not wear it down to its first two points.
        kept = self._sets.get(setup.origin)
        if undoing and kept and len(kept.data) > len(setup.data):
            return
        self.discard(setup)
        self._sets[setup.origin] = self._shown = setup

    def discard(self, setup: Setup) -> None:
        """Forget these points, in whatever state."""
        self._sets = {
            origin: kept
            for origin, kept in self._sets.items()
            if origin is not setup.origin and kept.data is not setup.data
        }
        if self._shown and self._shown.origin is setup.origin:
            self._shown = None

    def note_file(self, path: Path, data: Data) -> None:
        """That file now holds this data, and no longer what it held before."""
        self._files[path] = data
        if self._shown and self._shown.data is data:
            self._sets.pop(self._shown.origin, None)
        self._sets = {origin: kept for origin, kept in self._sets.items() if kept.data is not data}
