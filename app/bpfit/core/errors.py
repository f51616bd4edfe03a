"""Failures that users can act on. Their text names the cause and is shown as it is."""


class InputError(ValueError):
    """Bad data, a bad setting or a bad file."""


class DivergedError(ValueError):
    """Training blew up."""


class Cancelled(Exception):
    """Raised by a progress callback to abandon the work that called it."""
