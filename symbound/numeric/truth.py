"""Truth values, and the ways in which evaluation can stop short of a value."""

from collections.abc import Iterator
from contextlib import contextmanager
from enum import IntEnum
from typing import Any

from symbound.kernel.terms import Term

# What a term evaluates to depends on its sort; models/evaluation/values.py lists the cases.
Value = Any


class Truth(IntEnum):
    """TRUE and FALSE are certain. The three between are all "not known".

    LIKELY is a sampled `forall` that met no counterexample, or an equality of two balls that
    overlap; UNLIKELY is the negation of such a thing. `and` is the minimum, `or` the maximum.
    """

    FALSE = 0
    UNLIKELY = 1
    UNKNOWN = 2
    LIKELY = 3
    TRUE = 4

    def __bool__(self) -> bool:
        raise TypeError("a Truth is not a bool: compare it with TRUE or FALSE")


FALSE, UNLIKELY, UNKNOWN, LIKELY, TRUE = Truth
_NEGATION = (TRUE, LIKELY, UNKNOWN, UNLIKELY, FALSE)


class Undefined(Exception):
    """Evaluation certainly left a domain, at the subterm `term`."""

    def __init__(self, reason: str, term: Term | None = None) -> None:
        super().__init__(reason)
        self.reason = reason
        self.term = term


class Unknown(Exception):
    """The value cannot be determined. The message says why, in words for a user."""


class Exhausted(Unknown):
    """The budget of work or of time is spent."""


class Asymmetric(Exception):
    """A term tells apart coordinates that were being evaluated as one."""


class Unvectorised(Exception):
    """An operation has no form that works on many draws at once."""


@contextmanager
def attempt(*only: type[Exception]) -> Iterator[None]:
    """Leave the block if a term in it has no known value. A spent budget is still raised.

    `only` narrows that, so `attempt(Unknown)` lets `Undefined` through.
    """
    passed_over = only or (Undefined, Unknown)
    try:
        yield
    except Exhausted:
        raise
    except passed_over:
        pass


def certain(condition: bool) -> Truth:
    return TRUE if condition else FALSE


def negate(p: Value) -> Value:
    return _NEGATION[p] if type(p) is Truth else p.negate()


def both(p: Value, q: Value) -> Value:
    if type(p) is not Truth:
        return p.both(q)
    if type(q) is not Truth:
        return q.both(p)
    return p if p <= q else q


def either(p: Value, q: Value) -> Value:
    return negate(both(negate(p), negate(q)))


def same(p: Value, q: Value) -> Value:
    return either(both(p, q), both(negate(p), negate(q)))


def single(p: Value) -> Truth:
    """Return a truth value that must not vary from draw to draw."""
    if type(p) is not Truth:
        raise Unvectorised
    return p


def decided(p: Value, doubt: str) -> bool:
    """Turn a certain truth value into a bool. For any other, raise `Unknown(doubt)`."""
    if single(p) is not TRUE and p is not FALSE:
        raise Unknown(doubt)
    return p is TRUE
