"""`symbound.derive`: a closed-form bound, at the constants given."""

import os
from collections.abc import Mapping

from symbound.api.derive_result import DerivedBound, Details
from symbound.bounds.enclosures import Numbers, decimal_above, float_above
from symbound.bounds.formula import read_formula
from symbound.checker.driver import Checker
from symbound.syntax.printer import show


def derive(
    source: str | os.PathLike[str],
    /,
    set: Mapping[str, object] | None = None,
    *,
    digits: int = 10,
) -> DerivedBound:
    from symbound.render.math import to_latex

    checker = Checker()
    entry = [e for _, own in checker.loader.resolve(str(source)) for e in own][-1]
    verdict = checker.verdict(entry)
    formula = read_formula(entry.name, checker.statement(entry)).setting(set or {})
    value = None if formula.term.free else Numbers().above(formula.term, {}, max(digits, 17))
    decimal = "" if value is None else decimal_above(value, digits)
    return DerivedBound(
        entry.name,
        verdict.status,
        show(formula.statement.claim),
        show(formula.term),
        to_latex(formula.term),
        None if value is None else float_above(value),
        [show(a.term) for a in formula.statement.assumptions if not a.implicit],
        constants=formula.unset,
        cites=list(verdict.cites),
        _details=Details(formula.term, settings=formula.describe(), decimal=decimal),
    )
