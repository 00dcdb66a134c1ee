"""`symbound.check`: a verdict on every result of some files."""

import html
import os
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass, field
from pathlib import Path
from textwrap import indent
from typing import Any

from symbound.checker.driver import Checker, Progress
from symbound.checker.verdicts import ESTABLISHED, Diagnostic, Verdict
from symbound.kernel.sorts import Sort
from symbound.support.errors import InputError
from symbound.syntax.entries import Entry
from symbound.syntax.modules import files_under
from symbound.syntax.parsing.diagnosis import suggestion
from symbound.syntax.parsing.proofs import uses_in
from symbound.syntax.printer import show

FINITE_SUPPORT = (
    "Results marked * are proved for finitely supported distributions. The same proofs carry over "
    "when the functions in them are measurable and integrable, which symbound does not check."
)

Target = str | os.PathLike[str]


@dataclass(frozen=True)
class Error:
    line: int
    column: int
    message: str


@dataclass(frozen=True)
class CheckResult:
    name: str
    status: str
    cites: list[str] = field(default_factory=list)
    errors: list[Error] = field(default_factory=list)
    witness: dict[str, str] | None = None
    file: str = ""
    conditions: list[str] = field(default_factory=list)  # what a `derive` block had to assume
    finite_support: bool = False  # it speaks of a distribution, and covers finitely supported ones
    reading: str | None = None  # what a step of a .tex file was read as, with its assumptions

    def __str__(self) -> str:
        mark = " *" if self.finite_support and self.status in ("proved", "cited") else ""
        cites = [name for name in self.cites if name != self.name]
        lines = [f"{self.status:<10} {self.name}{mark}"]
        lines[0] += f"  (rests on the citation of {', '.join(cites)})" if cites else ""
        lines[0] += f"  (also assumes {', '.join(self.conditions)})" if self.conditions else ""
        lines[0] += f": {self.reading}" if self.reading and not self.errors else ""
        for error in self.errors:
            first, _, rest = error.message.partition("\n")
            lines.append(f"  {self.file}:{error.line}:{error.column}: {first}")
            lines += [indent(rest, "    ")] if rest else []
        return "\n".join(lines)


@dataclass(frozen=True)
class CheckReport:
    results: list[CheckResult]
    ok: bool
    skipped: list[str] = field(default_factory=list)  # the parts of a .tex file that were not read
    unreadable: list[str] = field(default_factory=list)  # the error of each file that is bad input
    _entries: dict[str, Entry] = field(default_factory=dict, repr=False, compare=False)

    def __bool__(self) -> bool:
        return self.ok

    def to_json(self) -> dict[str, Any]:
        extra = {"skipped": self.skipped, "unreadable": self.unreadable}
        return {"results": [asdict(r) for r in self.results]} | {
            k: v for k, v in extra.items() if v
        }

    def __str__(self) -> str:
        lines: list[str] = []
        shown = [r for r in self.results if r.status != "axiom"] or self.results
        several = len({result.file for result in shown}) > 1
        for before, result in zip([None, *shown], shown, strict=False):
            if several and (before is None or before.file != result.file):
                lines.append(f"{'' if before is None else chr(10)}{result.file}")
            lines.append(str(result))
        lines += [f"skipped    {part}" for part in self.skipped]
        counts = Counter(result.status for result in self.results)
        counts["unreadable"] = len(self.unreadable)
        summary = ", ".join(f"{n} {status}" for status, n in counts.most_common() if n)
        lines += ["", summary or "no results to check"]
        if any(r.finite_support and r.status in ("proved", "cited") for r in self.results):
            lines.append(FINITE_SUPPORT)
        return "\n".join(lines)

    def _repr_markdown_(self) -> str:
        from symbound.render.formulas.math import statement_markdown

        parts = []
        for result in self.results:
            entry = self._entries.get(result.name)
            parts += [statement_markdown(entry)] if entry and len(self.results) <= 20 else []
            parts.append(f"<pre>{html.escape(str(result))}</pre>")
        parts += [f"<pre>{html.escape(note)}</pre>" for note in (*self.skipped, *self.unreadable)]
        if any(result.finite_support for result in self.results):
            parts.append(FINITE_SUPPORT.replace("*", "\\*"))
        return "\n\n".join(parts)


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
    allowed = None if only is None else _allowed(checker, only)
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
            results.append(CheckResult(entry.name, "failed", errors=errors, file=entry.place.file))
    if failures and len(sources) == 1:
        raise failures[0]
    good = [status for status in ESTABLISHED if not (strict and status == "cited")]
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


def _allowed(checker: Checker, names: Iterable[str]) -> set[str]:
    known = [entry.name for entry in checker.loader.library().visible()]
    wanted = [names] if isinstance(names, str) else names
    allowed = {name.strip() for each in wanted for name in each.split(",") if name.strip()}
    for name in sorted(allowed.difference(known)):
        raise InputError(f"--only: the library has no `{name}`{suggestion(name, known)}")
    return allowed


def _result(checker: Checker, entry: Entry, allowed: set[str] | None) -> CheckResult:
    verdict = checker.verdict(entry)
    if allowed is not None and verdict.status in (*ESTABLISHED, "conjecture"):
        forbidden = _forbidden(checker, entry, allowed)
        verdict = Verdict("failed", tuple(forbidden), cites=verdict.cites) if forbidden else verdict
    errors = [Error(p.place.line, p.place.column, p.message) for p in verdict.errors]
    has_distribution = entry.kind != "axiom" and any(
        _is_random(x.sort) for x in checker.statement(entry).variables
    )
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


def _forbidden(checker: Checker, entry: Entry, allowed: set[str]) -> list[Diagnostic]:
    """Its uses of library results that are not allowed, directly or through the user's lemmas.

    What tactics apply unasked is always allowed: tagged lemmas, and basics that it does not cite.
    """
    if entry.module.is_shipped:
        return []
    basics = checker.loader.library("basics").closure()
    cited = {use.name: use.place for use in uses_in(entry.proof)}
    problems = []
    for used in checker.verdict(entry).uses:
        is_automatic = used.tag_names or (used.module in basics and used.name not in cited)
        if used.module.is_shipped and used.name not in allowed and not is_automatic:
            message = f"`{used.name}` is not among the results that may be used"
        elif _forbidden(checker, used, allowed):
            message = f"this rests on `{used.name}`, which uses a result that may not be used"
        else:
            continue
        problems.append(Diagnostic(cited.get(used.name, entry.place), message))
    return problems


def _is_random(sort: Sort) -> bool:
    return sort.is_a("dist") or any(map(_is_random, sort.args))
