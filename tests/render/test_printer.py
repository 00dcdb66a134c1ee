"""Terms as LaTeX: no bracket, argument or name is ever lost."""

import random
import re
from dataclasses import fields, replace

import pytest

from symbound.readers.tex import read_latex
from symbound.render.formulas.breaking import broken
from symbound.render.formulas.math import to_latex
from symbound.render.formulas.notation import NotationInForce
from symbound.support.errors import InputError
from symbound.syntax.modules import Loader
from symbound.syntax.parsing import tree
from symbound.syntax.parsing.parser import parse_expression
from symbound.syntax.printer import show

SCALARS = ["x", "y", "m", "delta", "x_1", "hstar", "x'", "err", "e", "pi", "1", "2", "10", "0.5"]
SCALAR_FORMS = [
    *(f"({{}}) {sign} ({{}})" for sign in "++--***//^"),
    *(f"{name}({{}})" for name in ["-", "-", "sqrt", "ln", "exp", "abs", "floor", "factorial"]),
    "max({}, {})", "binomial({}, {})", "ind(({}) <= ({}))", "sum[k in 1..m] ({})", "cosh({})",
]  # fmt: skip
OTHER_FORMS = [
    "({}) + ({})", "({}) * ({})", "({})^({})", "-({})", "({})[{}]", "({})({})", "({}) = ({})",
    "sum[i in ({})] ({})", "sup[i in A] ({})", "E[z ~ D] ({})", "Pr[z ~ D]({})", "{{{}, {}}}",
    "{{({}) | i in A}}", "{{i in A : ({})}}", "[({}) | i in 1..m]", "[{}, {}]", "({}, {})",
    "({}) and ({})", "({}) or ({})", "({}) => ({})", "({}) <=> ({})", "not ({})", "({}) in ({})",
    "forall i in A: ({})", "exists i in A: ({})", "fun i: real => ({})", "union({}, {})",
    "if a then ({}) else ({})", "({})[i := {}]", "R({}, {})", "L({}, {})", "nonempty({})",
    "on(m, {}, {})", "simplex({})", "norm({}, {})", "whp(a)[z ~ D] ({})", "({})..({})",
]  # fmt: skip


def random_text(generator, leaves, forms, depth):
    if depth == 0 or generator.random() < 0.15:
        return generator.choice(leaves)
    form = generator.choice(forms)
    return form.format(*(random_text(generator, leaves, forms, depth - 1) for _ in range(2)))


def plain(part):
    """With `e^x` as `exp(x)`, which is what the reader makes of it."""
    if isinstance(part, tuple):
        return tuple(map(plain, part))
    if not isinstance(part, tree.Node):
        return part
    if isinstance(part, tree.Binary) and (part.operator, part.left) == ("^", tree.Name("e")):
        return tree.Apply(tree.Name("exp"), (plain(part.right),))
    return replace(part, **{f.name: plain(getattr(part, f.name)) for f in fields(part)})


def seen(tex):
    """What is on the page: not the brackets' sizes, nor spaces in the source."""
    return re.sub(r"\\[Bb]igg?[lr]| ", "", tex)


def printed(text, notation=None):
    return seen(to_latex(parse_expression(text), notation))


def test_scalar_terms_read_back_as_themselves():
    generator = random.Random(1)
    for _ in range(1500):
        expr = parse_expression(random_text(generator, SCALARS, SCALAR_FORMS, 4))
        assert read_latex(to_latex(expr)) == plain(expr), (show(expr), to_latex(expr))


def test_a_broken_formula_reads_back_as_the_same_term():
    generator, breaks = random.Random(5), 0
    for _ in range(200):
        expr = parse_expression(random_text(generator, SCALARS, SCALAR_FORMS, 6))
        lines = broken(to_latex(expr), 250)
        breaks += len(lines) - 1
        assert read_latex(" ".join(lines)) == plain(expr), lines
    assert breaks > 30


def test_different_terms_look_different():
    generator = random.Random(2)
    pages = {}
    for _ in range(12_000):
        expr = parse_expression(random_text(generator, ["a", "m"], OTHER_FORMS, 2))
        first = pages.setdefault(seen(to_latex(expr)), expr)
        assert first == expr, (show(first), show(expr))
    assert len(pages) > 5000


@pytest.mark.parametrize(
    ("text", "tex"),
    [
        ("(sum[i in 1..m] a[i])^2", r"(\sum_{i=1}^{m}a_{i})^{2}"),
        ("sum[i in 1..m] a[i]^2", r"\sum_{i=1}^{m}a_{i}^{2}"),
        ("(sum[i in A] a[i]) * c", r"(\sum_{i\inA}a_{i})\,c"),
        ("(E[z ~ D] z)^2", r"(\mathop{\mathbb{E}}_{z\sim\mathcal{D}}[z])^{2}"),
        ("a - (b - c)", "a-(b-c)"),
        ("(-x)^2", "(-x)^{2}"),
        ("2 * (1/2)", r"2\cdot\frac{1}{2}"),
        ("1e-3", "10^{-3}"),
        ("x1 + x_1", r"x_{1}+\mathit{x\_1}"),
        ("x1 + x[1]", r"\mathit{x1}+x_{1}"),
        ("R(m, A) <= R(m + 1, A)", r"R(A)\leR_{m+1}(A)"),
        ("Rhat(m, G)", r"S\mapsto\widehat{\mathcal{R}}_{S}(G)"),
        ("E[x ~ P, y ~ P] x", r"\mathop{\mathbb{E}}_{x,y\simP}[x]"),
        ("on(m, union(F, G), S)", r"(\mathcal{F}\cupG)\circS"),
    ],
)
def test_prints(text, tex):
    assert printed(text) == tex


def test_the_lectures_have_their_own_symbols():
    text = "Rhat(m, F, S) <= Rad(m, F, D)"
    six, twelve = (printed(text, NotationInForce(styles=[f"lecture{n}"])) for n in (6, 12))
    assert six == r"R(\mathcal{F}\circS)\le\mathcal{R}_{\mathcal{D}}(\mathcal{F},m)"
    assert twelve == r"\hat{\mathfrak{R}}_{S}(\mathcal{F})\le\mathfrak{R}_{m}(\mathcal{F})"


def notation(source):
    return NotationInForce([Loader().load_text(source)])


@pytest.mark.parametrize(
    ("template", "text", "tex"),
    [
        ("#x^2", "f(a + b)", "(a+b)^2"),
        ("{#x}^2", "f(a + b)", "{(a+b)}^2"),
        ("#x_0", "f(a[1])", "(a_{1})_0"),
        ("g_#1", "f(a + b)", "g_{a+b}"),
        (r"\frac{#x}{2}", "f(a + b)^2", r"(\frac{a+b}{2})^{2}"),
        ("#x + 1", "2 * f(a)", "2(a+1)"),
        (r"\langle #x \rangle", "f(a + b)^2", r"\langlea+b\rangle^{2}"),
    ],
)
def test_a_template_brackets_what_needs_it(template, text, tex):
    assert printed(text, notation(f'notation f(x) := "{template}"')) == tex


def test_a_definition_that_hides_the_librarys_hides_its_notation():
    assert printed("L(a, b)", notation("define L(a, b: real) := a + b")) == "L(a,b)"


def test_a_template_names_only_its_parameters():
    with pytest.raises(InputError, match="`#y` is not a parameter of this notation: it has `#x`"):
        notation('notation f(x) := "#y"')


def test_a_template_cannot_blow_up():
    with pytest.raises(InputError, match="too long to print"):
        printed("f(" * 40 + "x" + ")" * 40, notation('notation f(x) := "[#x, #x]"'))
