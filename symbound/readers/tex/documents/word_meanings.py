"""The meaning of a word, from a formula with letters for the things that the word is said of."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from symbound.readers.tex.documents.rows import cleaned
from symbound.readers.tex.documents.stated_facts import Premise, read_wide
from symbound.readers.tex.notation import marks
from symbound.readers.tex.notation.marks import free_names, head_of
from symbound.readers.tex.tokens import scan
from symbound.support.errors import InputError, Place
from symbound.syntax.parsing import tree
from symbound.syntax.parsing.tree import Expr

# A meaning holds for all values of these, under names that no author uses.
_VARIABLES = {"u": "uu", "v": "vv", "w": "ww"}


def filled_in(template: str, values: Mapping[str, Expr], place: Place, source: str) -> Premise:
    """The gradient of the template's `f` becomes that of its value."""
    values = {**{old: tree.Name(new) for old, new in _VARIABLES.items()}, **values}
    if function := values.get("f"):
        name = head_of(function)
        gradient = marks.substituted(function, {name: tree.Name(f"grad_{name}")})
        values = {**values, "grad_f": gradient or function}
    meaning = marks.substituted(read_wide(cleaned(list(scan(template, ""))), place), values)
    if meaning is None:
        raise InputError("a name here is one that its meaning sums over", place)
    variables = frozenset(_VARIABLES.values()) & free_names(meaning)
    return Premise(meaning, place, variables, source=source)


def with_other_arguments(
    meaning: Premise, name: str, before: Sequence[Expr], after: Sequence[Expr]
) -> Premise:
    """With these around the argument of each call of the function, and of its gradient."""

    def widened(part: Expr) -> Expr | None:
        if isinstance(part, tree.Apply) and head_of(part) in (name, f"grad_{name}"):
            return replace(part, arguments=(*before, *part.arguments, *after))
        return None

    return replace(meaning, expr=marks.rewritten(meaning.expr, widened))
