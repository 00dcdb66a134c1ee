import json

import pytest

import symbound
from symbound.cli import main


@pytest.fixture
def run(capsys):
    def run(*arguments):
        with pytest.raises(SystemExit) as stop:
            main(["prove", "--timeout", "60", *map(str, arguments)])
        return stop.value.code, *capsys.readouterr()

    return run


def test_proved(run):
    status, out, _ = run("-x <= 0", "--given", "x >= 0")
    assert (status, out.split(":")[0]) == (0, "proved")


def test_json(run):
    status, out, _ = run("2^m >= m^2", "--int", "m", "--given", "m >= 1", "--json")
    answer = json.loads(out)
    assert (status, answer["status"], answer["witness"]) == (1, "refuted", {"m": "3"})
    assert "m = 3" in answer["message"]


def test_steps_are_shown_only_if_asked_for(run):
    arguments = ["ln(2/d) <= ln(4/d)", "--given", "d > 0"]
    assert len(run(*arguments)[1].splitlines()) == 1
    assert "ln" in run(*arguments, "--steps")[1].split("\n", 1)[1]


def test_latex_is_echoed(run):
    status, out, _ = run("--latex", r"m \le m^2", "--given", r"m \in \mathbb{N}")
    assert (status, out.splitlines()[:2]) == (0, ["given: m >= 0", "claim: m <= m^2"])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "give one claim"),
        (["x", ">", "0"], "in quotes"),
        (["x > 0", "--gven", "x > 1"], "`--gven` is not an option"),
        (["x > 0", "--batch", "a.jsonl"], "from the file"),
        (["--batch", "no-such-file.jsonl"], "no-such-file.jsonl: cannot read"),
        (["x^2 >= 0 + (x + 1"], "never closed"),
    ],
)
def test_bad_input(run, arguments, message):
    status, out, err = run(*arguments)
    assert (status, out) == (2, "")
    assert message in err


def test_a_bad_line_loses_no_other(run, tmp_path):
    lines = [
        b'\xef\xbb\xbf{"id": "a", "vars": {"m": "nat"}, "claim": "m^2 >= m - 1/2 and m >= 0"}',
        b'{"id": "b", "claim": "x >"}',
        b"not json",
        b"",
        b"[1]",
        b'{"id": "c", "claim": "x > 0", "given": 3}',
        b'{"id": "d", "claim": "e > 2", "vars": {"e": "real"}}',
        b"\xff",
        b"[" * 100_000,
        b'{"id": NaN, "claim": "true"}',
        b" " * 1_000_001 + b"{}",
        '{"id": 7, "vars": {"δ": "real"}, "given": ["δ > 0"], "claim": "δ < 1"}'.encode(),
    ]
    path = tmp_path / "claims.jsonl"
    path.write_bytes(b"\r\n".join(lines))
    status, out, err = run("--batch", path)
    first, *bad, last = map(json.loads, out.splitlines())
    assert (status, first["id"], first["status"]) == (2, "a", "proved")
    assert [line["id"] for line in bad] == ["b", 3, 5, "c", "d", 8, 9, 10, 11]
    assert {line["status"] for line in bad} == {"error"}
    assert (last["id"], last["witness"]) == (7, {"δ": "1"})
    assert f"{path}:2: <claim>:1:" in err


@pytest.mark.parametrize(("claim", "expected"), [("x^2 >= 0", 0), ("x > 0", 1)])
def test_the_status_of_a_batch(run, tmp_path, claim, expected):
    path = tmp_path / "claims.jsonl"
    path.write_text(json.dumps({"claim": "1 < 2"}) + "\n" + json.dumps({"claim": claim}))
    assert run("--batch", path)[0] == expected
    batch = symbound.prove(batch=path)
    assert ([verdict.id for verdict in batch.results], bool(batch)) == ([1, 2], not expected)


def test_an_empty_batch_establishes_nothing(run, tmp_path):
    (tmp_path / "empty.jsonl").write_text("\n")
    assert run("--batch", tmp_path / "empty.jsonl")[0] == 2
