"""Sorts. They are interned, so `is` compares them. Every sort is non-empty."""

from collections.abc import Mapping
from functools import cache


class KernelError(Exception):
    """A term is ill-sorted, or a rule does not apply. No theorem comes of it."""


class ChoiceError(KernelError):
    """A theorem or a definition would choose a witness for each value of a bound variable."""


class Sort:
    """A constructor applied to sorts, or a sort variable. Build one with the functions below."""

    __slots__ = ("args", "is_function", "is_variable", "name", "variables")

    def __init__(self, name: str, args: tuple["Sort", ...], is_variable: bool) -> None:
        self.name = name
        self.args = args
        self.is_variable = is_variable
        self.is_function = name == "->" and not is_variable
        self.variables: frozenset[Sort] = (
            frozenset([self]) if is_variable else frozenset().union(*(a.variables for a in args))
        )

    def is_a(self, constructor: str) -> bool:
        """Whether this is built by "set", "seq", "dist", "*" or "->"."""
        return self.name == constructor and not self.is_variable

    def substitute(self, mapping: Mapping["Sort", "Sort"]) -> "Sort":
        if self.is_variable:
            return mapping.get(self, self)
        if not self.variables:
            return self
        return _compound(self.name, *(arg.substitute(mapping) for arg in self.args))

    def __repr__(self) -> str:
        return f"{self.name}({', '.join(map(repr, self.args))})" if self.args else self.name


@cache
def _compound(name: str, *args: Sort) -> Sort:
    return Sort(name, args, is_variable=False)


@cache
def sort_variable(name: str, /) -> Sort:
    return Sort(name, (), is_variable=True)


@cache
def function(*sorts: Sort) -> Sort:
    """`function(a, b, c)` is a -> b -> c."""
    return sorts[0] if len(sorts) == 1 else _compound("->", sorts[0], function(*sorts[1:]))


def set_of(element: Sort) -> Sort:
    return _compound("set", element)


def seq_of(element: Sort) -> Sort:
    return _compound("seq", element)


def dist_of(element: Sort) -> Sort:
    return _compound("dist", element)


def pair_of(first: Sort, second: Sort) -> Sort:
    return _compound("*", first, second)


def match_sort(pattern: Sort, sort: Sort, mapping: dict[Sort, Sort]) -> bool:
    """Extend `mapping` so that it takes `pattern` to `sort`, if that can be done."""
    if pattern.is_variable:
        return mapping.setdefault(pattern, sort) is sort
    return sort.is_a(pattern.name) and all(
        match_sort(p, s, mapping) for p, s in zip(pattern.args, sort.args, strict=True)
    )


BOOL = _compound("bool")
INT = _compound("int")
REAL = _compound("real")
VEC = seq_of(REAL)
