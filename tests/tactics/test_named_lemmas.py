import ast
from pathlib import Path

import pytest

import symbound
from symbound.syntax.modules import Loader
from symbound.tactics.lemmas import Lemmas, MissingLemmaError
from symbound.tactics.named_lemmas import BY_FILE, NAMED

PACKAGE = Path(symbound.__file__).parent


def results(module):
    return {entry.name for entry in module.visible() if entry.kind != "define"}


@pytest.mark.parametrize("file", BY_FILE)
def test_each_listed_lemma_is_in_its_file(file):
    assert BY_FILE[file] <= {entry.name for entry in Loader().library(file).entries}


def test_tactics_name_only_basic_lemmas():
    for_commands = BY_FILE["solving"] | BY_FILE["inversion"] | BY_FILE["proofreading"]
    assert NAMED - for_commands <= results(Loader().library("basics"))


def test_the_list_is_what_the_code_names():
    texts = {
        node.value
        for path in PACKAGE.rglob("*.py")
        if path.name != "named_lemmas.py"
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8")))
        if isinstance(node, ast.Constant) and isinstance(node.value, str)
    }
    # A plain word, such as "linear", is a lemma's name only by chance.
    named = {name for name in texts & results(Loader().library()) if "_" in name}
    assert named == NAMED


def test_a_name_that_is_not_listed_is_no_mere_dead_end():
    with pytest.raises(LookupError, match="not listed"):
        Lemmas([]).instance("exp_poss")
    with pytest.raises(MissingLemmaError):
        Lemmas([]).instance("exp_pos")
