"""Whole projects: included files, macros, damage, the cache and the command."""

import json
import random
from pathlib import Path

import pytest

import symbound
from symbound.checker import parallel
from symbound.checker.proofreading.judging import StepJudge
from symbound.cli import main

EXAMPLE = Path(__file__).parents[2] / "examples" / "descent.tex"
STYLE = r"""\DeclarePairedDelimiter{\abs}{\lvert}{\rvert} \DeclareMathOperator*{\E}{\mathbb{E}}
\newcommand{\sq}[2][2]{#2^{#1}} \newcommand{\al}[1]{\begin{align}#1\end{align}}"""
CHAPTER = r"\al{\abs*{\sq{x}} &= \sq[2]{x} \\ &\le \sq{x} + \abs[\big]{\E[Y]}}"


def write(folder, **files):
    for name, text in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())


def statuses(*targets):
    return [step.status for step in symbound.proofread(*targets, timeout=30).steps]


@pytest.mark.parametrize("target", ["main.tex", "parts/one.tex", ""])
def test_a_chapter_is_read_once_with_its_masters_macros(tmp_path, target):
    master = r"\documentclass{book}\usepackage{amsmath,own}\begin{document}\include{parts/one}"
    write(tmp_path, **{"main.tex": master, "own.sty": STYLE, "parts/one.tex": CHAPTER})
    assert statuses(tmp_path / target) == ["follows", "follows"]


def test_a_chapter_has_the_macros_that_follow_its_masters_preamble(tmp_path):
    master = "\\documentclass{book}\\begin{document}\n\\global\\long\\def\\two{2}\n\\input{one}"
    write(tmp_path, **{"main.tex": master, "one.tex": r"\[ a + a = \two a \]"})
    assert statuses(tmp_path / "one.tex") == ["follows"]


def test_a_draft_borrows_the_macros_of_the_chapters_beside_it(tmp_path):
    master = r"\documentclass{book}\import{defs/}{own}\begin{document}\subimport{parts/}{one}"
    files = {"main.tex": master.replace(r"\begin", "\n\\begin"), "defs/own.tex": STYLE}
    write(tmp_path, **files, **{"parts/one.tex": CHAPTER, "parts/draft.tex": CHAPTER})
    assert statuses(tmp_path / "parts/one.tex") == ["follows", "follows"]
    report = symbound.proofread(tmp_path / "parts/draft.tex", timeout=30)
    assert [step.status for step in report.steps] == ["follows", "follows"]
    assert "has the macros of main.tex" in str(report)


@pytest.mark.parametrize(
    ("display", "expected"),
    [
        (r"\begin{IEEEeqnarray}{rCl} a + a & = & 2a \\ & \le & 2a + 1 \end{IEEEeqnarray}", "ff"),
        (r"\begin{align} & a + a = 2a \\ & b + b = 2b \end{align}", "ff"),
        (r"\begin{align} a + a &= 2a \\ & b + b = 2b \end{align}", "uu"),
        (r"\begin{align} a + a &= 2a, \text{ and} \\ b + b &= 2b \end{align}", "ff"),
        (r"\begin{align} a + a &= 2a \\ &\vdots \\ b + b &= 2b \end{align}", "ff"),
        (r"\begin{align} a + a &= 2a \\ &\vdots \\ &+ b \end{align}", "u"),
        (r"\[ \llbracket a = b \rrbracket \le 1 \]", "f"),
        (r"\def\L{\ensuremath{\ln}} \[ 2 \L(a^2 + 1) \ge 0 \]", "f"),
    ],
)
def test_where_the_steps_of_a_display_start_and_end(tmp_path, display, expected):
    write(tmp_path, **{"a.tex": display})
    assert "".join(status[0] for status in statuses(tmp_path / "a.tex")) == expected


def test_workers_that_are_no_forks_share_the_steps(tmp_path, monkeypatch):
    monkeypatch.setattr(parallel, "_FORKS", False)
    monkeypatch.setattr(parallel, "cores", lambda: 2)
    monkeypatch.setattr(StepJudge, "finding", None)  # so this process can decide none of them
    rows = "".join(rf"\[ a + {k}a = {k + 1}a \]" for k in range(2, 13))
    write(tmp_path, **{"a.tex": rows + r"\[ \strange \approx 1 \]"})
    assert statuses(tmp_path / "a.tex") == ["follows"] * 11 + ["unread"]


def test_circles_missing_files_and_endless_macros_leave_notes(tmp_path):
    text = (
        "caf\xe9 \\input{b}\\input{gone}\\def\\x{\\x\\x}\r\n\\[ \\x = a \\le a + 1 \\]\r\n\\[ 1 = 2"
    )
    write(tmp_path, **{"a.tex": text.encode("latin-1"), "b.tex": r"\input{a}"})
    report = symbound.proofread(tmp_path / "a.tex", timeout=30)
    assert [(step.line, step.status) for step in report.steps] == [(2, "unread"), (2, "follows")]
    assert all(words in str(report) for words in ("includes itself", "`gone`", "never closed"))


def test_nothing_outside_the_project_is_read(tmp_path):
    write(tmp_path, **{"other.tex": r"\[ a = a + 0 \]", "own/a.tex": r"\input{../other}"})
    assert statuses(tmp_path / "own" / "a.tex") == []


def test_only_changed_steps_are_checked_again(tmp_path, monkeypatch):
    judged, finding = [], StepJudge.finding
    monkeypatch.setattr(StepJudge, "finding", lambda *a: judged.append(a[0]) or finding(*a))
    path = tmp_path / "notes.tex"
    for last in ("3b", "b + 2b"):
        path.write_text(f"{last}\n" * len(last) + f"\\[ 2a = a + a \\]\n\\[ b + b + b = {last} \\]")
        assert statuses(path) == ["follows", "follows"]
    assert len(judged) == 3


def run(capsys, *arguments):
    with pytest.raises(SystemExit) as stop:
        main(["proofread", *map(str, arguments), "--timeout", "30"])
    return stop.value.code, capsys.readouterr().out


def test_the_report_opens_with_the_slips_and_ends_with_the_totals(capsys):
    status, text = run(capsys, EXAMPLE)
    assert status == 1 and text.startswith(f"{EXAMPLE}:10: slip: ")
    assert text.endswith("1 slip and 1 definition in 4 steps: 2 follow, 0 need a fact, 0 unread\n")


def test_json_and_exit_statuses(capsys, tmp_path):
    report = json.loads(run(capsys, EXAMPLE, "--json")[1])
    assert report["counts"] == {"follows": 2, "slip": 1, "needs": 0, "definition": 1, "unread": 0}
    fields = {"file", "line", "status", "reading", "assuming", "message", "fix", "witness"}
    assert set(report["steps"][0]) == fields
    assert run(capsys, tmp_path / "gone.tex")[0] == 2


def test_a_damaged_document_still_gives_a_report(proofread):
    generator = random.Random(5)
    texts = [path.read_text() for path in sorted(Path(__file__).with_name("notes").glob("*.tex"))]
    steps = 0
    for _ in range(60):
        text, other = generator.choices(texts, k=2)
        for _ in range(4):
            start, at = generator.randrange(len(text)), generator.randrange(len(other))
            text = text[:start] + other[at : at + generator.randrange(6)] + text[start + 2 :]
        steps += len(proofread(text, timeout=0.01))
    assert steps > 60
