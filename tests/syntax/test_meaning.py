"""What text means, against the kernel's own plain rendering of terms."""

import re

import pytest

from symbound.kernel import symbols as s
from symbound.kernel.sorts import BOOL, INT, REAL, VEC, function, set_of, sort_variable
from symbound.kernel.terms import num, var
from symbound.support.errors import InputError, Place
from symbound.syntax.claims import read_claim
from symbound.syntax.modules import Loader
from symbound.syntax.parsing.parser import parse_expression
from symbound.syntax.parsing.proofs import Use
from symbound.syntax.parsing.tree import Binding, SortExpr
from symbound.syntax.printer import show, show_sort

HERE = Place("here")


@pytest.mark.parametrize(
    ("text", "meaning"),
    [
        ("x - y - 1", "-(-(x, y), 1)"),
        ("x / y * 2", "*(/(x, y), 2)"),
        ("-x^2", "neg(^(x, 2))"),
        ("-2^2", "neg(^(2, 2))"),
        ("2^-x^y", "^(2, neg(^(x, y)))"),
        ("1/2 + 0.05 + -1", "+(+(/(1, 2), 1/20), -1)"),
        ("1/m", "/(1, real(m))"),
        ("m + 1 <= x", "<=(+(real(m), 1), x)"),
        ("m + 1 <= n", "<=(+(m, 1), n)"),
        ("m < 2.5", "<(real(m), 5/2)"),
        ("0 < m <= x != y", "and(<(0, m), and(<=(real(m), x), not(=(x, y))))"),
        ("x > y", "<(y, x)"),
        ("p => q => p", "=>(p, =>(q, p))"),
        ("not p and q or p <=> q", "=(or(and(not(p), q), p), q)"),
        ("abs(m) <= n", "<=(abs(real(m)), real(n))"),
        ("u[min(m, n)]", "index(u, if(<=(m, n), m, n))"),
        ("u[max(m, n)]", "index(u, if(<=(m, n), n, m))"),
        ("u[abs(m)]", "index(u, if(<=(0, m), m, neg(m)))"),
        ("max(x, y, 0)", "max(max(x, y), 0)"),
        ("x * (if p then m else 0)", "*(x, if(p, real(m), 0))"),
        ("e^m + log(x)", "+(^(exp(1), real(m)), ln(x))"),
        ("sum[i in 1..m] i * x + y", "+(sum(..(1, m), (fun => *(real(@0), x))), y)"),
        ("sup[k: nat] k", "sup(filter(all, <=(0)), real)"),
        ("forall a in A: p and q", "forall((fun => =>(in(@0, A), and(p, q))))"),
        ("exists k: nat: p", "exists((fun => and(<=(0, @0), p)))"),
        ("m in {-1, 1}", "in(m, union(singleton(-1), singleton(1)))"),
        ("m in A", "in(real(m), A)"),
        ("[x, m]", "update(update(blank, 1, x), 2, real(m))"),
        ("m * u", "sequence((fun => *(real(m), index(u, @0))))"),
        ("u - v", "sequence((fun => -(index(u, @0), index(v, @0))))"),
        ("D^(m + 1)", "indep(+(m, 1), sequence((fun => D)))"),
        ("whp(x)[t ~ D] p or q", "<=(x, E(D, (fun => ind(or(p, q)))))"),
        ("E[(a, b) ~ Q] f(a) * b", "E(Q, (fun => *(f(fst(@0)), snd(@0))))"),
        ("{a * i | a in A, i in I}", "big_union(A, (fun => image(I, (fun => *(@1, real(@0))))))"),
        ("{b | i in I, b in A}", "big_union(I, (fun => A))"),
        ("(fun t: real => t * t)(1/x)", "*(/(1, x), /(1, x))"),
        ("forall e: real: e < pi", "forall((fun => <(@0, pi)))"),
    ],
)
def test_meaning(read, text, meaning):
    assert re.sub(r"fun \S+ =>", "fun =>", repr(read(text))) == meaning


@pytest.mark.parametrize(
    ("text", "sort"),
    [
        ("1 + 2", "real"),
        ("m * 2", "int"),
        ("{1, 2}", "set real"),
        ("{2 * i | i in I}", "set int"),
        ("{k in all : 2 * k = m}", "set real"),
        ("{k in all : u[k] = 0}", "set int"),
        ("fun k: int => k/2", "int -> real"),
        ("({}: set Z)", "set Z"),
    ],
)
def test_inferred_sort(read, text, sort):
    assert show_sort(read(text).sort) == sort


def test_the_wanted_sort_reaches_the_leaves(read):
    assert read("[1, m]", VEC).sort is VEC
    assert read("{1}", set_of(INT)) is s.SINGLETON(num(1, INT))


def load(text):
    return Loader().load_text(text).entries[-1]


