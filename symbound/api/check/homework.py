"""`--only`: holding a proof to the library results that it was allowed."""

from collections.abc import Container, Iterable
from functools import cache

from symbound.checker.driver import Checker
from symbound.checker.verdicts import Diagnostic
from symbound.support.errors import InputError
from symbound.syntax.entries import Entry, Module
from symbound.syntax.parsing.diagnosis import suggestion
from symbound.syntax.parsing.proofs import Use, uses_in


def allowed_names(checker: Checker, names: Iterable[str]) -> set[str]:
    known = [entry.name for entry in checker.loader.library().visible()]
    wanted = [names] if isinstance(names, str) else names
    allowed = {name.strip() for each in wanted for name in each.split(",") if name.strip()}
    for name in sorted(allowed.difference(known)):
        raise InputError(f"--only: the library has no `{name}`{suggestion(name, known)}")
    return allowed


def forbidden_uses(
    checker: Checker, entry: Entry, allowed: set[str], provided: Container[Module] = ()
) -> list[Diagnostic]:
    """Its uses of library results that are not allowed, directly or through the user's lemmas.

    What tactics apply unasked is always allowed: tagged lemmas, and basics that it does not cite.
    So are the results of the `provided` modules.
    """
    basics = checker.loader.library("basics").closure()

    @cache
    def problems_of(entry: Entry) -> list[Diagnostic]:
        if entry.module.is_shipped or entry.module in provided:
            return []
        cited = {use.name: use.place for use in _named_by(entry)}
        problems = []
        for used in checker.verdict(entry).uses:
            is_automatic = used.tag_names or (used.module in basics and used.name not in cited)
            if used.module.is_shipped and used.name not in allowed and not is_automatic:
                message = f"`{used.name}` is not among the results that may be used"
            elif problems_of(used):
                message = f"this rests on `{used.name}`, which uses a result that may not be used"
            else:
                continue
            problems.append(Diagnostic(cited.get(used.name, entry.place), message))
        return problems

    return problems_of(entry)


def _named_by(entry: Entry) -> Iterable[Use]:
    if entry.kind != "derive":
        return uses_in(entry.proof)
    return filter(None, (entry.derivation.start, *entry.derivation.using))
