import pytest

from symbound.checker.claims.attempts import ClaimProver
from symbound.checker.driver import Checker
from symbound.syntax.claims import read_claim


@pytest.fixture(scope="session")
def attempt():
    """Try a claim. The search ends by its counted limit, long before the clock does."""
    checker = Checker()
    prover = ClaimProver(checker)

    def run(claim, given="", integers=""):
        assumptions = [part for part in given.split(";") if part.strip()]
        statement, _ = read_claim(claim, assumptions, integers.split(), checker.loader)
        return prover.attempt(statement, 120)

    return run
