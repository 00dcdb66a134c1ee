"""A fact of the text, with the conditions that it holds under."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from symbound.readers.tex.documents.rows import MATRIX_ORDERS
from symbound.readers.tex.notation import marks
from symbound.readers.tex.notation.marks import free_names, head_of, parts, word_of
from symbound.readers.tex.notation.reading.wide import Tokens, WideReader
from symbound.readers.tex.notation.said_of_names import Declarations
from symbound.support.errors import Place
from symbound.syntax.parsing import tree
from symbound.syntax.parsing.tree import Expr

ROUND_LETTERS = frozenset("ijkst")


@dataclass(frozen=True)
class Premise:
    """A fact of the text, which holds for all values of its `variables`."""

    expr: Expr
    place: Place
    variables: frozenset[str] = frozenset()
    is_definition: bool = False
    is_certain: bool = True  # it holds for every outcome, and not only on some event
    source: str = ""  # the words that it is the meaning of
    chosen: frozenset[str] = frozenset()  # the names that stand for one thing, such as a minimiser
    step: int | None = None  # the number of the step that it is
    is_cited: bool = False  # the text refers to it by its label
    links: tuple["Premise", ...] = ()  # the steps of the chain that it is the two ends of
    guard: tuple[Expr, ...] = ()  # a definition holds for other values than the chosen that meet it
    still: frozenset[str] = frozenset()  # put for a variable under a mean, so not to be random
    rounds: tuple[Expr, ...] | None = None  # a display holds in any round in which all these do

    @cached_property
    def names(self) -> set[str]:
        return free_names(self.expr)

    @cached_property
    def ranged(self) -> str:
        return ranged_name(self.expr)

    @property
    def is_optimality(self) -> bool:
        """Whether it is what "x is a minimiser" or "x is a maximiser" means."""
        return self.source.endswith("imiser")


def read_wide(tokens: Tokens, place: Place, *, is_exact: bool = False) -> Expr:
    """Read one formula. If `is_exact`, a term that is ambiguous is refused, and is no unknown."""
    reader = WideReader(tokens, place)
    expr = reader.formula()
    for doubt in reader.doubts if is_exact else ():
        if "ambiguous" in doubt.message:
            raise doubt
    return expr


def guarded(expr: Expr, guards: Sequence[Expr | None]) -> Expr:
    """The formula under those guards that say more than which kind of thing a name is."""
    kept = [
        guard
        for guard in guards
        if guard and parts(guard)
        if not (word_of(space := parts(guard)[-1]) == marks.SPACE and _is_whole_space(space))
    ]
    return tree.infix("=>", tree.infix("and", *kept), expr) if kept else expr


def _is_whole_space(space: Expr) -> bool:
    return isinstance(space, tree.Apply) and marks.label_of(space) == "R"


def for_all(fact: Premise, names: set[str], guards: Sequence[Expr]) -> Premise:
    """The fact for all values of the names that meet the guards."""
    own = names & fact.names
    for _ in guards:  # one guard may bring in the name of another
        own |= names & free_names(*(guard for guard in guards if own & free_names(guard)))
    expr = guarded(fact.expr, [guard for guard in guards if own & free_names(guard)])
    return replace(fact, expr=expr, variables=fact.variables | own)


def of_one_round(fact: Premise, declared: Declarations, *, is_restricted: bool) -> Premise:
    """The fact for no other value of an index that a name hides; or that its words restrict."""
    letters = (e.name for e in marks.within(fact.expr) if isinstance(e, tree.Name))
    hidden = {k for name in letters if name not in fact.variables for k in declared.causes(name)}
    own = hidden & fact.names & ROUND_LETTERS
    own |= indices_in(fact.expr) - fact.variables if is_restricted else set()
    return for_one_value(fact, own)


def for_one_value(fact: Premise, names: set[str]) -> Premise:
    links = tuple(for_one_value(link, names) for link in fact.links)
    return replace(fact, chosen=fact.chosen | names, variables=fact.variables - names, links=links)


def indices_in(*exprs: Expr) -> set[str]:
    """The free letters that count rounds or examples, as `t` does in `x_{t+1}` and in `x^{(t)}`."""
    inside = (free_names(*parts(e)) for e in marks.within(*exprs) if head_of(e))
    return set().union(*inside) & free_names(*exprs) & ROUND_LETTERS


def with_properties(declared: Declarations, facts: Sequence[Expr]) -> Declarations:
    """Note which matrices these facts call symmetric or invertible."""
    for fact in facts:
        if isinstance(fact, tree.Apply) and word_of(fact) == marks.PROPERTY:
            declared = declared.with_word(head_of(fact.arguments[0]), marks.label_of(fact))
        match fact:
            case tree.Chain((left, right), ("=",)):
                for matrix, other in ((left, right), (right, left)):
                    if isinstance(matrix, tree.Name) and other == marks.mark(
                        marks.TRANSPOSE, matrix
                    ):
                        declared = declared.with_word(matrix.name, "symmetric")
    return declared


def semidefinite(left: Expr, order: str, right: Expr) -> Expr:
    low, high = (left, right) if MATRIX_ORDERS[order] == "<=" else (right, left)
    return marks.mark(marks.SEMIDEFINITE, tree.infix("-", high, low))


def ranged_name(fact: Expr) -> str:
    """The name that a fact such as `0 < \\delta < 1` puts between numbers, or else ""."""
    if not isinstance(fact, tree.Chain) or {"=", "!="} & set(fact.relations):
        return ""
    named = [each for each in fact.operands if free_names(each)]
    return named[0].name if len(named) == 1 and isinstance(named[0], tree.Name) else ""
