"""What `verify` is given: its targets, and the values of `--set`."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from typing import Any

from symbound.api.target_lists import Target, flattened
from symbound.kernel.sorts import INT, VEC, Sort, set_of
from symbound.kernel.terms import Term, Var, num, subterms, var
from symbound.models.sampling.search_space import Fixed, Rows
from symbound.readers.settings import as_text, is_written, read_term, unknown_name
from symbound.readers.settings import read_settings as read_named
from symbound.support.errors import InputError, Place
from symbound.syntax.entries import Entry
from symbound.syntax.modules import Loader
from symbound.syntax.parsing import tree
from symbound.syntax.parsing.parser import parse_expression
from symbound.syntax.statements import Statement

Setting = str | Rows  # `.sb` text, or a matrix

MOST_ENTRIES = 250_000
_MOST_ATOMS = 64
_TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".npy", ".dat")


def select(targets: Iterable[Target | Iterable[Target]]) -> list[Entry]:
    """The results to run. The name of a result in an earlier target picks it out of that target."""
    loader = Loader()
    groups: list[tuple[list[Entry], list[Entry]]] = []  # a target's results, and those picked
    for target in flattened(targets):
        named = [(e, picked) for own, picked in groups for e in own if e.name == target]
        if named and not os.path.exists(target):
            named[-1][1].append(named[-1][0])
            continue
        found = [entry for _, own in loader.resolve(target) for entry in own]
        if len(found) == 1 and found[0].kind == "define" and found[0].name == target:
            raise InputError(f"`{target}` is a definition, so there is nothing to verify")
        groups.append(([entry for entry in found if entry.kind != "define"], []))
    entries = list(dict.fromkeys(entry for own, picked in groups for entry in picked or own))
    if not entries:
        raise InputError("there is no result here to verify: name a file, a folder or a theorem")
    return entries


def statement_of(entry: Entry) -> Statement | str:
    """The statement, or why a `derive` block has none."""
    if entry.kind != "derive":
        return entry.statement
    from symbound.checker.driver import Checker

    derived = Checker().derivation(entry)
    if not isinstance(derived, tuple):
        return f"no bound was derived: {derived.message}"
    return replace(derived[0], examples=entry.derivation.examples)


def _variables(entry: Entry) -> dict[str, Var]:
    return {x.name: x for x in entry.params}


def read_settings(given: Mapping[str, Any], entries: Sequence[Entry]) -> dict[str, Setting]:
    """The settings as text or rows, which can be sent to a cluster and read for each entry."""
    sorts: dict[str, list[Sort | None]] = {}
    for entry in entries:
        for name, x in _variables(entry).items():
            sorts.setdefault(name, []).append(x.sort)
        for name in entry.scope.types:
            sorts.setdefault(name, []).append(None)
    named = read_named(given)
    for name in (name for name in named if name not in sorts):
        raise unknown_name("--set: there is no variable", name, sorts)
    return {name: _setting(name, value, sorts[name]) for name, value in named.items()}


def _setting(name: str, value: object, sorts: list[Sort | None]) -> Setting:
    if is_written(value):
        text = as_text(value)
        is_file = os.path.isfile(text) or text.lower().endswith(_TABLE_SUFFIXES)
        if not (isinstance(value, str) and is_file and (VEC in sorts or set_of(VEC) in sorts)):
            return text
    from symbound.readers.tables.sources import as_table

    table = as_table(value)
    if table.values.size > MOST_ENTRIES:
        raise InputError(f"--set {name}: the matrix has more than {MOST_ENTRIES:,} entries")
    return table.rationals()


def _atoms(name: str, sort: Sort, text: str) -> tuple[Var, ...]:
    """The members of a type, given as their number or as `{a, b, c}`."""
    if text.isdecimal() and len(text) < 4:
        names = [f"{name.lower()}{k + 1}" for k in range(int(text))]
    else:
        expr = parse_expression(text, f"--set {name}")
        elements = expr.elements if isinstance(expr, tree.SetLiteral) else ()
        names = [element.name for element in elements if isinstance(element, tree.Name)]
        names = names if len(names) == len(elements) else []
    if not 0 < len(names) <= _MOST_ATOMS:
        advice = f"give a size from 1 to {_MOST_ATOMS}, or new names such as {{z1, z2}}"
        raise InputError(f"--set {name}: this is a type, so {advice}")
    return tuple(var(atom, sort) for atom in names)


def _length_of(entry: Entry, x: Var) -> Var | None:
    """The integer that says how many coordinates of `x` count."""
    integers = [n for n in entry.params if n.sort is INT]
    statement = entry.derivation if entry.kind == "derive" else entry.statement
    terms = [a.term for a in getattr(statement, "assumptions", ())]
    terms += [statement.claim] if isinstance(statement, Statement) else []
    calls = [t for term in terms for t in subterms(term) if x in t.args and t.symbol is not None]
    beside = [n for n in integers if any(n in call.args for call in calls)]
    return next(iter(beside or integers), None)


def fixed_by(settings: Mapping[str, Setting], entry: Entry) -> Fixed:
    """What the settings fix of one statement. A name that it lacks is for another."""
    scope, variables = entry.scope, _variables(entry)
    types: dict[Sort, tuple[Var, ...]] = {}
    for name, sort in entry.scope.types.items():
        if name in settings:
            text = settings[name]
            types[sort] = _atoms(name, sort, text if isinstance(text, str) else "")
            for atom in types[sort]:
                scope = scope.with_name(atom.name, atom, Place(f"--set {name}"))
    values: dict[Var, Term | Rows] = {}
    for name, x in variables.items():
        if isinstance(source := settings.get(name), str):
            values[x] = term = read_term(source, f"--set {name}", scope, x.sort, in_example=True)
            if x in term.free:
                raise InputError(f"--set {name}: the value cannot mention {name} itself")
    for name, x in variables.items():
        if name in settings and not isinstance(rows := settings[name], str):
            values[x] = rows = _shaped(x, rows)
            length, columns = _length_of(entry, x), num(len(rows[0]), INT)
            if length is not None and values.setdefault(length, columns) is not columns:
                raise InputError(
                    f"--set {name}: the matrix has {columns} columns, so {length.name} is {columns}"
                )
    return Fixed(values, types)


def _shaped(x: Var, rows: Rows) -> Rows:
    if x.sort is VEC and 1 in (len(rows), len(rows[0])):
        flat: list[Fraction] = [entry for row in rows for entry in row]
        return [flat]
    if x.sort is not set_of(VEC):
        raise InputError(f"--set {x.name}: a matrix gives a `set vec`, and one row gives a `vec`")
    return rows
