"""What was released keeps working. `surface.json` was recorded from commit fb96bd5."""

import json
from pathlib import Path

import pytest
from released import surface

import symbound

HERE = Path(__file__).parent
RELEASED = json.loads((HERE / "surface.json").read_text())


@pytest.mark.parametrize("path", sorted((HERE / "drafts").glob("*.sb")), ids=lambda p: p.stem)
def test_a_file_that_was_accepted_stays_accepted(path):
    report = symbound.check(path)
    assert report.ok, str(report)
    assert "proved" in {result.status for result in report.results}


@pytest.mark.parametrize("name", RELEASED["parameters"])
def test_a_function_keeps_its_parameters(name):
    then, now = RELEASED["parameters"][name], surface.parameters(name)
    positional = [p for p in then if p[1] != "KEYWORD_ONLY"]
    assert now[: len(positional)] == positional
    assert all(parameter in now for parameter in then)
    assert all(default is not None for *_, default in (p for p in now if p not in then))


@pytest.mark.parametrize("name", RELEASED["flags"])
def test_a_command_keeps_its_flags(name):
    assert set(RELEASED["flags"][name]) <= set(surface.flags(name))


@pytest.mark.parametrize("call", RELEASED["fields"])
def test_a_result_keeps_its_fields(call):
    assert set(RELEASED["fields"][call]) - surface.fields(surface.CALLS[call]()) == set()


@pytest.mark.parametrize("module", RELEASED["library"])
def test_the_library_keeps_its_names(module):
    assert set(RELEASED["library"][module]) <= set(surface.library()[module])
