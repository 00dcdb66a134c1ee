"""`check notes.tex`: marked chains, step by step."""

import random
from contextlib import suppress
from pathlib import Path

import pytest

import symbound
from symbound.readers.tex.chains import steps
from symbound.readers.tex.displays import displays
from symbound.support.errors import InputError
from symbound.syntax.printer import show

EXAMPLE = Path(__file__).parents[2] / "examples" / "chains.tex"


def readings(text):
    """Each step's claim as plain text, or None if it is skipped."""
    found = [step.reading for d in displays(text, "t") if d.markers for step in steps(d)]
    return [None if isinstance(each, InputError) else show(each.claim) for each in found]


def marked(body, environment="align*"):
    return f"% symbound: assume\n\\begin{{{environment}}}\n{body}\n\\end{{{environment}}}\n"


def test_the_example_is_proved_line_by_line():
    report = symbound.check(EXAMPLE)
    assert [(r.name, r.status) for r in report.results] == [
        (f"line {line}", "proved") for line in (11, 13, 19, 20)
    ]
    assert report.skipped == [f"{EXAMPLE}:24: this `equation` has no `% symbound: assume` comment"]


def test_a_false_step_is_refuted_on_its_own_line(tmp_path):
    path = tmp_path / "notes.tex"
    path.write_text(
        "% symbound: assume x > 0, 0 < delta < 1\n\\begin{align}\n"
        "(x+1)^2 &= x^2 + 2x + 1 \\\\\n &\\le x^2 + 1 \\\\\n &\\ge \\delta \\\\\n"
        " &\\le \\sin x\n\\end{align}\n"
    )
    report = symbound.check(path)
    assert [r.status for r in report.results] == ["proved", "refuted", "proved"]
    assert report.results[1].errors[0].line == 4
    assert [line.split(": ")[0] for line in report.skipped] == [f"{path}:6"]
    assert not report.ok


@pytest.mark.parametrize(
    ("body", "claims"),
    [
        (r"a &= b \le c \\[2pt] &< d. \label{x_1}", ["a = b", "b <= c", "c < d"]),
        (r"a &= b \\ c &= d", ["a = b", "c = d"]),
        (r"a &= b \\ -c &= d", ["a = b", "-c = d"]),
        (r"a &= b \\ &\quad - c \\ &= d", ["a = b - c", "b - c = d"]),
        (r"&a + b \\ &\le c", ["a + b <= c"]),
        (r"a &= b + \\ & + c = \\ &= d", ["a = b + c", "b + c = d"]),
        (r"a &= 2\Big(b \\ &\quad + c\Big)", ["a = 2 * (b + c)"]),
        (r"a &= b && \text{since } c > 0 \\ &= c \quad\text{(by AM-GM)}", ["a = b", "b = c"]),
        (r"a &= b \tag{by $x<1$} \\ \intertext{so $x=1$} &= c", ["a = b", "b = c"]),
        ("a &= b % = c\n", ["a = b"]),
        (r"\begin{split} a &= b \\ &= c \end{split}", ["a = b", "b = c"]),
        (r"a &\approx b \\ &= c \\ &= f(x) \\ &= d", [None, "b = c", None, None]),
        (r"a &\overset{\text{def}}{=} b", [None]),
        (r"a &= b \implies c = d", [None]),
        (r"a &= b \quad \text{if } c > 0", [None]),
        (r"a &= b \quad \text{for all } c > 0", [None]),
        (r"a &= b \quad (c > 0)", [None]),
        (r"a &= b, c = d", [None]),
        (r"a &= b \quad c = d", [None]),
        (r"a &= b \text{ for } c > 0 \\ &= d", [None]),
        (r"a &= b \, \text{if} \, c > 0 \\ &= d", [None]),
        (r"a &= b & c &= d", [None]),
        (r"a &= b \\ & - c = d", [None]),
        (r"a &= b \\ & c", [None]),
        (r"a &= b \\ &\quad (1 - c) \le 1", [None]),
        (r"\begin{aligned}[t] a &= b \end{aligned}", ["a = b"]),
        (r"a &= b \, \text{union bound} & \text{since } x &\le y", ["a = b"]),
        (r"a &= b \\ {} - c = d", [None]),
        (r"a &= b && + \mathrm{err}", [None]),
        (r"a &= b & \mathrm{err} &\le 0", [None]),
        (r"a &= b \, \text{training error}", [None]),
        (r"a &= b + \quad \text{lower order} \\ & + c", [None]),
        (r"a &= b \; \text{by Jensen} \\ &= c && (\mathrm{Young})", ["a = b", "b = c"]),
    ],
)
def test_splits_a_display_into_steps(body, claims):
    assert readings(marked(body)) == claims


def test_other_displays_are_read_too():
    text = marked("a &=& b", "eqnarray") + "% symbound: assume\n\\[ c = d \\]"
    assert readings(text + "\n%symbound: assume\n$$e = f$$") == ["a = b", "c = d", "e = f"]


def test_the_documents_macros_are_followed():
    preamble = r"\newcommand{\abs}[1]{\left|#1\right|}\def\half{\frac12}\def\loop{x\loop}" + "\n"
    text = preamble + marked(r"\abs{\half x} = y") + marked(r"\loop = 1")
    assert readings(text) == ["abs(1/2 * x) = y", None]


