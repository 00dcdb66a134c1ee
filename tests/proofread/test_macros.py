"""The ways in which authors, and the packages that they keep beside a paper, define macros."""

import pytest

from symbound.readers.tex.displays import displays
from symbound.readers.tex.documents.rows import cleaned

ABS = r"\DeclarePairedDelimiter\abs{\lvert}{\rvert}"
LOOP = r"""\def\each#1{\ifx\each#1\else\make{#1}\expandafter\each\fi}
\def\make#1{\expandafter\def\csname c#1\endcsname{\ensuremath{\mathcal{#1}}}} \each ABC\each"""
GREEK = r"\def\make#1{\expandafter\def\csname v#1\endcsname{\bm{\csname #1\endcsname}}}"
SCRIPT = r"\NewDocumentCommand{\p}{o m}{P\IfValueT{#1}{_{#1}}(#2)}"
EMPTY = r"\newcommand{\p}[1][]{\ifthenelse{\equal{#1}{}}{P}{P_{#1}}}"
SET = r"""\providecommand\given{} \DeclarePairedDelimiterXPP\p[1]{P}(){}{
  \renewcommand\given{\nonscript\:\delimsize\vert} #1}"""


def expanded(preamble, formula):
    (display,) = displays(f"{preamble}\n\\[ {formula} \\]", "t")
    tokens = cleaned(display.macros.expand(display.tokens, tolerant=True))
    return "".join(token.text for token in tokens)


@pytest.mark.parametrize(
    ("preamble", "formula", "meaning"),
    [
        (r"\NewDocumentCommand{\f}{s m}{\IfBooleanTF{#1}{g(#2)}{f(#2)}}", r"\f{x}\f*y", "f(x)g(y)"),
        (r"\NewDocumentCommand\f{O{2} m}{#2^{#1}}", r"\f x + \f[3]{y}", "x^{2}+y^{3}"),
        (SCRIPT, r"\p{A} + \p[x]{A}", "P(A)+P_{x}(A)"),
        (EMPTY, r"\p + \p[x]", "P+P_{x}"),
        (ABS + r"\let\old\abs \def\abs{\@ifstar{\old}{\old*}}", r"\abs{x}", r"\lvertx\rvert"),
        (r"\DeclarePairedDelimiterX{\pair}[2]{(}{)}{#1, #2}", r"\pair[\big]{a}{b}", "(a,b)"),
        (SET, r"\p*{A \given B}", r"P(A\midB)"),
        (LOOP, r"\cA + \cdot", r"\mathcal{A}+*"),
        (r"\foreach \x in {A,...,Z}{\expandafter\xdef\csname bb\x\endcsname{\noexpand\mathbb{\x}}}",
         r"\bbE", r"\mathbb{E}"),
        (r"\newcommand{\make}[1]{\csdef{b#1}{\mathbf{#1}}}", r"\bx \bm{y}", r"\mathbf{x}\bm{y}"),
        (GREEK, r"\vtheta \vx", r"\bm{\theta}\vx"),
        ("\\newcommand{\\f}[1]% its value\n{2 % twice\n#1}", r"\f{x}", "2x"),
        (r"\let\mathcal\relax \let\f\relax", r"\mathcal{H} \f", r"\mathcal{H}\f"),
        (r"\let\tanh\relax \DeclareMathOperator{\tanh}{tanh}", r"\tanh x", r"\tanhx"),
        (r"\def\u#1{\mathop{\mathchoice{\underbrace{#1}}{}{}{}}\limits}", r"\u{a + b}_{c}", "a+b"),
        (r"\def\O#1{\mathop{}\mathopen{}O\mleft(#1\mright)}", r"\O{n} \not= 1", "O(n)!=1"),
        (r"\def\here{\addtocounter{equation}{1}\tag{\theequation}}", r"x \here", "x"),
    ],
)  # fmt: skip
def test_a_macro_expands_as_in_tex(preamble, formula, meaning):
    assert expanded(preamble, formula) == meaning


@pytest.mark.parametrize(
    "programming",
    [
        r"\def\own@verbatim{\let\{\@charlb \let\\\@backslashchar \def^^I{\tab} \def\c{0}}",
        r"\newenvironment{title}{\def\\{\newline}\def\,{, }}{}",
        r"\def\c@page{1} \let\label\@gobble",
        r"\let\oldleft\left \renewcommand{\left}{\mathopen{}\mathclose\bgroup\oldleft}",
    ],
)
def test_a_packages_own_programming_leaves_the_mathematics_alone(programming):
    formula = r"\left(x^\c\right) \, \{ \\ \label{a}"
    assert expanded(rf"\def\c{{2}} {programming}", formula) == r"(x^2)\{\\"


@pytest.mark.parametrize(
    "preamble",
    [
        r"\NewDocumentCommand{\f}{d()}{#1}",
        r"\def\f#1.{#1}",
        r"\newcommand{\f}{\ifthenelse{\boolean{long}}{1}{2}}",
        r"\DeclarePairedDelimiterX{\g}[1]{(}{)}{\def\f{2}#1} \def\f{1}",
    ],
)
def test_what_is_not_followed_is_not_guessed(preamble):
    assert "(as defined here)" in expanded(preamble, r"\f")
