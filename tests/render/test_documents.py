"""Whole documents: what they say, that they compile, and that users' text stays text."""

import json
import random
import re
import shutil
import subprocess
from contextlib import suppress

import pytest

import symbound
from symbound.cli import main
from symbound.render.formulas import vocabulary
from symbound.render.formulas.structure import checked_math
from symbound.render.pages.pdf import compile_tex
from symbound.support.errors import InputError
from symbound.syntax.modules import library_folder

needs_tex = pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")

NOTES = '''
note """Squares, as in `square`, with $x^2 \\ge 0$ for $5 or $10."""
define gap(a, b: real) "Definition 3.1" := (a - b)^2
lemma square "Lemma 3.2, squares":  fix x: real  show x^2 >= 0
lemma mean:
  fix a, b: real
  assume ordered: a <= b
  show 2*a*b <= a^2 + b^2
  calc 2*a*b
    = a^2 + b^2 - gap(a, b)    by gap
    <= a^2 + b^2               by gap, square(x := a - b), ordered
cite taken from "Smith & Jones":  fix x: real  show exp(x) >= 1 + x
conjecture guess:  fix x: real  show cosh(x) >= 1
'''


def run(capsys, *arguments):
    with pytest.raises(SystemExit) as stop:
        main([str(each) for each in arguments])
    return stop.value.code, capsys.readouterr()


def flaws(source):
    log = compile_tex(source).log
    overfull = re.findall(r"Overfull \\hbox \(([0-9.]+)pt too wide\).*", log)
    faults = re.findall(r".*(?:undefined|multiply.defined|Missing character).*", log)
    return [width for width in overfull if float(width) > 5] + faults


def flat(text):
    return " ".join(text.split())


def test_results_have_numbers_marks_reasons_and_references():
    text = flat(symbound.latex(NOTES).text)
    for expected in [
        r"as in Lemma~\ref{sb:square}, with $x^2 \ge 0$ for \ensuremath{\$}5",
        r"\begin{sbnumbered}{lemma}{3.2} \begin{lemma}[{squares}]\label{sb:square}",
        r"\sbmark{square}{proved}",
        r"Suppose that (i)~$a \le b$.",
        r"&\le a^{2} + b^{2}. \sbreason{by Definition~\ref{sb:gap}, Lemma~\ref{sb:square}, (i)",
        r"\sbmark{taken}{cited from Smith \& Jones}",
        r"\sbmark{guess}{conjectured}",
    ]:
        assert expected in text


def test_a_failed_result_is_marked_and_the_status_is_1(tmp_path, capsys):
    source = "lemma wrong: fix x: real  show x^2 >= x\n  calc x^2 >= x\n"
    status, output = run(capsys, "latex", source, "-o", tmp_path / "a.tex", "--json")
    assert status == 1
    assert json.loads(output.out)["results"] == [{"name": "wrong", "status": "refuted"}]
    text = (tmp_path / "a.tex").read_text()
    assert "{not proved: refuted}" in text
    assert "[Attempted proof]" in text


def test_one_result_comes_with_its_definitions_and_in_words():
    text = flat(symbound.latex("erm_excess").text)
    labels = re.findall(r"\\label\{sb:(.*?)\}", text)
    assert labels.index("R") < labels.index("Rhat") < labels.index("erm-excess") == len(labels) - 1
    assert r"with probability at least $1 - \delta$" in text
    assert "whp" not in re.sub(r"\\texttt\{.*?\}", "", text)


def test_a_variant_gets_the_prime_wherever_it_stands():
    source = 'lemma a "Lemma 1.5, for one point": show 1 < 2\nlemma b "Lemma 1.5": show 1 < 3'
    assert re.findall(r"\*\*(.*?)\*\*", symbound.latex(source, markdown=True).text) == [
        "Lemma 1.5′",
        "Lemma 1.5",
    ]


def test_an_exercise_sheet_has_no_proofs():
    assert r"\begin{proof}" in symbound.latex(NOTES).text
    assert r"\begin{proof}" not in symbound.latex(NOTES, hide_proofs=True).text


def test_a_file_of_notation_wins_over_a_style(tmp_path):
    (tmp_path / "mine.sb").write_text(r'notation R(m, A) := "\mathrm{Rad}(#A)"')
    text = symbound.latex("scale_shift", notation=["lecture12", tmp_path / "mine.sb"]).text
    assert r"c\,\mathrm{Rad}(A)" in text


def test_markdown(tmp_path):
    symbound.latex(NOTES + 'note "<script> [a](b) $a<b$"', output=tmp_path / "notes.md")
    text = (tmp_path / "notes.md").read_text()
    assert "**Lemma 3.2** (squares) `square` — *proved*" in text
    assert "[Lemma 3.2](#sb:square)" in text
    assert "$$\n\\begin{aligned}" in text
    assert r"&lt;script&gt; \[a\](b) $a< b$" in text


