"""Steps that take a standard fact or a derivative, each beside a false one that looks like it."""

import pytest

from symbound.checker.proofreading.proving.loose_ends import is_hopeless, without_idle
from symbound.kernel.sorts import BOOL, REAL, VEC
from symbound.kernel.terms import var
from symbound.syntax.entries import GlobalNames, Scope
from symbound.syntax.modules import Loader
from symbound.syntax.parsing.parser import parse_expression

pytestmark = pytest.mark.usefixtures("without_slips")

E, LINE = r"\mathbb{E}", "Define $g(t) = f(x + t(y - x))$."
SUP = r"\sup_{h \in \mathcal{H}} X(h) @ t) = \Pr(\exists h \in \mathcal{H}: X(h) > t)"
# The prose, and the step. For `@`, the first text makes it true and the second false.
STANDARD = [
    ("", r"\sup_{\|w\|_\infty \le 2} \langle w, v \rangle = 2 \|v\|_@", "1", "2"),
    ("", r"\sup_{\|w\|_2 \le 1} |\langle w, v \rangle| = @ \|v\|_2", "", "2"),
    ("", r"\|\int_0^1 v(t) dt\|_2 @ \int_0^1 \|v(t)\|_2 dt", r"\le", r"\ge"),
    ("", r"\langle \int_0^2 v(t) dt, u \rangle = @ \int_0^2 \langle v(t), u \rangle dt", "", "2"),
    ("", r"\|A - B\|_F^2 = \|A\|_F^2 @ 2 \langle A, B \rangle + \|B\|_F^2", "-", "+"),
    ("Let $t > 0$.", rf"\Pr(|X - {E} X| \ge t) \le \frac{{\mathrm{{Var}}(X)}}{{t^@}}", "2", "3"),
    ("Let $t > 0$ and $k @ 0$.", r"\Pr(|Z| \ge t) = \Pr(|Z|^k \ge t^k)", ">", "<"),
    ("", r"\Pr(" + SUP, ">", r"\ge"),
    ("", rf"{E} |XY| @ \sqrt{{{E} X^2}} \sqrt{{{E} Y^2}}", r"\le", "="),
    ("Let $c @ 0$.", r"\inf_{s > 0} (1/s + s^2) \le 1/c + c^2", ">", "<"),
    ("Let $v > 0$ and $t @ 0$.", r"\inf_{s > 0} (v s^2 - s t) = -\frac{t^2}{4v}", ">", "<"),
    ("", r"a^{1/2} b^{@} = \sqrt{a b}", "1/2", "1/3"),
    ("Let $A d = 0$.", r"(z + d)^\top A d + u^\top d = d^\top u @", "", r"+ \|d\|^2"),
]
DERIVATIVES = [
    ("", r"1 - 2 \frac{d}{dt} \ln(1 - t c) = 1 @ \frac{2c}{1 - tc}", "+", "-"),
    ("", r"\frac{\partial^2}{\partial x^2} (x^3 y) = @ x y", "6", "3"),
    ("", r"\frac{\partial}{\partial p} \sum_{i=1}^m a_i \ln p = \sum_{i=1}^m @", "a_i/p", "1/p"),
    ("", r"\nabla_w (\frac12 \|w\|^2 + \lambda \langle w, u \rangle) = w + @ u", r"\lambda", ""),
    (r"Define $s(a) = \frac{1}{1 + e^{-a}}$.", r"s'(z) = s(z) (1 @ s(z))", "-", "+"),
    (r"Define $f(x, c) = x^2 + c x$.", r"\frac{\partial f}{\partial @} = 2x + c", "x", "c"),
    (r"Define $f(x) = \frac12 \|Ax - b\|^2$.", r"\nabla f(x) = A@ (Ax - b)", r"^\top", ""),
    (r"@ Define $f(x) = x^\top A x$.", r"\nabla f(y) = 2 A y", "Let $A$ be symmetric.", ""),
    (r"Define $f(x) = x^\top A B y$.", r"\nabla f(x) = @ y", "A B", "B A"),
    (r"Define $L(x, c) = g(x) + c (x - 1)$.", r"\nabla_x L = g'(x) @ c", "+", "-"),
    (LINE, r"g''(t) = (y-x)^\top \nabla^2 f(@) (y - x)", "x + t(y - x)", "x"),
    ("@", r"\frac{d}{dx} (x y) = y", "", "We have $y = x^2$."),
    ("@", r"\frac{d}{dp} (p q) = q", "", "Let $p + q = 1$."),
    ("@", r"\frac{d}{du} (u x) = x", "", "Put $u = 2x$."),
    ("@ $f(x) = 2x$.", r"f'(x) + 1 = 3", "Define", "Suppose that $x$ solves"),
]


