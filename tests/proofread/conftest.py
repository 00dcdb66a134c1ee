import pytest

import symbound


@pytest.fixture
def proofread(tmp_path):
    """Proofread some LaTeX, and give its steps."""

    def run(text, **options):
        path = tmp_path / "notes.tex"
        path.write_text(text, encoding="utf-8")
        return symbound.proofread(path, **{"timeout": 30, "cache": False} | options).steps

    return run
