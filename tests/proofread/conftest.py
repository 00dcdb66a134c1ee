from contextlib import suppress

import pytest

import symbound
from symbound.api.proofread import read_documents
from symbound.checker.proofreading.faults.slips import SlipSearch
from symbound.checker.proofreading.judging import StepJudge
from symbound.checker.proofreading.step_prover import StepProver
from symbound.support.errors import InputError


@pytest.fixture
def proofread(tmp_path):
    """Proofread some LaTeX, and give its steps."""

    def run(text, **options):
        path = tmp_path / "notes.tex"
        path.write_text(text, encoding="utf-8")
        return symbound.proofread(path, **{"timeout": 30, "cache": False} | options).steps

    return run


@pytest.fixture
def without_slips(monkeypatch):
    """The search for a slip takes most of the time of a false step."""
    monkeypatch.setattr(SlipSearch, "finding", lambda *_: None)
    monkeypatch.setattr(SlipSearch, "misprinted", lambda *_: None)


@pytest.fixture
def judge(tmp_path):
    """The judge of a step that comes after some prose."""

    def run(step, prose):
        path = tmp_path / "notes.tex"
        path.write_text(rf"{prose} Then \[ {step} \]")
        return StepJudge(list(read_documents([path]).steps.values())[-1])

    return run


@pytest.fixture
def steps_of(tmp_path):
    """The steps of a text, with something in the place of its `@`."""

    def read(text, filling=""):
        text = text.replace("@", filling).replace(r"\] ", "\\] \n%\n%\n%\n")
        (path := tmp_path / "notes.tex").write_text(text, encoding="utf-8")
        return list(read_documents([path]).steps.values())

    return read


@pytest.fixture(scope="module")
def step_prover():
    return StepProver()


@pytest.fixture
def assert_only_the_first_follows(steps_of, step_prover):
    """Of two things in the place of a text's `@`, only one makes its last step follow."""

    def run(text, true, false):
        assert StepJudge(steps_of(text, true)[-1]).proof(step_prover, 20)
        with suppress(InputError):
            assert not StepJudge(steps_of(text, false)[-1]).proof(step_prover, 0.6)

    return run


@pytest.fixture
def proof(judge, step_prover):
    """The finding, if a step follows in a document that has matrices. No slip is sought."""

    def run(step, prose="Let $Z$ be a matrix."):
        try:
            return judge(step, prose).proof(step_prover, 15)
        except InputError:
            return None

    return run
