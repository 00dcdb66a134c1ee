from pathlib import Path

import pytest

from symbound.syntax import modules
from symbound.syntax.modules import Loader
from symbound.syntax.parsing.parser import parse_expression

VARIABLES = """
define twice(T: type, h: T -> T, t: T) := h(h(t))
lemma context:
  fix Z: type, m, n: int, x, y: real, p, q: bool, z: Z, u, v: vec, S: seq Z, w: Z * real
  fix A: set real, I: set int, F: set (Z -> real), D: dist Z, Q: dist (Z * real)
  fix f: Z -> real, g: real -> real, P: seq (dist Z), M: seq vec
  show true
"""


@pytest.fixture(scope="session")
def scope():
    return Loader().load_text(VARIABLES).entries[-1].scope


@pytest.fixture(scope="session")
def read(scope):
    return lambda text, sort=None: scope.term(parse_expression(text), sort)


@pytest.fixture(scope="session")
def statements():
    return (Path(__file__).parent.parent / "data" / "statements.sb").read_text()


@pytest.fixture
def small_library(tmp_path, monkeypatch):
    """A library of three files stands in for the shipped one."""
    folder = tmp_path / "shipped"
    folder.mkdir()
    (folder / "axioms.sb").write_text("axiom one [auto]: show 1 = 1\n")
    (folder / "basics.sb").write_text(
        "import axioms\n"
        "define R(x: real) := x + 1\n"
        "define hinge(t: real) := max(0, 1 - t)\n"
        "define convex(g: real -> real) := g(0) <= g(1)\n"
        'lemma fact "A fact" [auto R(x)] [rewrite]:\n  fix x: real\n  show R(x) > x\n  by R\n\n'
        "# about the next one\n"
        "lemma broken:\n  show true\n  by (\n"
    )
    (folder / "learning.sb").write_text("import basics\n")
    monkeypatch.setattr(modules, "library_folder", lambda: folder)
    return folder