def test_a_derivation_is_typeset_with_its_bound():
    source = """import learning
derive doubled:
  fix m: nat, A: set vec, v: vec, r, N: real
  assume m >= 1, finite(A), nonempty(A), bounded(m, A), card(A) <= N
  assume forall a in A: norm(m, a - v) <= r
  bound R(m, {2*a + v | a in A})
  over m, r, N
  using scale_shift, massart_radius
"""
    text = flat(symbound.latex(source).text)
    assert r"\sbreason{by Lemma~2.1" in text
    assert r"\begin{proof}[Derivation]" in text
    assert r"\ln(N)" in text


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["-o", "notes.docx"], "must end in .tex, .pdf or .md"),
        (["-o", "missing/notes.tex"], "its folder does not exist"),
        (["-o", "notes.pdf", "--fragment"], "a fragment is for `\\input`"),
        (["--notation", "lecture7"], "`lecture7` is neither a notation style nor a file"),
        (["-o", "notes.pdf"], "apt install texlive-latex-recommended"),
    ],
)
def test_bad_options_and_no_tex(arguments, message, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(tmp_path))
    status, output = run(capsys, "latex", NOTES, *arguments)
    assert status == 2
    assert message in output.err
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    "tex",
    [
        r"\input{secret}", r"\write18{ls}", r"\immediate\openout1=x", r"\def\x{y}", r"\csname x",
        "^^5cinput x", "x^^41", r"\catcode`a=0", r"\text{\input{x}}", r"\text{^^5c}", "x % y",
        r"\begin{filecontents}{x}\end{filecontents}", r"\end{document}", "{x", "x}", r"\frac{1}",
        "x^2^3", r"\left(x", "a & b", r"a \\ b", "x\x7f", r"\href{a}{b}", "{" * 50 + "}" * 50,
    ],
)  # fmt: skip
@pytest.mark.parametrize("block", ['note "see ${}$"', 'notation x := "{}"'])
def test_mathematics_that_could_do_harm_is_refused(tex, block):
    with pytest.raises(InputError, match="in the formula") as caught:
        symbound.latex("lemma a: show 1 < 2\n" + block.format(tex))
    assert caught.value.place.line == 2


@needs_tex
def test_titles_and_prose_stay_text(tmp_path):
    text = r"100% a_b & #1 \input{x} ^^5c ~ <é> ] } { δ 中 \end{document} [ $"
    source = f'note "{text} {"w" * 400}"\nlemma one "{text}": show 1 < 2\n'
    source += f'cite δ_2\' "Lemma 1 ]{{%" from "{text}": show 1 < 3\n'
    report = symbound.latex(source, title=text, output=tmp_path / "notes.pdf")
    assert flaws(report.text) == []
    if shutil.which("pdftotext"):
        page = subprocess.check_output(["pdftotext", tmp_path / "notes.pdf", "-"], text=True)
        assert flat(page).count(r"& #1 \input{x}") == 4


@needs_tex
def test_whatever_mathematics_is_allowed_compiles():
    generator = random.Random(4)
    commands = sorted({*vocabulary.ARITY, *vocabulary.SIZED, *vocabulary.TEXTS})
    glue = [*"x1_^'{}()[]&. ", "{x}", "{a+b}", r"\left(", r"\right)", r"\middle|", r"\limits"]
    glue += [r"\\", r"\begin{cases}", r"\end{cases}"]
    allowed = [each + "{x}" * arity for each, arity in vocabulary.ARITY.items()]
    while len(allowed) < 3000:
        parts = [generator.choice(generator.choice([commands, glue, glue])) for _ in range(5)]
        with suppress(InputError):
            allowed.append(checked_math(" ".join(parts) + " ", None))
    body = "\n\n".join(f"${tex} $" for tex in allowed)
    preamble = r"\documentclass{article}\usepackage{amsmath,amssymb}\begin{document}"
    assert compile_tex(f"{preamble}{body}\\end{{document}}").pdf.startswith(b"%PDF")


@needs_tex
def test_long_formulas_are_broken_in_a_document_and_in_a_fragment():
    total = " + ".join(f"{n}*x^{n}" for n in range(1, 40))
    product = "*".join(f"(x + {n})" for n in range(25))
    sides = [total, product, f"sqrt({total})/({product})", f"2^({total})", "7" * 200]
    source = "".join(
        f"conjecture c{n}:\n fix x: real\n assume x > 0, {side} > 0\n show {side} >= 0\n"
        for n, side in enumerate(sides)
    )
    source += NOTES + f"lemma chain:\n fix x: real\n show {total} <= 1 + {total}\n"
    source += f" calc {total} <= 1 + {total} by square, mean, taken, gap\n"
    assert flaws(symbound.latex(source).text) == []
    host = r"\documentclass[12pt]{article}\usepackage{amsmath,amssymb,amsthm,graphicx}"
    host += r"\newtheorem{theorem}{Theorem}\newtheorem{lemma}[theorem]{Lemma}\begin{document}"
    assert flaws(host + symbound.latex(source, fragment=True).text + r"\end{document}") == []


@needs_tex
def test_a_table_of_sampled_models():
    report = symbound.latex(NOTES + "conjecture wrong: fix x: real  show x >= 0", verify=True)
    text = report.text
    assert r"\sbmark{wrong}{not proved: refuted}" in text
    assert not report.ok
    assert re.search(r"Lemma~\\ref\{sb:square\} & .*square.* & held & [0-9]+ &", text)
    assert flaws(text) == []


@needs_tex
def test_the_whole_library_compiles_with_no_overfull_line():
    report = symbound.latex(library_folder())
    assert r"\tableofcontents" in report.text
    assert flaws(report.text) == []
