"""`symbound.prove`: one claim, settled by a proof or a counterexample."""

import os
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any, overload

from symbound.api.prove.batch import decide_lines
from symbound.api.prove.question import checked_timeout, read_question
from symbound.api.prove.report import Answer, Answers, verdict_on
from symbound.checker.claims.scheduler import Prover
from symbound.support.errors import InputError
from symbound.support.process import exclusive
from symbound.syntax.modules import Loader

DEFAULT_TIMEOUT = 10.0

_shared_prover = cache(Prover)  # so that a notebook loads the library once


@overload
def prove(
    claim: Any, given: Any = (), *, ints: Any = (), timeout: float = ..., latex: bool = ...
) -> Answer: ...


@overload
def prove(*, batch: str | os.PathLike[str], timeout: float = ..., latex: bool = ...) -> Answers: ...


@exclusive()
def prove(
    claim: Any = None,
    given: Any = (),
    *,
    ints: Any = (),
    timeout: float = DEFAULT_TIMEOUT,
    latex: bool = False,
    batch: str | os.PathLike[str] | None = None,
) -> Answer | Answers:
    """Prove `claim` for all values that meet `given`, or find values at which it fails.

    The claim and each assumption are text (LaTeX if `latex`) or SymPy relations. Variables are
    real unless they are named in `ints`, or SymPy knows them to be integers. `timeout` is in
    seconds, for each claim. In place of a claim, `batch` names a file with one on each line.

    >>> prove("2^m >= m^2", "m >= 1", ints="m").witness
    {'m': '3'}
    """
    if batch is not None:
        if claim is not None or given != () or ints != ():
            raise InputError("a batch holds its own claims, assumptions and integers")
        return Answers(tuple(prove_each(batch, timeout, latex)))
    if claim is None:
        raise InputError("there is no claim to prove")
    seconds = checked_timeout(timeout)
    question = read_question(claim, given, ints, latex, Loader())
    return verdict_on(question, _shared_prover().decide(question.statement, seconds))


def prove_each(batch: str | os.PathLike[str], timeout: float, latex: bool) -> Iterator[Answer]:
    """The verdicts on a batch, each as soon as it is known."""
    if not isinstance(batch, str | os.PathLike):
        raise InputError("`batch` must be the path of a file")
    return decide_lines(_shared_prover(), Path(batch), checked_timeout(timeout), latex)
