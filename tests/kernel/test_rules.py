"""Each inference rule: what it gives, what it carries along, and what it refuses."""

import ast
from pathlib import Path

import pytest

import symbound
from symbound.kernel import rules
from symbound.kernel import symbols as s
from symbound.kernel.arithmetic import decide
from symbound.kernel.definitions import define
from symbound.kernel.rules import Theorem, assume
from symbound.kernel.sorts import BOOL, INT, REAL, KernelError, function, sort_variable
from symbound.kernel.terms import lam, num, var

T = sort_variable("T")
x, y, z = (var(name, REAL) for name in "xyz")
p, q = var("p", BOOL), var("q", BOOL)
P, g = var("P", function(REAL, BOOL)), var("g", function(REAL, REAL, REAL))
a, b = var("a", T), var("b", T)
w = var("w", REAL)


def given(claim):
    """A theorem of `claim` that has an origin and one hypothesis, both named after it."""
    hypothesis = var(f"given {claim!r}", BOOL)
    variables = [hypothesis, *claim.free]
    theorem = rules.postulate(s.forall(variables, s.IMPLIES(hypothesis, claim)), hypothesis)
    for variable in variables:
        theorem = rules.specialise(theorem, variable)
    return rules.modus_ponens(theorem, assume(hypothesis))


# The rule, the claims of its premises, and its conclusion.
INFERENCES = {
    "modus_ponens": (rules.modus_ponens, [s.IMPLIES(p, q), p], q),
    "symmetry": (rules.symmetry, [s.EQ(x, y)], s.EQ(y, x)),
    "transitivity": (rules.transitivity, [s.EQ(x, y), s.EQ(y, z)], s.EQ(x, z)),
    "congruence": (
        lambda *both: rules.congruence(g, both),
        [s.EQ(x, y), s.EQ(z, w)],
        s.EQ(g(x, z), g(y, w)),
    ),
    "congruence, one side": (
        lambda one: rules.congruence(g, [z, one]),
        [s.EQ(x, y)],
        s.EQ(g(z, x), g(z, y)),
    ),
    "abstraction": (
        lambda one: rules.abstraction(x, one),
        [s.EQ(g(x, y), x)],
        s.EQ(lam(z, g(z, y)), lam(z, z)),
    ),
    "convert": (rules.convert, [s.EQ(p, q), p], q),
    "generalise": (lambda one: rules.generalise(x, one), [P(x)], s.FORALL(P)),
    "specialise": (
        lambda one: rules.specialise(one, y),
        [s.forall([x], s.exists([y], s.LT(x, y)))],
        s.exists([z], s.LT(y, z)),
    ),
    "exhibit": (lambda one: rules.exhibit(P, x, one), [P(x)], s.EXISTS(P)),
    "choose": (rules.choose, [s.EXISTS(P)], P(s.CHOOSE(P))),
    "instantiate": (lambda one: rules.instantiate(one, {x: y, y: x}), [s.LT(x, y)], s.LT(y, x)),
    "instantiate_sorts": (
        lambda one: rules.instantiate_sorts(one, {T: REAL}),
        [s.forall([a], s.EQ(a, a))],
        s.forall([x], s.EQ(x, x)),
    ),
    "discharge of something else": (lambda one: rules.discharge(p, one), [q], s.IMPLIES(p, q)),
    "decide": (lambda *both: decide(s.LT(x, z), both), [s.LT(x, y), s.LE(y, z)], s.LT(x, z)),
}


@pytest.mark.parametrize(("rule", "claims", "conclusion"), INFERENCES.values(), ids=INFERENCES)
def test_a_rule_concludes_and_keeps_every_hypothesis_and_origin(rule, claims, conclusion):
    premises = [given(claim) for claim in claims]
    theorem = rule(*premises)
    assert theorem.claim is conclusion
    assert theorem.hypotheses == {h for premise in premises for h in premise.hypotheses}
    assert theorem.origins == {origin for premise in premises for origin in premise.origins}
    assert len(theorem.hypotheses) == len(theorem.origins) == len(claims)


def test_the_rules_without_premises():
    twice = define("twice", [x], s.ADD(x, x))
    for theorem, claim in [
        (rules.reflexivity(x), s.EQ(x, x)),
        (rules.unfold(twice(), [y]), s.EQ(twice(y), s.ADD(y, y))),
        (rules.unfold(twice()), s.EQ(twice(), lam(x, s.ADD(x, x)))),
    ]:
        assert (theorem.claim, theorem.hypotheses, theorem.origins) == (claim, set(), set())
    assert (assume(p).claim, assume(p).hypotheses, assume(p).origins) == (p, {p}, set())
    assert rules.postulate(s.FALSE(), "a friend").origins == {"a friend"}


