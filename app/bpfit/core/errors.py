"""Failures that users can act on. Their text names the cause and is shown as it is."""

from typing import Any

from bpfit.i18n import _


class InputError(ValueError):
    """Bad data, a bad setting or a bad file."""

    position: int | None = None
    """Where in the user's text the mistake is, from 0."""

    @property
    def problem(self) -> str:
        """The message, for a place where it is already clear which option is meant."""
        return str(self)

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickle would call a subclass's constructor with the message alone, which hangs a pool of processes."""
        return ValueError.__new__, (type(self), *self.args), self.__dict__


class AmbiguityError(InputError):
    """A file can be read in several ways. Giving the reader `option` as one of the `choices` settles it."""

    def __init__(self, problem: str, option: str, choices: dict[str, str]) -> None:
        values = " / ".join(choices)
        hint = _("Choose with --{option} {values} (in Python, {option}=).").format(option=option, values=values)
        super().__init__(f"{problem} {hint}")
        self.question, self.option, self.choices = problem, option, choices


class DivergedError(ValueError):
    """Training blew up."""


class Cancelled(Exception):
    """Raised by a progress callback to abandon the work that called it."""
