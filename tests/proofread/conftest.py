import pytest

import symbound
from symbound.checker.proofreading.slips import SlipSearch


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
