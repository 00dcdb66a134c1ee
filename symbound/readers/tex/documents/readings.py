"""A step with its facts, as a statement about kernel terms."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction

from symbound.kernel.sorts import BOOL
from symbound.kernel.terms import Term, var
from symbound.readers.tex.documents.stated_facts import Premise
from symbound.readers.tex.notation.kinds import Kinds
from symbound.readers.tex.notation.marks import (
    NORM,
    WEIGHTED,
    factors_of,
    free_names,
    head_of,
    label_of,
    parts,
    rational,
    within,
    word_of,
)
from symbound.readers.tex.notation.randomness import equations
from symbound.readers.tex.notation.said_of_names import Declarations
from symbound.readers.tex.notation.translating.translation import Translator
from symbound.support.errors import InputError
from symbound.syntax.elaboration.sort_syntax import read_sort
from symbound.syntax.entries import GlobalNames, Scope
from symbound.syntax.modules import Loader
from symbound.syntax.parsing import tree
from symbound.syntax.parsing.tree import Expr
from symbound.syntax.printer import show
from symbound.terms.shapes import TRUE


@dataclass(frozen=True)
class ReadFact:
    term: Term
    text: str
    premise: Premise | None = None  # none for what the notation implies


class StepReading:
    """Raises InputError if the step cannot be read. A fact that cannot be is left out.

    With `special`, whatever may be a constant is one, as it should be for a counterexample.
    """

    def __init__(
        self,
        claim: Expr,
        facts: Sequence[Premise],
        declared: Declarations,
        *,
        special: bool = False,
    ) -> None:
        stated = [_closed(fact) for fact in facts]
        self._kinds = Kinds([claim, *stated], declared)
        settled = [self._kinds.settled(each) for each in (claim, *stated)]
        self.translator = Translator(settled, self._kinds, special=special)
        self._settled, self.expr = settled[0], self.translator.formula(settled[0])
        self.claim, self.text = self._term(self.expr)
        self.facts: list[ReadFact] = []
        self.left_out: list[Premise] = []
        self.remarks = list(self.translator.remarks)
        for fact, expr in zip(facts, settled[1:], strict=True):
            try:
                if any(declared.says(name, "random") for name in fact.still):
                    raise InputError("this holds at fixed points only", fact.place)
                term, text = self._term(self.translator.formula(expr, everywhere=fact.is_certain))
                self.facts += [ReadFact(term, text, fact)] if term is not TRUE else []
            except InputError:
                self.left_out.append(fact)
        implied = []
        for convention in self.translator.conventions:
            with suppress(InputError):
                implied.append(ReadFact(*self._term(convention)))
        self.facts[:0] = implied

    def read(self, claim: Expr) -> tuple[Term, str]:
        """Another claim about the same names, as a term and as text."""
        return self._term(self.translator.formula(self._kinds.settled(claim)))

    def to_refute(self) -> Term:
        """The claim; but for an equation between vectors or matrices, only within their size."""
        return self._term(self.translator.entrywise(self._settled, self.expr))[0]

    def _term(self, expr: Expr) -> tuple[Term, str]:
        sorts, library = self.translator.sorts, Loader().library()
        names = {use.name for use in tree.free_uses(expr, frozenset(), {})} & set(sorts)
        variables = {name: var(name, read_sort(sorts[name], {})) for name in names}
        scope = Scope(GlobalNames(library, len(library.entries)), locals=variables)
        return scope.term(expr, BOOL), show(expr)


def refuse_other_meanings(
    claim: Expr, facts: Sequence[Expr], declared: Declarations, written: str
) -> None:
    """Raise InputError if the claim has a complex name, the text's own `e` or `pi`, or `f x`."""
    applied = {head_of(e) for e in within(claim) if isinstance(e, tree.Apply)} & {"f", "g", "h"}
    for product in (e for e in within(claim) if tree.is_infix(e, "*")):
        first, second = factors_of(parts(product)[0])[-1], parts(product)[1]
        if isinstance(first, tree.Name) and first.name in applied and head_of(second):
            raise InputError(f"`{first.name}` is both a function and a factor", claim.place)
    if any(map(_is_weighted_norm, within(claim))) and any(map(_redefines_a_norm, facts)):
        raise InputError("the text gives this norm a meaning of its own", claim.place)
    names = tree.names_in(claim)
    if "exp" in names and "e^" in written.replace(" ", ""):
        names.add("e")
    members = [parts(fact) for fact in facts if tree.is_infix(fact, "in")]
    for member, space in members:
        if "bbC" in tree.names_in(space) and head_of(member) in names:
            raise InputError("complex numbers are not read", claim.place)
    indices = free_names(*(e.index for e in within(claim) if isinstance(e, tree.Index)))
    exponents = (parts(e)[0] for e in within(claim) if word_of(e) == "exp")
    is_turned = "i" in free_names(claim) - indices and any(
        tree.Name("i") in factors_of(each) and factors_of(each)[1:] for each in exponents
    )
    if is_turned or any(declared.says(name, "complex") for name in names):
        raise InputError("complex numbers are not read", claim.place)
    given = [*(subject for subject, _ in equations(facts)), *(member for member, _ in members)]
    for fact in facts:
        match fact:
            case tree.Chain((subject, *_), ("=", *_)) | tree.Chain((_, subject, _)):
                given.append(subject)
    for name in sorted(names & {"e", "pi"}):
        spellings = {tree.Name(name), tree.Name("pi_" if name == "pi" else name)}
        if spellings.intersection(given) or declared.words.get(name):
            message = f"`{name}` has a meaning of its own here, and is read only as the constant"
            raise InputError(message, claim.place)


def _is_weighted_norm(expr: Expr) -> bool:
    return isinstance(expr, tree.Apply) and label_of(expr) == WEIGHTED


def _redefines_a_norm(fact: Expr) -> bool:
    """Whether it says that `\\|x\\|_A` is other than the root of `x^T A x`."""
    if not (isinstance(fact, tree.Chain) and fact.relations[0] == "="):
        return False
    subject, value = fact.operands[:2]
    norm = parts(subject)[0] if tree.is_infix(subject, "^") else subject
    if not (_is_weighted_norm(norm) and all(isinstance(each, tree.Name) for each in parts(norm))):
        return False
    if free_names(value) != free_names(norm):
        return False  # this is its value, and no definition
    weight = parts(norm)[1]
    powers = [(parts(e)[0], rational(parts(e)[1])) for e in within(value) if tree.is_infix(e, "^")]
    half = Fraction(1, 2)
    if any(word_of(e) == NORM for e in within(value)):
        return (weight, half) not in powers
    is_root = word_of(value) == "sqrt" or any(power == half for _, power in powers)
    is_plain = all(power in (None, half, 1) for _, power in powers)
    is_plain &= sum(part == weight for part in within(value)) == 1
    return not (is_plain and is_root == (norm is subject))


def _closed(fact: Premise) -> Expr:
    expr = fact.expr
    for name in sorted(fact.variables):
        expr = tree.Binder("forall", (tree.Binding((name,)),), expr)
    return expr
