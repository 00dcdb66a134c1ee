"""A table that is read in pieces is the table that would be read whole."""

import random
import tracemalloc

import numpy as np
import pytest

from symbound.readers.tables import long_table
from symbound.readers.tables.sources import Layout, read_table
from symbound.readers.tables.text_table import parse_table
from symbound.support.errors import InputError

RANDOM = random.Random(0)
ROWS = [",".join(f"{RANDOM.uniform(-1, 1):.20f}" for _ in range(3)) for _ in range(900)]
PLAIN = "\n".join(ROWS) + "\n"
NAMED = "model,a,b,c\n" + "".join(f"hé{k},{row}\n" for k, row in enumerate(ROWS))
REGULAR = {
    "plain": (PLAIN, {}),
    "whole numbers": ("1,0,1\n0,0,1\n" * 450, {}),
    "title and blank lines": ("My losses\n\na,b,c\n" + PLAIN.replace("\n", "\n\n"), {}),
    "names": (NAMED, {}),
    "windows": (NAMED.replace("\n", "\r\n"), {}),
    "pandas": (",0,1,2\n" + "".join(f"{k},{row}\n" for k, row in enumerate(ROWS)), {}),
    "decimal commas": (PLAIN.replace(",", ";").replace(".", ","), {}),
    "labels": (NAMED, {"labels": "b"}),
    "skip": ("1,2\n3\n" + PLAIN, {"skip": 2}),
}
IRREGULAR = {
    "remark": PLAIN + "Measured on Monday\n",
    "comment": PLAIN + "# more\n" + PLAIN,
    "second header": "a,b,c\n" + PLAIN + "a,b,c\n" + PLAIN,
    "short row": PLAIN + "0.5,1\n" + PLAIN,
    "wider": PLAIN + PLAIN.replace("\n", ",1\n"),
    "other mark": PLAIN.replace(",", ";") + PLAIN.replace(",", ";").replace(".", ","),
    "total": NAMED + "total,1,2,3\n",
    "word among numbers": PLAIN + "x,1,2\n" + PLAIN,
}


@pytest.fixture
def path(tmp_path, monkeypatch):
    monkeypatch.setattr(long_table, "PIECE", 6000)
    return tmp_path / "t.csv"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
@pytest.mark.parametrize("name", REGULAR)
def test_pieces_give_the_same_table(path, name, encoding):
    text, options = REGULAR[name]
    path.write_bytes(text.encode(encoding))
    whole = parse_table(text, str(path), Layout(**options)).matrix
    pieced = long_table.read_in_pieces(str(path), Layout(**options))
    assert np.array_equal(pieced.values, whole.values)
    assert (pieced.skipped, pieced.labels) == (whole.skipped, whole.labels)
    assert (pieced.exact is None) == (whole.exact is None)
    assert pieced.rationals() == whole.rationals()
    assert [pieced.locate(k, 1) for k in range(900)] == [whole.locate(k, 1) for k in range(900)]


@pytest.mark.parametrize("name", IRREGULAR)
def test_what_changes_further_down_is_left_to_the_whole_reader(path, name):
    path.write_text(IRREGULAR[name], encoding="utf-8")
    assert long_table.read_in_pieces(str(path), Layout()) is None


def test_a_large_file_is_not_held_as_text_and_a_fault_in_it_has_its_line(path):
    path.write_text(PLAIN * 40)
    tracemalloc.start()
    try:
        table = read_table(path)
        assert (
            tracemalloc.get_traced_memory()[1] < 3 * table.values.nbytes < path.stat().st_size * 2
        )
    finally:
        tracemalloc.stop()
    path.write_text(PLAIN * 40 + "1,x,1\n")
    with pytest.raises(InputError, match=r"t\.csv:36001:2"):
        read_table(path)
