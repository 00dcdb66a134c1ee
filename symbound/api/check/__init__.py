"""`symbound.check`: a verdict on every result of some files."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from symbound.api.check.report import CheckReport, CheckResult, Error
from symbound.checker.driver import Checker, Progress
from symbound.checker.homework import allowed_names, forbidden_uses
from symbound.checker.verdicts import Diagnostic, Verdict
from symbound.support.errors import InputError
from symbound.support.process import exclusive
from symbound.support.status import ESTABLISHED, Status
from symbound.syntax.entries import Entry
from symbound.syntax.modules import files_under
from symbound.syntax.printer import show

Target = str | os.PathLike[str]


@exclusive()
def check(
    *targets: Target | Iterable[Target],
    strict: bool = False,
    cache: bool = True,
    only: Iterable[str] | None = None,
    progress: Progress | None = None,
) -> CheckReport:
    """Check files, folders, library names, or `.sb` text.

    >>> check("lemma square: fix x: real  show x^2 >= 0").results[0].status
    'proved'

    With `strict`, a citation does not count as established. `only` names the library results that
    a proof may cite. One unreadable file raises InputError; among several it is only listed.
    """
    checker = Checker(cache=cache, progress=progress)
    allowed = None if only is None else allowed_names(checker, only)
    sources = [source for target in targets for source in _sources(target)]
    if not sources:
        raise InputError("name a file, a folder or a library result to check")
    results: list[CheckResult] = []
    skipped: list[str] = []
    failures: list[InputError] = []
    entries: dict[Entry, None] = {}
    for source in sources:
        try:
            if str(source).endswith(".tex") and "\n" not in str(source):
                from symbound.api.check.marked_chains import check_tex

                steps, passed_over = check_tex(Path(source))
                results, skipped = results + steps, skipped + passed_over
            else:
                found = [e for _, own in checker.loader.resolve(source) for e in own]
                entries |= dict.fromkeys(found)
                if len(found) == 1 and found[0].kind == "define" and found[0].name == source:
                    raise InputError(f"`{source}` is a definition, so there is nothing to check")
        except InputError as error:
            failures.append(error)
    checker.prepare(list(entries))
    for entry in (entry for entry in entries if entry.kind != "define"):
        try:
            results.append(_result(checker, entry, allowed))
        except InputError as error:
            failures.append(error)
            place = error.place or entry.place
            errors = [Error(place.line, place.column, error.message)]
            results.append(
                CheckResult(entry.name, Status.FAILED, errors=errors, file=entry.place.file)
            )
    if failures and len(sources) == 1:
        raise failures[0]
    good = [status for status in ESTABLISHED if not (strict and status is Status.CITED)]
    nothing_read = skipped and not results
    ok = not (failures or nothing_read) and all(result.status in good for result in results)
    unreadable = list(dict.fromkeys(map(str, failures)))
    return CheckReport(results, ok, skipped, unreadable, {e.name: e for e in entries})


def _sources(target: Target | Iterable[Target]) -> Iterator[str | Path]:
    """A folder stands for its files one by one, so that a bad one does not hide the others."""
    if not isinstance(target, str | os.PathLike):
        yield from (source for each in target for source in _sources(each))
    elif target != "" and os.path.isdir(target) and (files := files_under(Path(target))):
        yield from files
    else:
        yield target if isinstance(target, str) else Path(target)


def _result(checker: Checker, entry: Entry, allowed: set[str] | None) -> CheckResult:
    verdict = checker.verdict(entry)
    if allowed is not None and verdict.status in (*ESTABLISHED, Status.CONJECTURE):
        forbidden = forbidden_uses(checker, entry, allowed)
        verdict = (
            Verdict(Status.FAILED, tuple(forbidden), cites=verdict.cites) if forbidden else verdict
        )
    errors = [Error(p.place.line, p.place.column, p.message) for p in verdict.errors]
    has_distribution = entry.kind != "axiom" and checker.statement(entry).has_distribution
    return CheckResult(
        entry.name,
        verdict.status,
        list(verdict.cites),
        errors,
        verdict.witness,
        entry.place.file,
        _picked_up(checker, entry),
        has_distribution,
    )


def _picked_up(checker: Checker, entry: Entry) -> list[str]:
    if entry.kind != "derive" or isinstance(checker.derivation(entry), Diagnostic):
        return []
    stated = {assumption.term for assumption in entry.derivation.assumptions}
    return [show(a.term) for a in checker.statement(entry).assumptions if a.term not in stated]
