"""What checking a result comes to."""

from dataclasses import dataclass, field

from symbound.support.errors import Place
from symbound.support.status import Status
from symbound.syntax.entries import Entry


@dataclass(frozen=True)
class Diagnostic:
    place: Place
    message: str
    suggestion: str | None = None  # a `by` with which the kernel accepted the step


@dataclass(frozen=True)
class Verdict:
    """`uses` are the results that the kernel saw used; `cites` names every citation under it."""

    status: Status
    errors: tuple[Diagnostic, ...] = ()
    witness: dict[str, str] | None = None
    cites: tuple[str, ...] = ()
    uses: tuple[Entry, ...] = field(default=(), repr=False)
