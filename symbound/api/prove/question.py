"""What `prove` is asked, from text, LaTeX or SymPy, as one statement."""

import math
import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from symbound.readers.assumption_lists import split_assumptions
from symbound.support.errors import InputError, Place
from symbound.syntax.claims import read_claim
from symbound.syntax.modules import Loader
from symbound.syntax.parsing import tree
from symbound.syntax.parsing.lexer import fold_name
from symbound.syntax.parsing.parser import parse_expression
from symbound.syntax.printer import show
from symbound.syntax.statements import Statement
from symbound.terms.constructors import BUILT_IN_NAMES

MAX_GIVEN = 200


@dataclass(frozen=True)
class Question:
    """`claim` and `given` are what was read, as text. `spellings` holds the user's own names for
    variables, where they differ."""

    statement: Statement
    claim: str
    given: tuple[str, ...]
    spellings: dict[str, str] = field(default_factory=dict)


def checked_timeout(timeout: object) -> float:
    if not (isinstance(timeout, int | float) and 0 < timeout < math.inf):
        raise InputError(f"the time-out must be a positive number of seconds, not {timeout!r}")
    return float(min(timeout, 1e6))


def read_question(
    claim: Any, given: Any, ints: Any, latex: bool, loader: Loader, naturals: Iterable[str] = ()
) -> Question:
    assumptions = _listed(given) if latex else [*_separated(_listed(given))]
    if len(assumptions) > MAX_GIVEN:
        raise InputError(f"a claim may have at most {MAX_GIVEN} assumptions")
    integers = {name for item in _listed(ints) for name in _names(item)}
    if latex:
        try:
            claim, assumptions, declared = _read_latex(claim, assumptions)
        except InputError as error:
            return _wide_question(claim, assumptions, integers, error)
        integers.update(declared)
    items = [(item, f"<given {k}>") for k, item in enumerate(assumptions, 1)]
    items.append((claim, "<claim>"))
    exprs = {
        name: parse_expression(item, name) if isinstance(item, str) else item
        for item, name in items
        if latex or isinstance(item, str)
    }
    implied: list[tree.Expr] = [
        tree.Chain((tree.Name(fold_name(name)), tree.Numeral("0")), (">=",)) for name in naturals
    ]
    spellings: dict[str, str] = {}
    if others := [(item, name) for item, name in items if name not in exprs]:
        from symbound.readers.from_sympy import SympyReader

        reader = SympyReader(tree.names_in(*exprs.values()) | (integers - BUILT_IN_NAMES))
        exprs.update(zip([name for _, name in others], reader.read_all(others), strict=True))
        spellings = {name: symbol.name for symbol, name in reader.names.items()}
        renamed = {fold_name(spelling): name for name, spelling in spellings.items()}
        integers = {renamed.get(name, name) for name in integers} | reader.integers
        implied += reader.assumptions
    before, last = implied + [exprs[name] for _, name in items[:-1]], exprs["<claim>"]
    statement, _ = read_claim(last, before, integers, loader)
    return Question(statement, show(last), tuple(map(show, before)), spellings)


def _listed(items: Any) -> list[Any]:
    many = isinstance(items, Iterable) and not isinstance(items, str | bytes)
    return list(items) if many else [] if items is None else [items]


def _separated(given: list[Any]) -> Iterator[Any]:
    for k, item in enumerate(given, 1):
        yield from split_assumptions(item, f"<given {k}>") if isinstance(item, str) else [item]


def _names(item: Any) -> list[str]:
    """The names in `m`, in `m, n`, or of a SymPy symbol."""
    if not isinstance(item, str) and isinstance(getattr(item, "name", None), str):
        return [fold_name(item.name)]
    names = re.split(r"[\s,]+", item.strip()) if isinstance(item, str) else [""]
    names = [name.removeprefix("\\") for name in names]
    if not all(re.fullmatch(r"[^\W\d][\w']*", name) for name in names):
        raise InputError(f"{item!r} is not the name of a variable", Place("<int>"))
    return [fold_name(name) for name in names]


def _read_latex(claim: Any, given: list[Any]) -> tuple[Any, list[Any], Collection[str]]:
    """Together, since `c(a + b)` is a product only if `c` is a number somewhere."""
    from symbound.readers.tex import read_latex_claim

    if not all(isinstance(item, str) for item in (claim, *given)):
        raise InputError("with LaTeX, the claim and every assumption must be text")
    read = read_latex_claim(claim, given)
    return read.claim, list(read.given), read.ints


def _wide_question(claim: Any, given: list[Any], ints: set[str], refusal: InputError) -> Question:
    """Read what is not about numbers alone. If that fails too, the first refusal stands."""
    from symbound.checker.proofreading.step_prover import statement_of
    from symbound.readers.tex.documents.marked import read_alone

    if not all(isinstance(item, str) for item in (claim, *given)):
        raise refusal
    try:
        reading = read_alone(claim, given, ints)
    except InputError:
        raise refusal from None
    statement = statement_of([fact.term for fact in reading.facts], reading.claim)
    assumed = (*(fact.text for fact in reading.facts), *reading.remarks)
    return Question(statement, reading.text, assumed)
