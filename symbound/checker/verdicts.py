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
    """`uses` are the results that the kernel saw used; `cites` names every citation under it.

    `mark` says why it is shown only for finitely supported distributions, if that is so.
    `is_continuous` says that it rests on something which no such distribution can be.
    """

    status: Status
    errors: tuple[Diagnostic, ...] = ()
    witness: dict[str, str] | None = None
    cites: tuple[str, ...] = ()
    uses: tuple[Entry, ...] = field(default=(), repr=False)
    mark: str | None = None
    is_continuous: bool = False
