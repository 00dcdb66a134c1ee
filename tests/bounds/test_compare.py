import csv
import json

import pytest

import symbound
from symbound.cli import main


def test_crossings_are_exact_on_integers(bounded_by):
    slow, fast = bounded_by("3 / sqrt(m)"), bounded_by("c / m")
    table = symbound.compare(slow, fast, over=("m", 10, 10**6), set={"c": 100, "d": 1})
    (crossing,) = table.crossings
    assert (crossing.at, crossing.smaller) == (1112, "given#2")  # (100/3)^2 = 1111.1
    assert (table.points[0], table.points[-1]) == (10, 10**6)
    assert table.bounds[1].values[0] == 10


def test_a_real_constant(bounded_by):
    table = symbound.compare(bounded_by("c^2"), bounded_by("2 + 0*c"), over="c=1..3", points=3)
    assert table.bounds[0].values == [1, 4, 9]
    assert float(table.crossings[0].at) == pytest.approx(2**0.5, rel=1e-5)


def test_the_table_the_csv_and_the_plot(capsys, tmp_path, vc_text, vc_value):
    (tmp_path / "mine.sb").write_text(vc_text)
    line = f"compare {tmp_path}/mine.sb boosting --over m=1..1e6 --set d=10 --set delta=0.05 "
    line += f"--set N=50 --set boosting.gamma=0.2 --csv {tmp_path}/t.csv --plot {tmp_path}/p.svg"
    with pytest.raises(SystemExit) as stop:
        main([*line.split(), "--json"])
    first = json.loads(capsys.readouterr().out)["bounds"][0]
    assert (stop.value.code, first["values"][0]) == (0, None)  # m = 1 is below d
    ((low, high),) = first["vacuous"]
    assert int(low) == 10
    assert vc_value(int(high), 10, 0.05) >= 1 > vc_value(int(high) + 1, 10, 0.05)
    rows = list(csv.reader((tmp_path / "t.csv").read_text().splitlines()))
    assert rows[0] == ["m", "vc", "boosting"]
    assert float(rows[-1][1]) == pytest.approx(vc_value(10**6, 10, 0.05))
    assert "<svg" in (tmp_path / "p.svg").read_text()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"over": "m=10..100"}, "needs a value for N, c"),
        ({"over": "m"}, "NAME=LOW..HIGH"),
        ({"over": "m=100..10"}, "must be the smaller"),
        ({"over": "k=1..10"}, "no bound has a constant `k`"),
        ({"over": "m=1..10", "set": {"m": 3}}, "both a range"),
        ({"over": "m=1..2.5", "set": {"N": 3, "c": 1}}, "whole numbers"),
        ({"over": "m=1..9", "set": {"N": 3, "c": 1}, "plot": "x.doc"}, ".png"),
    ],
)
def test_bad_requests(arguments, message):
    with pytest.raises(symbound.InputError, match=message):
        symbound.compare("finite_class", **arguments)
