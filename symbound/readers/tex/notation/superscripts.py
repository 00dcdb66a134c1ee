"""Iterates with the round above them, as in `x^{k+1}`. Once one is given a value, it is a name."""

from symbound.readers.tex.notation import marks
from symbound.readers.tex.notation.marks import head_of, parts
from symbound.readers.tex.notation.roles import Roles
from symbound.readers.tex.notation.said_of_names import SUPERSCRIPTED, Declarations
from symbound.syntax.parsing import tree
from symbound.syntax.parsing.tree import Expr

_ROUNDS = frozenset("kt")


def as_iterate(subject: Expr, roles: Roles | None = None) -> Expr:
    """The left side of an equation, as an entry of a sequence if it has a round for a power."""
    if tree.is_infix(subject, "^") and head_of(subject.left):
        is_round = not marks.free_names(subject.right).isdisjoint(_ROUNDS)
        settled = (roles or Roles([subject], Declarations())).settled(subject)
        return settled if is_round and isinstance(settled, tree.Index) else subject
    return subject


def with_iterates(formula: Expr, declared: Declarations) -> tuple[Expr, Declarations]:
    """The formula with the known iterates as such, and what it adds to those that are known."""
    is_equation = isinstance(formula, tree.Chain) and formula.relations[0] == "="
    if not any(tree.is_infix(e, "^") for e in marks.within(formula)):
        return formula, declared
    roles = Roles([formula], declared)
    name = head_of(as_iterate(parts(formula)[0], roles)) if is_equation else ""
    logged = {parts(e)[0] for e in marks.within(formula) if marks.word_of(e) == "ln"}
    if name.endswith("_up") and parts(parts(formula)[0])[0] not in logged:  # `w^t = exp(t ln w)`
        declared = declared.with_word(name.removesuffix("_up"), SUPERSCRIPTED)

    def change(e: Expr) -> Expr | None:
        is_known = tree.is_infix(e, "^") and declared.says(head_of(parts(e)[0]), SUPERSCRIPTED)
        return settled if is_known and isinstance(settled := roles.settled(e), tree.Index) else None

    return marks.rewritten(formula, change), declared
