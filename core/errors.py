"""Errors whose message is written for the user."""


class SpringlineError(ValueError):
    """Bad input. The message names the cause and, where there is one, the way out."""


class ReadError(SpringlineError):
    """A file or the clipboard cannot be read."""


class NoSuchColumnError(SpringlineError):
    """A column is asked for by a name that the table does not have."""


class WriteError(SpringlineError):
    """A file cannot be written. Whatever was at its path is still whole."""


class EditError(SpringlineError):
    """An edit is refused. The table stays as it was."""


class FitError(SpringlineError):
    """The table cannot be fitted as asked. `try_solver` names a solver that can do it."""

    def __init__(self, message: str, try_solver: str | None = None) -> None:
        super().__init__(message)
        self.try_solver = try_solver
