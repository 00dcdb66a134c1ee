"""`symbound rademacher` as a user meets it."""

import json

import pytest

from symbound import rademacher
from symbound.cli import main


@pytest.fixture
def run(capsys, tmp_path):
    def command(text, *arguments):
        file = tmp_path / "losses.csv"
        file.write_text(text)
        with pytest.raises(SystemExit) as stop:
            main(["rademacher", str(file), *arguments])
        return stop.value.code, *capsys.readouterr()

    return command


def test_json(run):
    status, out, err = run("1,0\n0,1\n", "--json")
    wanted = {"estimate": 0.25, "stderr": 0, "low": 0.25, "high": 0.25, "confidence": 0.95}
    wanted |= {"exact": True, "draws": 0, "fraction": "1/4"}
    assert (status, err) == (0, "")
    assert json.loads(out).items() >= wanted.items()
    _, out, _ = run("1,0\n0,1\n", "--json", "--draws", "77", "--seed", "4", "--confidence", "0.9")
    same = rademacher([[1, 0], [0, 1]], draws=77, seed=4, confidence=0.9)
    assert json.loads(out) == same.to_json()


def test_text_says_what_was_read_and_skipped(run):
    _, out, _ = run("Losses\nmodel;a;b;c\nh;1;0;0,5\ng;0;1;0,5\n", "--transpose")
    assert out.splitlines()[:2] == [
        "read      3 x 2 matrix: one row per hypothesis, one column per example",
        "skipped   1 title line from line 1; the header on line 2; the row names in column 1",
    ]
    assert "1/4 = 0.25 (exact)" in out and "Massart   R <= 0.5241" in out


def test_the_printed_interval_is_rounded_outwards():
    found = rademacher([[1] * 40, [0] * 40])
    words = next(line for line in str(found).splitlines() if "interval" in line).split()
    assert float(words[1]) <= found.low < found.high <= float(words[3])
    assert f"{words[1]} to {words[3]}" in found._repr_markdown_()


@pytest.mark.parametrize(
    ("text", "arguments", "message"),
    [
        ("1,2\n3,nan\n", [], "losses.csv:2:2: row 2, column 2"),
        ("1,2\n", ["--draws", "-1"], "draws must be"),
        ("1,2\n", ["--set", "delta"], "NAME=VALUE"),
        ("1,2\n", ["--delimiter", "::"], "one character"),
    ],
)
def test_bad_input(run, text, arguments, message):
    status, out, err = run(text, *arguments)
    assert (status, out) == (2, "")
    assert message in err


@pytest.mark.parametrize("spelling", ["2000", "2_000", "2000.0", "2e3"])
def test_whole_numbers_as_people_write_them(run, spelling):
    _, out, _ = run("1,0\n0,1\n", "--json", "--draws", spelling)
    assert json.loads(out)["draws"] == 2000


@pytest.mark.parametrize("spelling", ["2.5", "many", "nan", "inf", "1e999999999", ""])
def test_what_is_not_a_whole_number(run, spelling):
    status, _, err = run("1,0\n0,1\n", "--draws", spelling)
    assert status == 2 and "--draws" in err and "not a whole number" in err


def test_an_interrupted_run_is_not_taken_for_a_verdict(run, monkeypatch):
    def interrupted(*arguments, **options):
        raise KeyboardInterrupt

    monkeypatch.setattr("symbound.api.rademacher.as_table", interrupted)
    assert run("1,0\n0,1\n") == (130, "", "")
