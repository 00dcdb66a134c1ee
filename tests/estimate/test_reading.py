"""Tables as people save them: the same numbers, or an error that says what to do."""

import io
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from symbound import InputError, rademacher
from symbound.readers.tables import splitting
from symbound.readers.tables.sources import Layout, as_table, read_table
from symbound.readers.tables.splitting import refuse_unreadable
from symbound.readers.tables.text_table import parse_table
from symbound.support.files import as_text

CLEAN = "0.5,1,-0.25\n1,0.125,0.1\n0,0,1\n"
ENTRIES = [[Fraction(cell) for cell in line.split(",")] for line in CLEAN.split()]
NAMED = "".join(f"h{n},{line}\n" for n, line in enumerate(CLEAN.split()))
GERMAN = CLEAN.replace(",", ";").replace(".", ",")


def parse(content, **layout):
    content = content.encode() if isinstance(content, str) else content
    refuse_unreadable(content, len(content), "t.csv")
    text = as_text(io.BufferedReader(io.BytesIO(content))).read()
    return parse_table(text, "t.csv", Layout(**layout)).matrix


SAME = {
    "clean": CLEAN,
    "no last newline": CLEAN.strip(),
    "decimal commas": GERMAN,
    "decimal commas and tabs": GERMAN.replace(";", "\t"),
    "decimal commas and spaces": GERMAN.replace(";", " "),
    "quoted decimal commas": '"' + GERMAN.strip().replace(";", '","').replace("\n", '"\n"') + '"',
    "declared delimiter": "sep=;\n" + GERMAN,
    "aligned": " " + CLEAN.replace(",", "   "),
    "comma and space": CLEAN.replace(",", ", "),
    "bom": "\ufeff" + CLEAN,
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "utf-16": CLEAN.encode("utf-16"),
    "utf-16 unmarked": CLEAN.encode("utf-16-be"),
    "windows-1252": ("Modèle,é,b,c\n" + NAMED).encode("cp1252"),
    "blank rows": "\n" + CLEAN.replace("\n", "\n\n,,\n"),
    "margins": "," + CLEAN.strip().replace("\n", ",,\n,") + ",,",
    "title": "Losses of 3 models, 2024\n\n" + CLEAN,
    "title with a number": "Run,7\n" + CLEAN,
    "padded title and header": "Losses;;\na;b;c\n" + GERMAN,
    "title among spaces": "Losses on the test set\n" + CLEAN.replace(",", " "),
    "title as wide as the table": "Losses, run A, June, final\n,0,1,2\n" + NAMED,
    "header": "z1,z2,z3\n" + CLEAN,
    "row names": NAMED,
    "both": "model,z1,z2,z3\n" + NAMED,
    "r": '"V1" "V2" "V3"\n' + NAMED.replace(",", " "),
    "numbers for a header": ",10,20,30\n" + NAMED,
    "names on the right": "a,b,c,model\n" + CLEAN.replace("\n", ",tree\n"),
    "comments": "# saved by numpy\n" + CLEAN + "# end\n",
    "remark": CLEAN + "\nSource: our own runs\n",
    "spellings": "+.5,TRUE,−1/4\n1.,1.25E-1,1e-01\nfalse,-0,01\n",
}


@pytest.mark.parametrize("content", SAME.values(), ids=SAME)
def test_the_same_table(content):
    table = parse(content)
    assert table.rationals() == ENTRIES
    assert table.values.tolist() == [[float(x) for x in row] for row in ENTRIES]


@pytest.mark.parametrize("options", [{}, {"sep": ";", "decimal": ","}, {"sep": "\t"}], ids=str)
@pytest.mark.parametrize("index", [True, False])
@pytest.mark.parametrize("header", [True, False])
@pytest.mark.parametrize("kind", ["floats", "bits", "integers"])
def test_what_pandas_writes(kind, header, index, options):
    rng = np.random.default_rng(0)
    matrix = {
        "floats": rng.normal(size=(3, 4)),
        "bits": rng.integers(0, 2, size=(5, 6)),
        "integers": rng.integers(-4, 5, size=(9, 10)),
    }[kind]
    text = pd.DataFrame(matrix).to_csv(header=header, index=index, **options)
    table = parse(text)
    assert table.values.tolist() == matrix.tolist()
    assert len(table.skipped) == header + index


@pytest.mark.parametrize("shape", [(1, 1), (1, 4), (4, 1), (2, 2)])
def test_small_frames_and_a_second_round_trip(shape):
    matrix = np.random.default_rng(0).integers(0, 2, size=shape)
    text = pd.DataFrame(matrix).to_csv()
    assert parse(text).values.tolist() == matrix.tolist()
    frame = pd.read_csv(io.StringIO(text))
    assert as_table(frame).values.tolist() == matrix.tolist()
    assert parse(frame.to_csv()).values.tolist() == matrix.tolist()


@pytest.mark.parametrize(
    "text", ["1,2,3\n4,5,6", "0,1\n1,0", "0,1,2,3", "0\n1\n2\n3", "1,5\n2,25", "1,0\n2,1\n3,1"]
)
def test_data_that_only_looks_like_decoration(text):
    assert parse(text).values.tolist() == [list(map(int, r.split(","))) for r in text.split()]


