"""Nesting proof steps by their indentation, the only place where layout matters."""

from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

from symbound.support.errors import InputError
from symbound.syntax.limits import MAX_PROOF_DEPTH
from symbound.syntax.parsing.lexer import Token
from symbound.syntax.parsing.proofs import Case, Have, Obtain, Proof, Step


class Positioned(NamedTuple):
    """A step that is not yet nested, with its first word, whose indentation will place it."""

    step: Step
    word: Token


def is_outside(word: Token, opener: Token) -> bool:
    """Whether `word` starts a line that is indented no deeper than `opener`."""
    return word.starts_line and word.indent <= opener.indent


def nest(flat: Iterable[Positioned]) -> Proof:
    openers: list[tuple[Have | Obtain | Case, Token]] = []
    proofs: list[list[Step]] = [[]]

    def close() -> None:
        finished = replace(openers.pop()[0], proof=tuple(proofs.pop()))
        proofs[-1].append(finished)

    for step, word in flat:
        while openers and is_outside(word, openers[-1][1]):
            close()
        if isinstance(step, Have | Obtain | Case):
            if len(openers) == MAX_PROOF_DEPTH:
                message = f"this proof is nested too deeply: the limit is {MAX_PROOF_DEPTH} levels"
                raise InputError(message, word.place)
            openers.append((step, word))
            proofs.append([])
        else:
            proofs[-1].append(step)
    while openers:
        close()
    return tuple(proofs[0])
