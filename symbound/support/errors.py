"""Bad input, and where it is."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Place:
    """A position in a user's text. Lines and columns count from 1; 0 means unknown."""

    file: str
    line: int = 0
    column: int = 0

    def __str__(self) -> str:
        return ":".join(str(part) for part in (self.file, self.line, self.column) if part)


class InputError(Exception):
    """Input that symbound cannot use. The command line prints it and exits with status 2."""

    def __init__(self, message: str, place: Place | None = None) -> None:
        super().__init__(message, place)
        self.message = message
        self.place = place

    def __str__(self) -> str:
        return f"{self.place}: {self.message}" if self.place else self.message
