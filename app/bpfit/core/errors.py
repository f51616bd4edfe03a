"""Failures that users can act on. Their text names the cause and is shown as it is."""


class InputError(ValueError):
    """Bad data, a bad setting or a bad file."""

    position: int | None = None
    """Where in the user's text the mistake is, from 0."""

    @property
    def problem(self) -> str:
        """The message, for a place where it is already clear which option is meant."""
        return str(self)


class DivergedError(ValueError):
    """Training blew up."""


class Cancelled(Exception):
    """Raised by a progress callback to abandon the work that called it."""
