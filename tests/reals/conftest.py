from contextlib import suppress

import pytest

from symbound.checker.claims.attempts import ClaimProver
from symbound.checker.driver import Checker
from symbound.support.budget import GaveUpError
from symbound.syntax.claims import read_claim
from symbound.tactics import prover, reals


@pytest.fixture(scope="session")
def checker():
    return Checker()


def read(checker, claim, given, integers):
    assumptions = [part for part in given.split(";") if part.strip()]
    return read_claim(claim, assumptions, integers.split(), checker.loader)[0]


@pytest.fixture(scope="session")
def attempt(checker):
    """Try a claim. The search ends by its counted limit, long before the clock does."""
    claims = ClaimProver(checker)

    def run(claim, given="", integers=""):
        return claims.attempt(read(checker, claim, given, integers), 120)

    return run


@pytest.fixture(scope="session")
def argue(checker):
    """Try a claim with the search for inequalities alone, which fails sooner."""
    lemmas = checker.background(checker.loader.library()).lemmas

    def run(claim, given="", integers=""):
        statement, context = read(checker, claim, given, integers), prover.start(lemmas)
        for assumption in statement.assumptions:
            context = context.assume(assumption.term)
        with suppress(GaveUpError):
            return reals.argue(context, statement.claim, fuel=100)
        return None

    return run
