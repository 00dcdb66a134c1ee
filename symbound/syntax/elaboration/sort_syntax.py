"""Written sorts to kernel sorts."""

from collections.abc import Mapping

from symbound.kernel.sorts import BOOL, INT, REAL, VEC, Sort, seq_of
from symbound.support.errors import InputError
from symbound.syntax.elaboration.inference import Compound, sort_of
from symbound.syntax.parsing.diagnosis import suggestion
from symbound.syntax.parsing.tree import SortExpr

_BASIC = {"real": REAL, "int": INT, "bool": BOOL, "vec": VEC}
SORT_WORDS = frozenset([*_BASIC, "nat", "type", "set", "seq", "dist"])
NAT, TYPE = SortExpr("nat"), SortExpr("type")


def read_sort(written: SortExpr, types: Mapping[str, Sort]) -> Sort:
    """`nat` is refused: it is a sort and a guard, and the guard would be lost."""
    name = written.name
    if written.args:
        return sort_of(Compound(name, *(read_sort(arg, types) for arg in written.args)))
    if found := _BASIC.get(name) or types.get(name):
        return found
    if name == "mat":  # no sort word, since a file may have a type of this name
        return seq_of(VEC)
    if name == "nat":
        message = (
            "`nat` can only be the whole sort of a variable of `fix`, `define`, a quantifier or "
            "a sum; here write `int`, and state `>= 0` where it is needed"
        )
    elif name == "type":
        message = "a type is declared only by `fix T: type`, or among a definition's parameters"
    else:
        advice = (
            suggestion(name, [*SORT_WORDS, "mat", *types])
            or f"; declare it first, as `{name}: type`"
        )
        message = f"unknown sort `{name}`{advice}"
    raise InputError(message, written.place)


def read_variable_sort(written: SortExpr, types: Mapping[str, Sort]) -> tuple[Sort, bool]:
    """The sort of a variable, and whether it was written `nat`."""
    return (INT, True) if written == NAT else (read_sort(written, types), False)