@pytest.mark.parametrize(
    ("preamble", "reading"),
    [
        (r"\newcommand{\C}{n+1}", "1 / (n + 1) = 0"),
        (r"\def\A{1} \let\C\A \def\A{3}", "1 / 1 = 0"),
        (r"\let\C\alpha \def\alpha{3}", "1 / alpha = 0"),
        (r"\def\C{3} \gdef\C{2}", "1 / 2 = 0"),
        (r"\def\C{3} \renewcommand{\C}{2} {\bf x} \ifx a \fi", "1 / 2 = 0"),
        (r"\providecommand{\pi}{4} \def\C{\pi}", "1 / pi = 0"),
        (r"\def\C{L_D - x_{n+1} - L_S}", "1 / (L_D - x[n + 1] - L_S) = 0"),
        (r"\def\C{\mathrm{e}^{2mt}}", "1 / exp(2 * m * t) = 0"),
        (r"\def\C{1} \def\C{2} \iffalse old \else new \fi", "1 / 2 = 0"),
        (r"\let\ifsol\iffalse \DeclareMathOperator{\tanh}{tanh} \def\C{\tanh x}", "1/tanh(x) = 0"),
        (r"\def\C{1} \ifs \def\C{3} \iftoggle{a}{x}{y} \fi", None),
        (r"\def\C{1} {\renewcommand{\C}{3}}", None),
        (r"\def\C{1} \begin{proof}\def\C{3}\end{proof}", None),
        (r"\newif\ifshort \ifshort \def\C{1} \else \def\C{3} \fi", None),
        (r"\def\C{1} \RenewDocumentCommand{\C}{}{3}", "1 / 3 = 0"),
        (r"\def\C{1} \newcommand{\setup}{\renewcommand{\C}{3}} \setup", None),
    ],
)
def test_a_macro_means_what_tex_makes_of_it_or_is_not_read(preamble, reading):
    [found] = readings(preamble + "\n" + marked(r"\frac{1}\C = 0"))
    assert (found and found.replace(" ", "")) == (reading and reading.replace(" ", ""))


def test_a_multline_is_one_chain():
    assert readings(marked(r"1 \le 2 \\ (1 - 3) \le 0", "multline")) == [None]


@pytest.mark.parametrize(
    "between",
    [
        r"\begin{empheq}{align} x &\ge 1 \end{empheq}",
        r"\be x \ge 1 \ee",
        "% \\[ x > 0 \\]\n\\section{Next}",
        "% \\[ x > 0 \\]\n% symbound: assume",
        "\\beq x > 0 \\eeq\n\nFor every real number,",
        "So $x$ is large. Now let it be anything.\n% symbound: assume",
    ],
)
def test_assumptions_do_not_reach_a_later_display(between):
    text = "\\def\\ee{\\end{equation}}\n% symbound: assume x > 1\n" + between + "\n\\[ x > 0 \\]"
    stray, later = displays(text, "t")
    assert not stray.kind and [marker.assumptions for marker in stray.markers] == [" x > 1"]
    assert not any(marker.assumptions for marker in later.markers)


@pytest.mark.parametrize(
    "between",
    ["\n", r"We have $\begin{pmatrix} x \end{pmatrix}$ and", "\\label{a}\n% symbound: assume"],
)
def test_assumptions_wait_for_their_display(between):
    [display] = displays("% symbound: assume x > 1\n" + between + "\n\\[ x > 0 \\]", "t")
    assert display.markers[0].assumptions == " x > 1"


def test_a_proved_step_shows_how_it_was_read():
    step = symbound.check(EXAMPLE).results[-1]
    assert step.reading == "exp(-epsilon) <= 1 / (1 + epsilon), given 0 < epsilon < 1"
    assert str(step) == f"proved     line 20: {step.reading}"


def test_what_is_not_typeset_is_not_read():
    assert readings(f"\\begin{{verbatim}}\n{marked('1 = 2')}\\end{{verbatim}}") == []


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("\n% symbound: asume x > 0\n", "t:2:1: a `% symbound:` comment must go on with `assume`"),
        ("% symbound: assume 1/2m > 0\n\\[ m > 0 \\]", "t:1:21: what `/` divides by"),
        ("% symbound: assume\n\\begin{align} x", "t:2:1: this `align` is never closed"),
    ],
)
def test_bad_input_names_its_place(text, message):
    with pytest.raises(InputError) as caught:
        readings(text)
    assert str(caught.value).startswith(message)


def test_damaged_documents_give_only_input_errors():
    generator, text, read = random.Random(3), EXAMPLE.read_text(), 0
    for _ in range(300):
        start, other = generator.randrange(len(text)), generator.randrange(len(text))
        rest = text[start + generator.randrange(6) :] if generator.random() < 0.8 else ""
        with suppress(InputError):
            read += len(
                readings(text[:start] + text[other : other + generator.randrange(12)] + rest)
            )
    assert read > 300


@pytest.mark.parametrize(
    ("assumed", "body", "statuses"),
    [
        ("0 < p, q < 1", r"pq \le 1", ["proved"]),
        ("ℓ > 0", r"\ell + 1 > 1", ["proved"]),
        ("", r"\sqrt{x^2} = x \quad \text{if $x \ge 0$}", []),
        ("", r"\sqrt{x^2} &= x && \text{for } x \ge 0", []),
        ("", r"\sqrt{x^2} &= x && \text{for positive numbers}", []),
        ("", r"\sqrt{x^2} &= x \tag{$x \ge 0$}", []),
        ("", r"x^2 &\ge 0 && \text{for } x \ge 0", ["proved"]),
        ("", r"x^2 &\ge 1 && \text{by Jensen}", ["refuted"]),
    ],
)
def test_no_step_is_refuted_for_want_of_a_written_condition(tmp_path, assumed, body, statuses):
    path = tmp_path / "notes.tex"
    path.write_text(marked(body).replace("assume", f"assume {assumed}"), encoding="utf-8")
    assert [result.status for result in symbound.check(path).results] == statuses
