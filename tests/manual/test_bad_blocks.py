"""One bad block hides no other verdict, and changes the reading of no other block."""

import json
from pathlib import Path

import pytest

import symbound
from symbound.cli import main

GOOD = "lemma square: fix x: real  show x^2 >= 0\n"
ROOT = "lemma root: show sqrt(4) = 2\n"  # true of the built-in, and of no `sqrt` defined below


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def check(capsys):
    def run(text, target="a.sb", **others):
        for name, source in {"a": text, **others}.items():
            Path(f"{name}.sb").write_text(source)
        with pytest.raises(SystemExit) as stop:
            main(["check", target, "--json"])
        report = json.loads(capsys.readouterr().out)
        return stop.value.code, {r["name"]: r["status"] for r in report.get("results", ())}, report

    return run


def lines_of(report):
    return [int(message.split(":")[1]) for message in report["unreadable"]]


def test_every_error_is_reported_in_order_and_the_rest_is_checked(check):
    blocks = [
        "lemma by_value: show 1 < 2\n  by square(y := 1)",
        "lemma product: fix x: real  show 2x >= x",
        "lemma square: show true",
        "lemma sort: show 1 + {}",
        "lema misspelt: show true",
        "axiom mine: show false",
        "lemma character: show 1 ; 2",
        "lemma bracket: show (1 < 2",
        "lemma two: show 1 < 2\n  have true\n    by nothing\n  by neither",
    ]
    text = GOOD + "\n".join(blocks) + "\n" + ROOT
    status, verdicts, report = check(text)
    assert verdicts == {"square": "proved", "by_value": "failed", "two": "failed", "root": "proved"}
    assert (status, report["error"]["line"]) == (2, 3)
    assert lines_of(report) == [3, 4, 5, 6, 7, 8, 9, 10, 13, 14]
    with pytest.raises(symbound.InputError):
        symbound.check(text)


BROKEN_ROOTS = [
    "define sqrt(x: real) := 2x",
    "define sqrt(x: real) := y",
    "define sqrt(x: real) = x",
    "defin sqrt(x: real) := x",
    "Define sqrt(x: real) := x",
    "def sqrt(x: real) := x",
    "  def sqrt(x: real) := x",
    "sqrt(x: real) := x",
    "define\n  sqrt(x: real) := (x",
    "lemma bad: show ;  define sqrt(x: real) := x",
    'note """never closed\ndefine sqrt(x: real) := x\nnote """the next"""',
    "define one := 1 +\ndefine sqrt(x: real) := one",
    "define sqrt(x: real) := x/2\ndefine sqrt(x: real) := x",
    "let sqrt := fun x: real => x",
    "define c, sqrt := 1",
    'define "root" sqrt(x: real) := x',
    "import nowhere",
    "imprt helper",
    "include helper",
    "import helper.",
    "from helper import sqrt",
]


@pytest.mark.parametrize("broken", BROKEN_ROOTS)
@pytest.mark.parametrize("is_imported", [False, True])
def test_a_name_that_a_broken_block_may_hide_keeps_no_older_meaning(check, broken, is_imported):
    text = f"import b\n{ROOT}" if is_imported else f'note "first"\n{broken}\n{ROOT}'
    status, verdicts, report = check(text, b=broken)
    assert (status, verdicts["root"]) == (2, "failed")
    assert report["results"][-1]["errors"][0]["message"].startswith("not checked")


def test_a_broken_result_hides_the_librarys(check):
    text = "import basics\nlemma exp_ge: show 2x\nlemma user: show 1 < 2\n  by exp_ge\n"
    _, verdicts, report = check(text + GOOD)
    assert (verdicts, lines_of(report)) == ({"user": "failed", "square": "proved"}, [2])


@pytest.mark.parametrize(
    "broken",
    [
        "lemma a: show 1 = 1\n  calc 1\n    = sqrt(1) by f(x := 2x)\n    = 1",
        "lemma a:\n  show true or\n    not sqrt(2x) > 0",
        'notation sqrt(x) = "r"',
        "lemma a: show 2x  # define sqrt, import it",
    ],
)
def test_a_name_that_a_broken_block_only_uses_is_not_lost(check, broken):
    assert check(f"{broken}\n{ROOT}")[:2] == (2, {"root": "proved"})


def test_a_block_above_a_broken_one_is_read_as_ever(check):
    assert check(f"{ROOT}define sqrt(x: real) := 2x")[1] == {"root": "proved"}


def test_an_import_reaches_the_whole_file(check):
    assert check(f"{ROOT}import nowhere")[1] == {"root": "failed"}


def test_the_sound_part_of_an_imported_file_is_used(check):
    helper = "define bad := 2x\ndefine two := 2\n"
    _, verdicts, report = check("import b\nlemma l: show two = 2\n  by two", b=helper)
    assert (verdicts, report["error"]["file"]) == ({"l": "proved"}, "b.sb")


def test_a_tagged_lemma_with_a_bad_by_spoils_only_what_cites_it(check):
    tagged = "lemma big [auto exp(x)]: fix x: real  show exp(x) >= 5\n  by nothing\n"
    _, verdicts, _ = check(f"{tagged}lemma user: show exp(0) >= 5\n  by big\n{GOOD}")
    assert verdicts == {"big": "failed", "user": "failed", "square": "proved"}


def test_a_cached_proof_does_not_outlive_its_definition(check):
    text = "import b\nlemma l: show two = 2\n  by two"
    assert check(text, b="define two := 2")[:2] == (0, {"l": "proved"})
    assert check(text, b="define two := 2x")[:2] == (2, {"l": "failed"})


def test_a_folder_and_python_list_the_errors(check):
    status, verdicts, _ = check(f"lemma a: show (\n{GOOD}", target=".", b=ROOT)
    assert (status, verdicts) == (2, {"square": "proved", "root": "proved"})
    report = symbound.check(".")
    assert (report.ok, len(report.results), len(report.unreadable)) == (False, 2, 1)


def test_one_result_of_a_file(check):
    text = f"lemma wrong: show 2 < 1\n{GOOD}lemma user: show 2 < 1\n  by wrong\ndefine d := 1"
    assert check(text, "a.sb:square")[:2] == (0, {"square": "proved"})
    assert check(text, "a.sb:user")[:2] == (1, {"user": "failed"})
    for name, complaint in [("squar", "did you mean `square`"), ("d", "is a definition")]:
        assert complaint in check(text, f"a.sb:{name}")[2]["error"]["message"]
    assert "no such file" in check(text, "absent.sb:square")[2]["error"]["message"]


def test_a_suffix_may_be_in_capitals(check):
    Path("B.SB").write_text(f"define two := 2\n{GOOD}")
    _, verdicts, _ = check("import B\nlemma l: show two = 2\n  by two", target=".")
    assert verdicts == {"square": "proved", "l": "proved"}
    marker = "% symbound: assume x > 0\n"
    Path("NOTES.TEX").write_text(f"{marker}\\[ x \\le 2x \\]\n{marker}\\[ x \\le \\oops \\]\n")
    assert str(symbound.check("NOTES.TEX")).endswith("1 proved, 1 skipped")
