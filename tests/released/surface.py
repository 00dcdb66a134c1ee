"""What a program can see of symbound. `python surface.py` prints it, to record a release."""

import inspect
import json
import sys
from pathlib import Path

import click

import symbound
from symbound.cli import _symbound

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
FUNCTIONS = "check compare derive latex list plot prove rademacher show verify".split()  # noqa: SIM905
FALSE = "lemma square: fix x: real  show x^2 >= x"
ERM = {"c": 1, "delta": 0.05}


def _batch():
    return symbound.prove(batch=Path(__file__).with_name("batch.jsonl"))


def _error():
    try:
        return symbound.check("lemma typo: fix m: real  show 2m >= m")
    except symbound.InputError as error:
        return error


# Between them these fill every field, so that the objects inside are seen too.
CALLS = {
    "check": lambda: symbound.check(FALSE),
    "check tex": lambda: symbound.check(EXAMPLES / "chains.tex"),
    "prove true": lambda: symbound.prove("x^2 >= 0"),
    "prove false": lambda: symbound.prove("1/m <= 1", "m >= 0", ints="m"),
    "prove batch": _batch,
    "derive": lambda: symbound.derive("erm_excess", set=ERM | {"m": 10_000, "Rhat": 0.02}),
    "derive chains": lambda: symbound.derive("svm"),
    "derive solve": lambda: symbound.derive(
        "erm_excess", set=ERM | {"Rhat": 0.02}, solve="m", target=0.1
    ),
    "compare": lambda: symbound.compare(
        "vc_generalization",
        "boosting",
        over="m=10..1e6",
        set={"d": 10, "N": 50, "gamma": 0.25, "delta": 0.05},
    ),
    "verify false": lambda: symbound.verify(FALSE, models=20),
    "verify held": lambda: symbound.verify("massart", models=30, sharpness=True),
    "latex": lambda: symbound.latex("scale_shift"),
    "plot": lambda: symbound.plot(),
    "rademacher": lambda: symbound.rademacher(EXAMPLES / "losses.csv", bound="erm_excess", set=ERM),
    "rademacher draws": lambda: symbound.rademacher(EXAMPLES / "losses.csv", draws=200),
    "list": lambda: symbound.list("1.6"),
    "show": lambda: symbound.show("scale_shift", uses=True),
    "error": _error,
}


def fields(value, path="result"):
    """Every public attribute and JSON field that can be reached from a result, as a path."""
    if isinstance(value, list | tuple):
        return {found for item in value for found in fields(item, f"{path}[]")}
    if isinstance(value, str) or not type(value).__module__.startswith("symbound"):
        return set()
    found = _keys(value.to_json(), f"{path}.to_json()") if hasattr(value, "to_json") else set()
    for name in set(dir(value)) - set(dir(Exception)):
        if name.startswith("_repr_") or name in ("__bool__", "__len__", "__iter__", "__getitem__"):
            found.add(f"{path}.{name}")
        elif not name.startswith("_"):
            found |= {f"{path}.{name}", *fields(getattr(value, name), f"{path}.{name}")}
    return found


def _keys(data, path):
    if isinstance(data, list | tuple):
        return {found for item in data for found in _keys(item, f"{path}[]")}
    if not isinstance(data, dict):
        return set()
    return {
        found
        for key, item in data.items()
        for found in (f"{path}.{key}", *_keys(item, f"{path}.{key}"))
    }


def parameters(name):
    """In order: the name, how it is passed, and its default."""
    return [
        [p.name, p.kind.name, None if p.default is p.empty else repr(p.default)]
        for p in inspect.signature(getattr(symbound, name)).parameters.values()
    ]


def flags(name):
    command = _symbound.get_command(click.Context(_symbound), name)
    return sorted(
        flag
        for option in command.params
        for flag in (*option.opts, *option.secondary_opts)
        if flag.startswith("-")
    )


def library():
    """The names of each library file."""
    found = {}
    for result in symbound.list().results:
        found.setdefault(result.module, []).append(result.name)
    return found


if __name__ == "__main__":
    surface = {
        "parameters": {name: parameters(name) for name in FUNCTIONS},
        "flags": {name: flags(name) for name in FUNCTIONS},
        "fields": {name: sorted(fields(call())) for name, call in CALLS.items()},
        "library": library(),
    }
    json.dump(surface, sys.stdout, indent=1)
