"""Writing a derived theorem as a `.sb` file that stands alone, wherever it is put."""

import os
from collections.abc import Iterable
from pathlib import Path

from symbound.api.derive.subject import Route, Subject
from symbound.bounds.rewriting.proposed_proof import Proposal
from symbound.checker import derivations
from symbound.checker.verdicts import Diagnostic
from symbound.support.errors import InputError, Place
from symbound.support.outputs import marked, write_output
from symbound.syntax.entries import Entry
from symbound.syntax.parsing.proofs import uses_in


def emit(path: Path, subject: Subject, route: Route, sequel: Entry | None) -> None:
    """With the user's definitions, and those of the user's results that it rests on."""
    entry = subject.entry
    modules = entry.module.closure()
    if any(m.path and path.exists() and os.path.samefile(path, m.path) for m in modules):
        raise InputError(
            "--emit would overwrite a file that the bound comes from", Place(str(path))
        )
    extra = [sequel] if sequel else []
    needed = _needed(subject, [route.entry, *extra])
    own = [
        other
        for other in entry.module.visible(before=entry.position)
        if not other.module.is_shipped and (other.kind == "define" or other in needed)
    ]
    names = [other.name for other in (*own, entry)]
    for name in (name for name in names if names.count(name) > 1):
        raise InputError(f"--emit cannot put two blocks named `{name}` in one file", entry.place)
    users = [m for m in (*modules, *(e.module for e in extra)) if not m.is_shipped]
    imported = [i for m in users for i in m.imports if i.is_shipped]
    imported += [entry.module] if entry.module.is_shipped else []
    blocks = [
        "\n".join(dict.fromkeys(f"import {module.name}" for module in imported)),
        *(_text(other, _proposal(subject, other)) for other in own),
        _text(entry, route.proposal),
        *(other.source for other in extra),
    ]
    write_output(path, marked("\n\n".join(filter(None, blocks)), path))


def _needed(subject: Subject, results: Iterable[Entry]) -> set[Entry]:
    """What the proofs used, and what they only name."""
    found: set[Entry] = set()
    pending = list(results)
    while pending:
        entry = pending.pop()
        if entry in found or entry.module.is_shipped:
            continue
        found.add(entry)
        derived = subject.checker.derivation(entry) if entry.kind == "derive" else None
        proof = derived[1] if isinstance(derived, tuple) else entry.proof
        named = (entry.scope.names.find(use.name) for use in uses_in(proof))
        pending += [*subject.checker.verdict(entry).uses, *filter(None, named)]
    return found


def _proposal(subject: Subject, entry: Entry) -> Proposal | None:
    found = derivations.proposals(subject.checker, entry) if entry.kind == "derive" else None
    return None if found is None or isinstance(found, Diagnostic) else found[0]


def _text(entry: Entry, proposal: Proposal | None) -> str:
    if proposal is None:
        return entry.source
    title = f' "{entry.title}"' if entry.title and '"' not in entry.title else ""
    return f"theorem {entry.name}{title}:\n{proposal.statement}{proposal.proof}".rstrip()
