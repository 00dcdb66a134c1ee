"""The rules of docs/architecture.md that import-linter cannot check."""

import ast
import re
from collections import Counter
from pathlib import Path

import pytest

import symbound

PACKAGE = Path(symbound.__file__).parent
SOURCES = {
    path.relative_to(PACKAGE).as_posix(): path.read_text(encoding="utf-8")
    for path in PACKAGE.rglob("*.py")
}


def files_with(pattern):
    return sorted(name for name, text in SOURCES.items() if re.search(pattern, text))


def repeated(names):
    return {name for name, count in Counter(names).items() if count > 1}


def test_a_class_name_has_one_meaning():
    nodes = (node for text in SOURCES.values() for node in ast.parse(text).body)
    assert not repeated(node.name for node in nodes if isinstance(node, ast.ClassDef))


def test_a_file_name_has_one_meaning():
    # A command has its name in cli/ and api/, and each has a report.
    names = (Path(name).name for name in SOURCES if not name.startswith("cli/"))
    assert repeated(names) == {"__init__.py", "report.py"}


def test_no_folder_is_long():
    sizes = Counter(Path(name).parent for name in SOURCES if not name.endswith("__init__.py"))
    assert max(sizes.values()) <= 15


def test_only_the_budget_reads_the_clock():
    assert files_with(r"\b(import time|from time import)\b") == ["support/budget.py"]


@pytest.mark.parametrize(("word", "most"), [("tanh", 5), ("prod", 10)])
def test_a_built_in_is_named_in_few_files(word, most):
    assert len(files_with(rf"(?i)\b{word}(\b|_)")) <= most