def test_nat_is_an_assumption_before_the_others():
    statement = load(
        "lemma t: fix x: real assume pos: x > 0 let y := x + 1 fix n: nat show y > n"
    ).statement
    shown = [(show(a.term), a.label, a.implicit) for a in statement.assumptions]
    assert shown == [("n >= 0", None, True), ("x > 0", "pos", False)]
    assert show(statement.claim) == "n < x + 1"
    assert statement.abbreviations[0].assumptions_before == 2


def test_nat_parameters_are_required():
    entry = load("define h(n: nat, x: real) := n/x requires x != 0")
    assert show(entry.symbol.domain(*entry.params)) == "n >= 0 and x != 0"


def test_examples():
    (example,) = load("""
        lemma t: fix Z: type, D: dist Z, f: Z -> real, S: seq Z, m: nat show true
        example D := dist(a: 1/4, b: 3/4), Z := {a, b}, m := 2,
                f := table(a: 1, else: 0), S := table(1: b, else: a)
    """).statement.examples
    z = sort_variable("Z")
    a, b = example.types[z]
    assert (a, b) == (var("a", z), var("b", z))
    values = {x.name: value for x, value in example.values.items()}
    assert values["m"] is num(2, INT)
    assert show(values["D"]) == "dist(a: 1/4, b: 3/4)"
    assert values["f"](b) is s.IF(s.EQ(b, a), num(1), num(0))
    assert values["S"].symbol is s.SEQUENCE


def test_derive_clauses_come_in_any_order():
    derivation = load(
        "derive d: fix bound, over: real bound bound + 1 expect 2 minimize lambda over bound, over"
    ).derivation
    assert show(derivation.bound) == "bound + 1"
    assert [x.name for x in derivation.over] == ["bound", "over"]
    assert (derivation.minimize, derivation.expect) == (("lambda",), num(2))


def test_bind(scope):
    inner, [(k, guard)] = scope.bind(Binding(("k",), sort=SortExpr("nat")))
    assert (k, inner.locals["k"], show(guard)) == (var("k", INT), k, "k >= 0")
    _, [(a, guard), _] = scope.bind(Binding(("a", "b"), parse_expression("A")))
    assert (a.sort, show(guard)) == (REAL, "a in A")
    assert "k" not in scope.locals


def use(**settings):
    return Use("fact", tuple((x, parse_expression(t)) for x, t in settings.items()), place=HERE)


def test_a_facts_sort_variables_are_its_own(scope):
    z, t = sort_variable("Z"), sort_variable("T")
    a, h, c = var("a", z), var("h", function(t, t)), var("c", REAL)
    sorts, terms = scope.settings([a, h, c], use(a="u", c="m"))
    assert sorts == {z: VEC}
    assert terms == {a: scope.locals["u"], c: s.TO_REAL(scope.locals["m"])}
    sorts, terms = scope.settings([a], use(a="twice"))
    assert [v.name[0] for v in sorts[z].variables] == ["?"]
    with pytest.raises(InputError, match="`fact` has no parameter `b`; its parameters are a, h, c"):
        scope.settings([a, h, c], use(b="1"))


@pytest.mark.parametrize(
    ("claim", "sorts"),
    [
        ("x <= m", {"x": "real", "m": "int"}),
        ("x = y", {"x": "real", "y": "real"}),
        ("R * e <= pi", {"R": "real"}),
        ("R(x) > 0", {"x": "real"}),
        ("convex(hinge)", {}),
        ("sum[i in 1..m] a[i] <= f(m)", {"m": "int", "a": "vec", "f": "real -> real"}),
        ("E[S ~ D^m] S[1] in A", {"D": "dist real", "m": "int", "A": "set real"}),
        ("δ < 1 or p", {"delta": "real", "p": "bool"}),
    ],
)
def test_free_names_of_a_claim(small_library, claim, sorts):
    statement, scope = read_claim(claim, [], ["m"], Loader())
    assert {x.name: show_sort(x.sort) for x in statement.variables} == sorts
    assert scope.term(parse_expression(claim), BOOL) is statement.claim


@pytest.mark.parametrize(
    ("claim", "message"),
    [
        ("sin(x) <= 1", "<claim>:1:1: `sin` is not a function that symbound knows"),
        ("Abs(x) >= 0", "did you mean `abs`?"),
        ("x < inf", "`inf` is not a value that symbound knows"),
        ("factorial(n) >= 1", "`n` must be an integer here; say so with `--int n`"),
        ("sum[i in 1..3] i + i^2 > 0", "`i` is used after its `sum` has ended"),
        ("x(1 - x) <= 1", "for a product write `x*(...)`"),
        ("c(1 - c) <= 1", "write `c*(...)` for a product"),
        ("x + 1", "must be a statement"),
    ],
)
def test_a_claim_is_never_guessed_at(small_library, claim, message):
    with pytest.raises(InputError, match=re.escape(message)):
        read_claim(claim, ["x > 0"], [], Loader())
