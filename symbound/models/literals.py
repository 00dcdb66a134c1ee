"""Values as an `example` line would give them."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import reduce
from itertools import groupby

from symbound.kernel import symbols as s
from symbound.kernel.sorts import BOOL, INT, REAL, Sort, set_of
from symbound.kernel.terms import Lam, Num, Term, Var, fresh, lam, num, substitute, var
from symbound.models.evaluation import sets
from symbound.models.evaluation.evaluate import Evaluator
from symbound.models.evaluation.expectation import outcomes
from symbound.models.evaluation.values import (
    NUMBERS,
    Closure,
    Described,
    Discrete,
    Listed,
    Lookup,
    Seq,
    is_flat,
    parts_of,
    with_parts,
)
from symbound.numeric.rigorous import EXACT, fraction
from symbound.numeric.truth import FALSE, TRUE, Unknown, Value
from symbound.syntax.printer import show, show_sort
from symbound.terms.constructors import finite_sequence
from symbound.terms.shapes import fresh_argument, is_call

_MOST_BITS = 3000  # of a number in a witness
_LONGEST_RUN, _DEEPEST = 16, 200


def rebuilt(context: Evaluator, sort: Sort, value: Value, total: bool = False) -> Value:
    """Copy a value as its text would read back, or raise `Unknown` if it has no exact text.

    Outside its entries a sequence becomes the context's `blank`, unless `total` is set.
    """
    if sort in NUMBERS and type(value) in EXACT:
        if value.numerator.bit_length() + value.denominator.bit_length() <= _MOST_BITS:
            return int(value.numerator) if value.denominator == 1 else value
    elif sort.is_variable or value is TRUE or value is FALSE:
        return value
    elif sort.args:
        context.spend(1)
        last = sort.args[-1]
        if isinstance(value, Seq):
            entries = sorted(value.entries.items())
            copies = {i: rebuilt(context, last, x, total) for i, x in entries}
            rest = rebuilt(context, last, value.default, total) if total else context.blank(last)
            return Seq(copies, rest)
        if sort.is_a("set") and not isinstance(value, Described):
            value = Listed(list(sets.sample(context, value)))
        elif sort.is_a("dist"):
            value = Discrete(outcomes(context, value))
        elif isinstance(value, Closure):
            value = replace(value, run=context.run, owner=None)
        elif sort.is_function and (keys := context.keys(sort.args[0])):
            value = Lookup({x: value(x) for x in keys}, value(keys[0]))
        if isinstance(value, tuple | Listed | Discrete | Closure | Lookup):
            return with_parts(value, [rebuilt(context, *p, total) for p in parts_of(sort, value)])
    raise Unknown("a value of the model cannot be written down exactly")


def unique_names(variables: Iterable[Var]) -> dict[Var, str]:
    """Variables that share a name are told apart by primes."""
    names: dict[Var, str] = {}
    for x in sorted(variables, key=lambda x: x.serial):
        name = x.name
        while name in names.values():
            name += "'"
        names[x] = name
    return names


class LiteralWriter:
    """Writes the values of one model. `taken` are names that no atom may have."""

    def __init__(
        self,
        context: Evaluator,
        taken: Iterable[str],
        atoms: Mapping[Sort, Sequence[Var]],
        total: bool,
    ) -> None:
        self.context, self.taken, self._atoms = context, set(taken), dict(atoms)
        self.total = total
        self.taken |= {atom.name for group in atoms.values() for atom in group}

    def atoms(self, sort: Sort) -> Sequence[Var]:
        if sort not in self._atoms:
            stem = "".join(filter(str.isalnum, sort.name)).lower() or "t"
            numbers = range(1, self.context.sizes.get(sort, 2) + 1)
            while stem[-1].isdigit() or any(f"{stem}{k}" in self.taken for k in numbers):
                stem += "_"
            self._atoms[sort] = [var(f"{stem}{k}", sort) for k in numbers]
            self.taken |= {atom.name for atom in self._atoms[sort]}
        return self._atoms[sort]

    def text(self, sort: Sort, value: Value) -> str:
        if sort in NUMBERS:
            return str(value)
        if not sort.args or isinstance(value, Closure):
            return show(self.term(sort, value), self.taken)
        first, last = sort.args[0], sort.args[-1]
        if sort.is_a("*"):
            return f"({self.text(first, value[0])}, {self.text(last, value[1])})"
        if isinstance(value, Listed):
            return "{" + ", ".join(dict.fromkeys(self.text(last, x) for x in value.items)) + "}"
        if isinstance(value, Discrete):
            weights: dict[str, Value] = {}
            for x, weight in value.outcomes:
                weights[self.text(last, x)] = weights.get(self.text(last, x), 0) + weight
            return f"dist({', '.join(f'{x}: {weight}' for x, weight in weights.items())})"
        if isinstance(value, Seq):
            return self._sequence(last, dict(value.entries), value.default)
        rows = [(self.text(first, key), self.text(last, x)) for key, x in value.entries.items()]
        if is_flat(first):
            rows[-1] = ("else", rows[-1][1])
        else:
            rows.append(("else", self.text(last, value.default)))
        if len({x for _, x in rows}) == 1:
            return self._constant(first, rows[0][1])
        return f"table({', '.join(f'{key}: {x}' for key, x in rows)})"

    def _constant(self, domain: Sort, text: str) -> str:
        name, inner = "x", set(re.findall(r"[\w']+", text))
        while name in self.taken or name in inner:
            name += "'"
        return f"(fun {name}: {show_sort(domain)} => {text})"

    def _sequence(self, sort: Sort, entries: dict[int, Value], default: Value) -> str:
        listed: list[str] = []
        while len(listed) + 1 in entries and not self.total:
            listed.append(self.text(sort, entries.pop(len(listed) + 1)))
        start = f"[{', '.join(listed)}]" if listed else "blank"
        if self.total:
            start = f"sequence{self._constant(INT, self.text(sort, default))}"
        return start + "".join(f"[{i} := {self.text(sort, x)}]" for i, x in entries.items())

    def term(self, sort: Sort, value: Value) -> Term:
        if sort in NUMBERS:
            return num(fraction(value), sort)
        if not sort.args:
            truth = s.TRUE() if value is TRUE else s.FALSE()
            return truth if sort is BOOL else self.atoms(sort)[value]
        first, last = sort.args[0], sort.args[-1]
        if sort.is_a("*"):
            return s.PAIR(self.term(first, value[0]), self.term(last, value[1]))
        if isinstance(value, Listed):
            parts = [s.SINGLETON(self.term(last, x)) for x in value.items]
            return reduce(s.UNION, parts) if parts else s.EMPTY.at(set_of(last))
        if isinstance(value, Discrete):
            points = finite_sequence([self.term(last, x) for x, _ in value.outcomes])
            weights = finite_sequence([self.term(REAL, w) for _, w in value.outcomes])
            return s.DISCRETE(num(len(value.outcomes), INT), points, weights)
        if isinstance(value, Seq):
            return self._sequence_term(sort, value)
        if isinstance(value, Closure):
            given = {x: self.term(x.sort, v) for x, v in value.parameters.items()}
            return _tidy(substitute(value.term, given))
        rows, x = list(value.entries.items()), fresh("x", first)
        result = self.term(last, rows.pop()[1] if is_flat(first) else value.default)
        for key, entry in reversed(rows):
            chosen = self.term(last, entry)
            if chosen is not result:
                result = s.IF(s.EQ(x, self.term(first, key)), chosen, result)
        return lam(x, result)

    def _sequence_term(self, sort: Sort, value: Seq) -> Term:
        """Each entry nests the term one deeper, so a long run of equal ones is written as one."""
        i, last = fresh("i", INT), sort.args[0]
        result: Term = s.BLANK.at(sort)
        if self.total:
            result = s.SEQUENCE(lam(i, self.term(last, value.default)))
        rows = [(k, self.term(last, value.entries[k])) for k in sorted(value.entries)]
        runs = groupby(enumerate(rows), lambda row: (row[1][0] - row[0], row[1][1]))
        depth = 0
        for (_, entry), run in runs:
            indices = [num(k, INT) for _, (k, _) in run]
            if len(indices) > _LONGEST_RUN:
                inside = s.IN(i, s.INTERVAL(indices[0], indices[-1]))
                result, indices = s.SEQUENCE(lam(i, s.IF(inside, entry, s.INDEX(result, i)))), []
            if (depth := depth + len(indices) + 3 * (not indices)) > _DEEPEST:
                raise Unknown("a value of the model is too long to write down")
            for k in indices:
                result = s.UPDATE(result, k, entry)
        return result


def _tidy(term: Term) -> Term:
    """Work out the numerals, factors of 1 and terms of 0 that a formula's template leaves."""
    if isinstance(term, Lam):
        x = fresh_argument(term)
        return lam(x, _tidy(term(x)))
    if term.symbol is s.IF and len(term.args) > 3:  # a table of tables, with its later arguments
        test, yes, no, *later = term.args
        return s.IF(_tidy(test), _tidy(yes(*later)), _tidy(no(*later)))
    args = [_tidy(arg) for arg in term.args]
    if term.symbol in (s.ADD, s.SUB, s.MUL) and len(args) == 2:
        a, b = (arg.value if isinstance(arg, Num) else None for arg in args)
        unit = int(term.symbol is s.MUL)
        if a is not None and b is not None:
            return num(a * b if unit else a + b if term.symbol is s.ADD else a - b, term.sort)
        if unit and 0 in (a, b):
            return num(0, term.sort)
        if b == unit or (a == unit and term.symbol is not s.SUB):
            return args[0] if b == unit else args[1]
        if a == 0:
            return s.NEG(args[1])
        if b is not None and b < 0 and not unit:
            return (s.ADD if term.symbol is s.SUB else s.SUB)(args[0], num(-b, term.sort))
    if term.symbol is s.EQ and is_call(args[0], s.IF) and isinstance(args[1], Num):
        test, yes, no = args[0].args  # a decision tree looks a number up by its sign
        if isinstance(no, Num) and yes is args[1] is not no:
            return test
    return term.head(*args)
