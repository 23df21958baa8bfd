"""Errors whose message is written for the user."""

from typing import Self


class SpringlineError(ValueError):
    """Invalid input. The message gives the cause and, if possible, a remedy."""

    option_hint = ""

    def with_option_hint(self, hint: str) -> Self:
        """Name the option that helps. The command line prints it, and the window does not."""
        self.option_hint = hint
        return self


class ReadError(SpringlineError):
    """A file or the clipboard cannot be read."""


class NoSuchColumnError(SpringlineError):
    """The table has no column of the requested name."""


class WriteError(SpringlineError):
    """A file cannot be written. Any existing file at its path is unchanged."""


class EditError(SpringlineError):
    """An edit is invalid. The table is unchanged."""


class FitError(SpringlineError):
    """The table cannot be fitted as asked. `try_solver` names a solver that can do it."""

    def __init__(self, message: str, try_solver: str | None = None) -> None:
        super().__init__(message)
        self.try_solver = try_solver