@pytest.mark.parametrize(("prose", "step", "true", "false"), [*STANDARD, *DERIVATIVES])
def test_it_follows_and_its_neighbour_does_not(proofread, prose, step, true, false):
    text = rf"{prose} Then \[ {step} \]"
    assert proofread(text.replace("@", true))[-1].status == "follows"
    assert proofread(text.replace("@", false), timeout=2)[-1].status == "needs"


@pytest.mark.parametrize(
    ("prose", "step"),
    [
        ("", r"\frac{\partial}{\partial t} f(t) g(t) = g(t) \frac{\partial}{\partial t} f(t)"),
        ("", r"\frac{d}{dx} (x y) + \frac{dy}{dx} = y + \frac{dy}{dx}"),
        ("Let $f(x) = x^2$, and let $f'$ be another function.", "f(x) - f'(x) = x^2 - 2x"),
        ("", r"\frac{d}{dt} (t x_t) = x_t"),
        ("", r"\frac{d}{dx} y = 0"),
        ("", r"\frac{d}{dx} |x| = 1"),
        ("Define $f(x) = a_i x$.", r"\sum_{i=1}^n f'(x) = \sum_{i=1}^n a_i"),
        (r"Define $c = 3$. Define $f(x, c) = c \langle v, x \rangle$.", r"\nabla_x f(x, 5) = 3 v"),
        ("Define $f(x) = x^2$.", r"\nabla_x f(2x) = 4x"),
        ("Define $f(x) = x^2$.", r"\nabla_x f(2x) = 8x"),
        ("Define $f(x) = f(x - 1) + x$.", r"f'(x) = 1"),
    ],
)
def test_a_derivative_is_no_factor_and_hides_no_dependence(proofread, prose, step):
    assert proofread(rf"{prose} Then \[ {step} \]")[-1].status == "needs"


def test_a_derivative_is_listed_with_its_definition(proofread):
    [step] = proofread(r"Define $f(x) = x^3$. Then \[ f'(a) \ge 0 \]")
    assert step.assuming[:2] == [
        "f(x) = x^3",
        "f'(a) = 3 * a^2 (as differentiating by x alone gives)",
    ]


def formulas(*texts):
    library = Loader().library()
    names = {x: var(x, REAL) for x in "abc"} | {x: var(x, VEC) for x in "uv"}
    scope = Scope(GlobalNames(library, len(library.entries)), locals=names)
    return [scope.term(parse_expression(text), BOOL) for text in texts]


@pytest.mark.parametrize(
    ("claim", "facts", "expected"),
    [
        ("a + b = 2 * a", [], True),
        ("a + b = 2 * a", ["b = a"], False),
        ("norm(3, u) + a <= a", [], True),
        ("a <= norm(3, u) + a", [], False),
        ("-2 * b^2 + a <= a", [], False),
        ("dot(3, u, v) = 0", ["u = 0"], False),
        ("min(a, b) <= a", [], False),
    ],
)
def test_a_step_is_hopeless_only_if_a_lone_name_can_break_it(claim, facts, expected):
    goal, *known = formulas(claim, *facts)
    assert is_hopeless(known, goal) is expected


def test_a_fact_is_idle_only_if_a_lone_name_can_meet_it():
    claim, sign, *idle = formulas("a >= 0", "norm(3, u) <= a", "a <= b", "b = 2 * c")
    assert without_idle([sign, *idle], claim) == [sign]