def test_discharge_removes_just_its_premise():
    theorem = rules.discharge(p, rules.modus_ponens(assume(s.IMPLIES(p, q)), assume(p)))
    assert (theorem.claim, theorem.hypotheses) == (s.IMPLIES(p, q), {s.IMPLIES(p, q)})


def test_sorts_are_replaced_in_the_hypotheses_too():
    theorem = rules.instantiate_sorts(assume(s.forall([a, b], s.EQ(a, b))), {T: REAL})
    assert theorem.hypotheses == {s.forall([x, y], s.EQ(x, y))}


def test_a_polymorphic_definition_unfolds_at_the_sort_of_its_use():
    same, n = define("same", [a, b], s.EQ(a, b)), var("n", INT)
    assert rules.unfold(same(n, n).head, [n, n]).claim is s.EQ(same(n, n), s.EQ(n, n))


REFUSALS = {
    "making a theorem": Theorem,
    "changing a theorem": lambda: setattr(assume(p), "claim", q),
    "postulate, open": lambda: rules.postulate(p, "origin"),
    "postulate, a number": lambda: rules.postulate(num(1), "origin"),
    "assume, a number": lambda: assume(x),
    "assume, loose": lambda: assume(lam(x, s.LT(x, y)).body),
    "discharge, a number": lambda: rules.discharge(x, assume(p)),
    "modus_ponens, converse": lambda: rules.modus_ponens(assume(s.IMPLIES(p, q)), assume(q)),
    "modus_ponens, on or": lambda: rules.modus_ponens(assume(s.OR(p, q)), assume(p)),
    "reflexivity, loose": lambda: rules.reflexivity(lam(x, g(x, y)).body),
    "symmetry, of <=": lambda: rules.symmetry(assume(s.LE(x, y))),
    "transitivity, apart": lambda: rules.transitivity(assume(s.EQ(x, y)), assume(s.EQ(z, w))),
    "transitivity, with <=": lambda: rules.transitivity(assume(s.EQ(x, y)), assume(s.LE(y, z))),
    "congruence, of <=": lambda: rules.congruence(P, [assume(s.LE(x, y))]),
    "congruence, ill-sorted": lambda: rules.congruence(P, [assume(s.EQ(p, q))]),
    "abstraction, assumed of x": lambda: rules.abstraction(x, assume(s.EQ(x, y))),
    "abstraction, of <=": lambda: rules.abstraction(z, assume(s.LE(x, y))),
    "convert, other side": lambda: rules.convert(assume(s.EQ(p, q)), assume(q)),
    "convert, with =>": lambda: rules.convert(assume(s.IMPLIES(p, q)), assume(p)),
    "generalise, assumed of x": lambda: rules.generalise(x, assume(P(x))),
    "generalise, a numeral": lambda: rules.generalise(num(0), assume(P(num(0)))),
    "specialise, of exists": lambda: rules.specialise(assume(s.EXISTS(P)), x),
    "specialise, ill-sorted": lambda: rules.specialise(assume(s.FORALL(P)), num(0, INT)),
    "exhibit, other witness": lambda: rules.exhibit(P, y, assume(P(x))),
    "choose, of forall": lambda: rules.choose(assume(s.FORALL(P))),
    "instantiate, assumed of x": lambda: rules.instantiate(assume(P(x)), {x: y}),
    "instantiate, ill-sorted": lambda: rules.instantiate(rules.reflexivity(x), {x: p}),
    "unfold, a built-in": lambda: rules.unfold(s.SQRT(), [x]),
    "unfold, a variable": lambda: rules.unfold(P, [x]),
    "unfold, an application": lambda: rules.unfold(define("same", [x], x)(y)),
    "a definition named =>": lambda: rules.modus_ponens(
        assume(define("=>", [p, q], s.TRUE())(p, q)), assume(p)
    ),
}


@pytest.mark.parametrize("misuse", REFUSALS.values(), ids=REFUSALS)
def test_a_rule_that_does_not_apply_is_refused(misuse):
    with pytest.raises(KernelError):
        misuse()


def test_only_the_checker_postulates_and_only_the_kernel_makes_theorems():
    package = Path(symbound.__file__).parent
    users = {"postulate": set(), "_follows": set(), "_theorem": set()}
    for path in package.rglob("*.py"):
        text = path.read_text(encoding="utf-8")
        if not any(name in text for name in ("postulate", "_follows", "_theorem")):
            continue
        for node in ast.walk(ast.parse(text)):
            name = node.name if isinstance(node, ast.alias) else getattr(node, "attr", None)
            users.get(name, set()).add(path.relative_to(package).parts[0])
    assert users["postulate"] == {"checker"}
    assert users["_follows"] | users["_theorem"] == {"kernel"}
