"""Bad text gets its place, its cause, and where possible what to write."""

import pytest

from symbound.support.errors import InputError
from symbound.syntax.modules import Loader
from symbound.syntax.parsing.parser import parse_expression


@pytest.mark.parametrize(
    ("text", "column", "message"),
    [
        ("2m > 0", 2, "a product needs `*`: write `2*m`"),
        ("2(x + 1)", 1, "`2` is a number, not a function; for a product write `2*(...)`"),
        ("(x + 1)(y)", 1, "for a product write `(x + 1)*(...)`"),
        ("|x| > 0", 1, "write `abs(x)` for an absolute value"),
        ("ln x", 4, "a function needs brackets: write `ln(x)`"),
        ("1 + sqrt(x", 9, "this `(` is never closed"),
        ("sqrt(x]", 5, "this `(` is closed by the `]` at line 1, column 7"),
        ("x)", 2, "this `)` closes nothing"),
        ("x +", 4, "expected an expression, but the text ends"),
        ("x == y", 4, "write `=` for equality"),
        ("sum[i = 1..m] i", 7, "expected `,`, `:` or `in`, but found `=`"),
        ("x = if p then 1 else 2", 5, "here `if` needs brackets around it"),
        ("sup[h in F] h(z) - h(z)", 20, "`h` is used after its `sup` has ended"),
        ("sqr(x)", 1, "unknown name `sqr`; did you mean `sqrt`?"),
        ("choose(g)", 1, "unknown name `choose`"),
        ("x ≤ δ", 5, "unknown name `delta`"),
        ("x in 1..m", 1, "`x` is of sort `real`, but here it must be of sort `int`"),
        ("u[m/2]", 3, "`floor` and `ceil` give integers"),
        ("x in [0, 1]", 6, "write an interval as inequalities"),
        ("u * x", 1, "a vector is scaled from the left"),
        ("u < v", 1, "`u` is of sort `vec`, but here it must be a number"),
        ("E[t ~ D] p", 10, "`ind(p)` is 1 or 0"),
        ("ln(x, 2)", 1, "`ln` takes 1 argument, not 2"),
        ("u(1)", 1, "for an entry write `u[...]`"),
        ("{a in A | a > 0}", 13, "write a subset with a colon"),
        ("{a in A | a in A}", 1, "write a subset with a colon"),
        ("finite(all)", 8, "nothing says which sort this is all of"),
        ("forall x in A: p", 8, "the name `x` is already in use here"),
        ("forall t in Z: p", 13, "`Z` is a type, not a term"),
        ("forall B: set nat: p", 15, "`nat` can only be the whole sort of a variable"),
        ("fun k: nat => k", 8, "`nat` can only be the whole sort of a variable"),
        ("(fun t: real => 0)(1/x)", 1, "this function ignores an argument that holds `/`"),
        ("(fun h: real -> real => h(ln(x)))(fun t: real => 0)", 1, "holds `ln`"),
        ("table(1: 2, else: 3)", 1, "for `example` lines only"),
        ("√x² > 0", 3, "write `sqrt(x^2)` or `sqrt(x)^2`"),
        ("x²^3", 2, "a power of a power needs brackets"),
        ("uᵢ", 2, "write an index in square brackets"),
        ("\\sqrt{x}", 1, "LaTeX commands are not read here"),
    ],
)
def test_in_terms(scope, text, column, message):
    with pytest.raises(InputError) as caught:
        scope.term(parse_expression(text))
    assert message in caught.value.message
    assert caught.value.place.column == column


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("lemma a:\n  show 1 >\n  by b", "3:3: expected an expression, but found `by`"),
        ("lemma a:\n  show (1 > 0\n  by b", "2:8: this `(` is never closed"),
        ("lema a: show true", "did you mean `lemma`?"),
        ("lemma a: fix in: real show true", "1:14: `in` is a reserved word"),
        ("lemma a: fix x: Real show true", "unknown sort `Real`; did you mean `real`?"),
        ("lemma a: let c = 1 show true", "write `:=` to give a name its value"),
        ("lemma a [simp]: show true", "unknown tag `simp`; the tags are auto, rewrite"),
        ("lemma a: assume h: true, h: true show true", "the label `h` is used twice"),
        ("lemma a: show true\nlemma a: show true", "2:1: the name `a` is already used, on line 1"),
        ("lemma a: show true\nlemma b: show a", "`a` is a result"),
        ("lemma a: show c\ndefine c := true", "`c` comes later, on line 2"),
        ("define f(x: real) := f(x)", "1:22: a definition cannot use itself"),
        ("define c(T: type) := forall x, y: T: x = y", "`c` uses the type `T`, but neither"),
        ("conjecture a: show true by b", "`conjecture` takes no proof"),
        ("axiom a: show false", "1:1: only the library's own axiom file may say `axiom`"),
        ("lemma a: show true\n  calc 1 != 2", "2:10: the lines of a `calc` are joined by"),
        ("lemma a: show true\n  calc 1 = 2\n  by b\n    = 3", "3:3: this `by` is inside a `calc`"),
        ("lemma a: show true by b(x := 1, x := 2)", "`x` is given a value twice"),
        ("lemma a: fix m: nat show true example n := 1", "`n` is not a variable that this block"),
        ("derive d: fix m: nat bound m over m over m", "this block has `over` twice"),
        ("derive d: fix m: nat from nothing", "unknown name `nothing`"),
        ('note "never closed', "1:6: this quotation is never closed"),
        ('note """a\nb"""  ?', "2:7: unexpected character `?`"),
    ],
)
def test_in_blocks(text, message):
    with pytest.raises(InputError) as caught:
        Loader().load_text(text)
    assert message in str(caught.value)
