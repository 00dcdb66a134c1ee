"""`choose` names one witness, and never gives a function that picks one at every point."""

import pytest

from symbound.kernel import rules
from symbound.kernel import symbols as s
from symbound.kernel.definitions import define
from symbound.kernel.sorts import BOOL, REAL, ChoiceError, function
from symbound.kernel.terms import lam, var

x, y = var("x", REAL), var("y", REAL)
p = var("p", function(REAL, REAL, BOOL))
WITNESS = s.CHOOSE(p(x))
CHOOSE = WITNESS.head


def chosen():
    """`forall x: exists y: p(x, y) |- p(x, choose(p(x)))`."""
    return rules.choose(rules.specialise(rules.assume(s.forall([x], s.EXISTS(p(x)))), x))


def test_a_witness_may_depend_on_a_free_variable():
    assert chosen().claim is p(x, WITNESS)


def test_a_closed_witness_may_stand_under_a_binder():
    assert rules.generalise(y, rules.reflexivity(s.ADD(y, WITNESS))).claim.free == {p, x}


f = var("f", function(REAL, REAL))
picker = var("picker", CHOOSE.sort)
picks = s.forall([x], s.EQ(picker(p(x)), picker(p(x))))


@pytest.mark.parametrize(
    "attempt",
    [
        lambda: rules.generalise(x, chosen()),
        lambda: rules.abstraction(x, rules.reflexivity(WITNESS)),
        lambda: rules.reflexivity(CHOOSE),
        lambda: rules.reflexivity(lam(x, WITNESS)),
        lambda: rules.assume(s.forall([x], p(x, WITNESS))),
        lambda: rules.instantiate(rules.reflexivity(f), {f: lam(x, WITNESS)}),
        lambda: rules.specialise(rules.assume(s.forall([picker], picks)), CHOOSE),
        lambda: rules.postulate(s.forall([p, x], p(x, WITNESS)), "anything"),
        lambda: define("pick", [p, x], WITNESS),
        lambda: define("some", [], s.CHOOSE(lam(y, s.EQ(y, y)))),
    ],
)
def test_no_rule_gives_a_choice_function(attempt):
    with pytest.raises(ChoiceError):
        attempt()
