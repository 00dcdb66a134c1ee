import pytest

from symbound.checker.driver import Checker
from symbound.checker.examination import Examination
from symbound.kernel import rules
from symbound.kernel.sorts import KernelError


def examination_of(text):
    checker = Checker()
    entry = checker.loader.load_text(text).entries[-1]
    background = checker.background(entry.module, entry.position)
    return checker, Examination(background, entry.statement, entry.scope)


@pytest.mark.parametrize("done", [(), ("proof",), ("definedness",)])
def test_there_is_no_verdict_until_both_the_proof_and_definedness_are_shown(done):
    checker, examination = examination_of("lemma a: fix x: real  show x^2 >= 0")
    if "proof" in done:
        examination.run_proof(())
    if "definedness" in done:
        examination.check_definedness()
    with pytest.raises(KernelError):
        checker.verdict_on(examination)
    examination.run_proof(())
    examination.check_definedness()
    assert checker.verdict_on(examination).status == "proved"


def test_a_theorem_of_unknown_origin_gets_no_verdict():
    checker, examination = examination_of("lemma a: show 1 = 2")
    examination.accept(rules.postulate(examination.statement.formula, "nowhere"))
    examination.check_definedness()
    with pytest.raises(KernelError):
        checker.verdict_on(examination)
