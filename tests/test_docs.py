"""Every example in the README, in docs/ and in the docstrings is run.

The blocks of a page run in order, in a folder with copies of examples/ and proofs/:

    sb          must be accepted by `symbound check`; marked `unchecked`, it need only load
    console     each `$ symbound ...` line is run, and the lines under it must appear in its
                output in that order; `...` stands for anything within a line
    python      a doctest
    file=NAME   after any language, saves the block under that name
"""

import doctest
import importlib
import io
import re
import shlex
import shutil
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import dataclass
from pathlib import Path

import pytest

import symbound
from symbound.cli import main
from symbound.syntax.modules import Loader

ROOT = Path(__file__).resolve().parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
MODULES = [
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__")
    for path in sorted((ROOT / "symbound").rglob("*.py"))
    if ">>> " in path.read_text()
]
FENCE = re.compile(r"^```(.*)\n((?s:.*?))^```$", re.MULTILINE)
OPTIONS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE


@dataclass
class Block:
    words: list[str]
    text: str
    line: int

    @property
    def file(self):
        return next((w.removeprefix("file=") for w in self.words if w.startswith("file=")), None)


def blocks_of(text):
    for match in FENCE.finditer(text):
        yield Block(match[1].split() or ["text"], match[2], text.count("\n", 0, match.start()) + 1)


def faults_of(text, name):
    """What is wrong with a page's examples, which run in the current folder."""
    names = {}
    for block in blocks_of(text):
        if block.file:
            Path(block.file).parent.mkdir(parents=True, exist_ok=True)
            Path(block.file).write_text(block.text)
        if block.words[0] == "sb":
            faults = sb_faults(block)
        elif block.words[0] == "console":
            faults = console_faults(block.text)
        elif block.words[0] == "python" and not block.file:
            faults = python_faults(block, name, names)
        else:
            continue
        yield from (f"{name}:{block.line}: {fault}" for fault in faults)


def sb_faults(block):
    try:
        if "unchecked" in block.words:
            Loader().resolve(block.file or block.text)
        elif not (report := symbound.check(block.file or block.text)):
            yield str(report)
    except symbound.InputError as error:
        yield str(error)


def console_faults(text):
    before, *sessions = re.split(r"^\$ ", text.replace("\\\n", " "), flags=re.MULTILINE)
    if before:
        yield "a console block starts with `$ `"
    for session in sessions:
        command, *expected = session.splitlines()
        program, *arguments = shlex.split(command, comments=True)
        if program != "symbound":
            yield f"only symbound is run, not `{command}`"
            continue
        status, output = run(arguments)
        if missing := first_missing(expected, output):
            yield f"`{command}` did not print\n{missing}\nbut\n{output}"
        elif status and not expected:
            yield f"`{command}` exits with {status}\n{output}"
        elif status == 2 and not any("error" in line for line in expected):
            yield f"`{command}` is bad input\n{output}"


def run(arguments):
    output = io.StringIO()
    with redirect_stdout(output), redirect_stderr(output), pytest.raises(SystemExit) as stop:
        main(arguments)
    return stop.value.code, output.getvalue()


def first_missing(expected, output):
    """Runs of spaces count as one, since columns widen as the library grows."""
    position, output = 0, re.sub(" +", " ", output)
    for line in expected:
        pieces = re.sub(" +", " ", line.strip()).split("...")
        found = re.compile(".*?".join(map(re.escape, pieces))).search(output, position)
        if not found:
            return line
        position = found.end()
    return None


def python_faults(block, page, names):
    test = doctest.DocTestParser().get_doctest(block.text, names, page, page, block.line)
    if not test.examples:
        yield "a python block is a doctest, with `>>>`"
    yield from doctest_faults(test)
    names.update(test.globs)


def doctest_faults(test):
    faults = []
    doctest.DocTestRunner(verbose=False, optionflags=OPTIONS).run(
        test, out=faults.append, clear_globs=False
    )
    return faults


@pytest.fixture
def folder(tmp_path, monkeypatch):
    for name in ("examples", "proofs"):
        shutil.copytree(ROOT / name, tmp_path / name)
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_examples_of_a_page(page, folder):
    if faults := list(faults_of(page.read_text(), page.name)):
        pytest.fail("\n\n".join(faults), pytrace=False)


@pytest.mark.parametrize("module", MODULES)
def test_the_examples_in_docstrings(module, folder):
    tests = doctest.DocTestFinder().find(importlib.import_module(module))
    assert any(test.examples for test in tests)
    if faults := [fault for test in tests for fault in doctest_faults(test)]:
        pytest.fail("\n".join(faults), pytrace=False)


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", FENCE.sub("", page.read_text()), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def test_links_lead_somewhere():
    broken = []
    for page in PAGES:
        prose = re.sub(r"`[^`]*`", "``", FENCE.sub("", page.read_text()))
        for link in re.findall(r"\]\((?!https?:)([^)\s]+)\)", prose):
            file, _, anchor = link.partition("#")
            target = page.parent / file if file else page
            if not target.exists() or (anchor and anchor not in anchors_of(target)):
                broken.append(f"{page.name}: {link}")
    assert not broken


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text()
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme] == []


@pytest.mark.parametrize(
    "wrong",
    [
        "```sb\nlemma a: fix x: real  show x >= 0\n```",
        "```sb unchecked\nlemma a: show\n```",
        "```console\n$ symbound list 1.7\nerm_excess\ngeneralization ... (1)\n```",
        "```console\n$ symbound show nothing_like_it\n```",
        "```python\n>>> 1 + 1\n3\n```",
        "```python\nimport symbound\n```",
    ],
)
def test_a_wrong_example_is_caught(wrong):
    assert len(list(faults_of(wrong, "page"))) == 1
