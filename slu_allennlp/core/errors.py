"""Errors that a user can act on. Commands print them without a traceback."""


class SluError(ValueError):
    """A mistake in a path, setting, file or request. The message says what to fix."""


class DataError(SluError):
    """A fault in a data file. `where` is `FILE` or `FILE:LINE`."""

    def __init__(self, where: str, problem: str) -> None:
        super().__init__(where, problem)
        self.where = where
        self.problem = problem

    def __str__(self) -> str:
        return f"{self.where}: {self.problem}" if self.where else self.problem
