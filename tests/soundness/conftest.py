import pytest

import symbound
from symbound.checker import driver, explain


@pytest.fixture(autouse=True)
def _no_time_for_counterexamples(monkeypatch):
    """Whether a result is proved does not hang on the search that explains why it is not."""
    monkeypatch.setattr(driver, "_SECONDS_TO_REFUTE", 0.0)
    monkeypatch.setattr(driver, "_STEPS_SUGGESTED", 0)
    monkeypatch.setattr(explain, "_SECONDS_FOR_A_STEP", 0.0)


@pytest.fixture
def verdicts():
    """The status of each result of a path, or of a text that imports the basics."""

    def check(source):
        target = f"import basics\n{source}\n" if isinstance(source, str) else source
        return {result.name: result.status for result in symbound.check(target).results}

    return check