@pytest.mark.parametrize(
    ("text", "flag", "layout", "entries"),
    [
        ("0,1,2\n3,4,5", "--no-header", {"header": False}, [[0, 1, 2], [3, 4, 5]]),
        ("0,1,2\n3,4,5", "--header", {"header": True}, [[3, 4, 5]]),
        ("1,x,3\n4,5,6", "--header", {"header": True}, [[4, 5, 6]]),
        (",2,3\n0,5,6", "--header", {"header": True}, [[5, 6]]),
        ("0,7\n1,3\n2,9", "--row-names", {"row_names": True}, [[7], [3], [9]]),
        ("0,7\n1,3\n2,9", "--no-row-names", {"row_names": False}, [[0, 7], [1, 3], [2, 9]]),
        ("a,1\nTotal,1", "--row-names", {"row_names": True}, [[1], [1]]),
        ("1,250;2\n3;4", "--decimal", {"decimal": ","}, [[1.25, 2], [3, 4]]),
        ("1.250;2\n3;4", "--decimal", {"decimal": ","}, [[1250, 2], [3, 4]]),
        ("0,05\n1,5", "--decimal", {"decimal": ","}, [[0.05], [1.5]]),
        ("0,05\n1,5", "--delimiter", {"delimiter": ","}, [[0, 5], [1, 5]]),
        ("loss\n0,75\n1,5", "--decimal", {"decimal": ","}, [[0.75], [1.5]]),
        ("2024\n1,5\n3,4", "--skip", {"skip": 1}, [[1, 5], [3, 4]]),
    ],
)
def test_an_ambiguous_file_names_its_flag(text, flag, layout, entries):
    with pytest.raises(InputError, match=flag):
        parse(text)
    assert parse(text, **layout).values.tolist() == entries


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("1,2,3\n4,5\n7,8,9", "t.csv:2:3: this row has 2 cells, but other rows have 3"),
        ("1,2\n4,5,6\n7,8", "t.csv:2:3: this row has 3 cells, but other rows have 2"),
        ("h1,1\nh2,5,6\nh3,7,8", "t.csv:1:3: this row has 2 cells"),
        ("h1,1,2\nh2,5,6\nh3", "t.csv:3:2: this row has 1 cell"),
        ("a,b\n\n1,2\n3,", "t.csv:4:2: row 2, column 2 is empty"),
        ("a,b,c\n1,2,\n3,4,", "t.csv:2:3: row 1, column 3 is empty"),
        ("5,7\n,4", "t.csv:2:1: row 2, column 1 is empty"),
        ("nan,nan\n1,2", "t.csv:1:1: row 1, column 1 is 'nan', not a finite number"),
        ("1,2\n#N/A,2", "t.csv:2:1: row 2, column 1 is '#N/A'"),
        ("nan,2\nnan,5", "t.csv:1:1: row 1, column 1 is 'nan'"),
        ("1,2\n3,-Inf", "t.csv:2:2: row 2, column 2 is '-Inf', not a finite number"),
        ("1,2\n3,1e999", "t.csv:2:2: entries may be at most 1e+290"),
        ("1,2\n3,1e-999999999", "not a number"),
        ("1,2\n3,1_0", "not a number"),
        ("1,2\n3,1/0", "not a number"),
        ("1;2\n3;" + "7" * 5000, "not a number"),
        ("0,5;1\n0.5;1", "t.csv:2:1: row 2, column 1 is '0.5', but the decimal mark is ','"),
        ('1,2\n"3,4\n5,6\n', "t.csv:2: a quote on this line is not closed"),
        ("", "no numbers"),
        ("a,b\n", "no row of numbers"),
        (b"PK\x03\x04junk", "zip archive"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\0\0\0\0\0", "neither a text table"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_refusals(content, message):
    with pytest.raises(InputError) as refusal:
        parse(content)
    assert message in str(refusal.value)


@pytest.mark.parametrize("limit", ["MOST_BYTES", "MOST_CELLS", "MOST_LINES"])
@pytest.mark.parametrize("delimiter", ", ")
def test_limits(monkeypatch, limit, delimiter):
    monkeypatch.setattr(splitting, limit, 100)
    with pytest.raises(InputError, match=r"numpy\.save"):
        parse(f"1{delimiter}2\n" * 200)


def test_npy(tmp_path):
    file = tmp_path / "a.npy"
    np.save(file, np.array(ENTRIES, dtype=">f4").T)
    assert isinstance(read_table(file).values.base, np.memmap)
    assert rademacher(file, transpose=True).estimate == pytest.approx(rademacher(ENTRIES).estimate)
    whole = file.read_bytes()
    for damaged in (whole[:-5], whole[:40], whole.replace(b"shape", b"sh'pe")):
        file.write_bytes(damaged)
        with pytest.raises(InputError, match=r"cannot read this \.npy"):
            read_table(file)
    np.save(file, np.array(ENTRIES, dtype=object))
    with pytest.raises(InputError, match=r"cannot read this \.npy"):
        read_table(file)
    for unreadable in (tmp_path, tmp_path / "absent.csv"):
        with pytest.raises(InputError, match="cannot read this file"):
            read_table(unreadable)


PIECES = ["0", "1", "2", "3", "1.5", "-", "e", "999", "x", "nan", "/", ".", '"', "#", "Unnamed: 0"]
PIECES += [",", ",", ";", "\t", " ", "|", "\n", "\n", "\r", "\0", "\ufeff", "²", "id", "sep="]


@settings(max_examples=600, derandomize=True, deadline=None, database=None)
@given(
    st.lists(st.sampled_from(PIECES), max_size=30).map("".join) | st.binary(max_size=30),
    st.fixed_dictionaries(
        {},
        optional={
            "header": st.booleans(),
            "row_names": st.booleans(),
            "decimal": st.sampled_from(".,"),
            "labels": st.sampled_from(["1", "2", "x"]),
        },
    ),
)
def test_any_bytes_give_a_table_or_an_input_error(content, layout):
    try:
        table = parse(content, **layout)
    except InputError:
        return
    assert table.values.size
    assert [[float(x) for x in row] for row in table.rationals()] == table.values.tolist()
