"""What people type and editors save; the limits; and text that has been mangled."""

import random
import re

import pytest

from symbound.support.errors import InputError
from symbound.syntax.limits import MAX_FILE_BYTES
from symbound.syntax.modules import Loader
from symbound.syntax.parsing import parse_tables
from symbound.syntax.parsing.blocks import Notation, Note
from symbound.syntax.parsing.parser import parse_expression
from symbound.syntax.printer import show
from symbound.syntax.text import read_source


@pytest.mark.parametrize(
    ("typed", "plain"),
    [
        ("0 ≤ δ ≠ σ ≥ λ", "0 <= delta != sigma >= lambda"),
        ("ε + ϵ + µ + Δ + ω₁ + ℓ(θ′) + π", "epsilon+epsilon+mu+Delta+omega1+l(theta')+pi"),
        ("a·b − c×d ** 2", "a*b - c*d^2"),
        ("√(x)^2 + √2/m + √f(x)", "sqrt(x)^2 + sqrt(2)/m + sqrt(f(x))"),
        ("x² + y¹⁰ + z⁻¹ + eˣ + 2ⁿ⁺¹", "x^2 + y^10 + z^(-1) + e^x + 2^(n+1)"),
        ("∀ x ∈ A: x ∉ ∅ ∧ A ⊆ B ⇒ ¬p", "forall x in A: not x in {} and A subset B => not p"),
        ("∃ f: ℤ × ℝ → ℝ: p", "exists f: int * real -> real: p"),
        ("∑[i ∈ 1…m] E[z ∼ D] 1e−3", "sum[i in 1..m] E[z ~ D] 1e-3"),
        ("\ufeffx\u00a0+\t\u2009y\r\n\u200b", "x + y"),
    ],
)
def test_symbols_mean_their_ascii(typed, plain):
    assert parse_expression(typed) == parse_expression(plain)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_encodings_change_nothing(tmp_path, encoding, line_end):
    text = "lemma t “Ünï”:\n  fix δ: real\n  show δ² ≥ 0\n"
    path = tmp_path / "a.sb"
    path.write_bytes(text.replace("\n", line_end).encode(encoding))
    module = Loader().load_path(path)
    assert module.digest == Loader().load_text(text).digest
    assert (module.entries[0].title, module.entries[0].statement.place.line) == ("Ünï", 3)


@pytest.mark.parametrize(
    ("text", "encoding"),
    [("# café – µ", "cp1252"), ("lemma downδ: fix n", "utf-8"), ("^*.\n\\end{a", "ascii")],
)
def test_windows_1252_is_read_and_utf_8_is_never_taken_for_another(tmp_path, text, encoding):
    path = tmp_path / "a.sb"
    path.write_bytes(text.encode(encoding))
    assert read_source(path) == text


def test_quotations_are_raw():
    module = Loader().load_text(
        'note """δ ≤ "1" # \\n\nlemma"""\nnotation "mine" R(m, A) := "\\hat R"'
    )
    (note,), (notation,) = module.blocks_of("note"), module.blocks_of("notation")
    assert note == Note('δ ≤ "1" # \\n\nlemma', place=note.place)
    assert notation == Notation("mine", "R", ("m", "A"), "\\hat R", place=notation.place)


def lemma(claim, before=""):
    return f"lemma t: fix x: real, m: int {before} show {claim}"


LONG = {
    "sum": lambda n: "+".join(["x"] * n) + " > 0",
    "chain": lambda n: "<".join(["x"] * n),
    "brackets": lambda n: "(" * n + "true" + ")" * n,
    "power": lambda n: "^".join(["x"] * n) + " > 0",
    "set": lambda n: "x in {" + ",".join(["1"] * n) + "}",
    "binders": lambda n: "".join(f"sum[i{k} in 1..m] " for k in range(n)) + "i0 > 0",
}


@pytest.mark.parametrize("kind", LONG)
def test_depth(kind):
    assert show(Loader().load_text(lemma(LONG[kind](490))).entries[0].statement.claim)
    with pytest.raises(InputError, match="the limit is 500 levels"):
        Loader().load_text(lemma(LONG[kind](20_000)))


DOUBLINGS = "let a0 := x " + " ".join(f"let a{k + 1} := a{k} + a{k}" for k in range(60))
PAIRINGS = "".join(f"define d{k + 1}(T: type, x: T) := d{k}(d{k}(x))\n" for k in range(9))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (lemma("x < 1e999999999"), "this numeral is too large"),
        (lemma("x < " + "9" * 5000), "this numeral is too large"),
        (lemma("x < 1e" + "9" * 5000), "this numeral is too large"),
        ("#" * (MAX_FILE_BYTES + 1), "the limit is 1,000,000 bytes"),
        (lemma("true", DOUBLINGS), "this term is too large"),
        (lemma("ind(0 < " * 60 + "x" + " < 1)" * 60 + " > 0"), "this term is too large"),
        ("define d0(T: type, x: T) := (x, x)\n" + PAIRINGS, "this term is too large"),
        (lemma("true") + " have true" * 60, "this proof is nested too deeply"),
    ],
    ids=range(8),
)
def test_other_limits(text, message):
    with pytest.raises(InputError, match=message):
        Loader().load_text(text)


PROOF = """
  induction m from 1 over c
  case 0 by a(x := 1), b
  obtain y in A: h: y > 0
    calc x² = √y by c
      <= 2
  take x, y example m := table(1: 2, else: 0)
"""


def test_mangled_text_is_read_or_refused(statements):
    rng = random.Random(7)
    blocks = re.split(r"\n(?=define|lemma|theorem|corollary|derive)", statements)
    vocabulary = [block for block in blocks if block.startswith("define")][:6]
    pieces = re.findall(r"\s+|\w+|\S", statements + PROOF) + list('\0\ud800²⁻√∅"“\\ᵢ①\t')
    outcomes = set()
    for _ in range(500):
        text = re.findall(r"\s+|\w+|\S", rng.choice(blocks) + rng.choice(["", "", PROOF]))
        for _ in range(rng.randint(1, 2)):
            at = rng.randrange(len(text))
            text[at : at + rng.randint(0, 2)] = rng.choices(pieces, k=rng.randint(0, 2))
        try:
            Loader().load_text("\n".join([*vocabulary, "".join(text)]))
            outcomes.add("read")
        except InputError as error:
            assert error.place.line > 0
            outcomes.add("refused")
    assert outcomes == {"read", "refused"}


def test_a_bad_cache_costs_only_time(tmp_path, monkeypatch):
    good = parse_tables.tables()
    builds = []
    monkeypatch.setattr(parse_tables, "_build", lambda grammar: builds.append(grammar) or good)
    monkeypatch.setenv("SYMBOUND_CACHE", str(tmp_path / "cache"))
    load = parse_tables.tables.__wrapped__
    assert (load(), load(), len(builds)) == (good, good, 1)
    (path,) = (tmp_path / "cache").iterdir()
    path.write_bytes(path.read_bytes().replace(b'"+"', b'"-"'))
    assert (load(), len(builds)) == (good, 2)
    monkeypatch.setenv("SYMBOUND_CACHE", str(path / "under a file"))
    assert (load(), len(builds)) == (good, 3)
