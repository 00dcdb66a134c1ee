"""What checking a result comes to."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from symbound.support.errors import Place
from symbound.syntax.entries import Entry

ESTABLISHED = ("proved", "axiom", "cited")


@dataclass(frozen=True)
class Diagnostic:
    place: Place
    message: str


@dataclass(frozen=True)
class Verdict:
    """`uses` are the results that the kernel saw used; `cites` names every citation under it."""

    status: str
    errors: tuple[Diagnostic, ...] = ()
    witness: dict[str, str] | None = None
    cites: tuple[str, ...] = ()
    uses: tuple[Entry, ...] = field(default=(), repr=False)


def resting_on(entry: Entry, foundations: Iterable[tuple[Entry, Verdict]]) -> Verdict:
    """The verdict on a result whose own proof was accepted: the worst of what it used."""
    below = dict(foundations)
    uses = tuple(below)
    cites = tuple(sorted({name for verdict in below.values() for name in verdict.cites}))
    statuses = {verdict.status for verdict in below.values()}
    broken = [
        Diagnostic(entry.place, f"this rests on `{other.name}`, whose verdict is {verdict.status}")
        for other, verdict in below.items()
        if verdict.status not in (*ESTABLISHED, "conjecture")
    ]
    if broken:
        return Verdict("failed", tuple(broken), cites=cites, uses=uses)
    status = next((s for s in ("conjecture", "cited") if s in statuses), "proved")
    return Verdict(status, cites=cites, uses=uses)
