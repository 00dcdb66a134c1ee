"""Values as an `example` line would give them."""

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import partial, reduce

from symbound.kernel import symbols as s
from symbound.kernel.sorts import BOOL, INT, REAL, Sort, seq_of, set_of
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
)
from symbound.numeric.rigorous import EXACT, fraction
from symbound.numeric.truth import FALSE, TRUE, Unknown, Value
from symbound.syntax.printer import show, show_sort

_UNWRITABLE = "a value of the model cannot be written down exactly"


def rebuilt(context: Evaluator, sort: Sort, value: Value, total: bool = False) -> Value:
    """A copy that is exactly what its text would read back as, with the context's `blank`.

    If `total`, a sequence keeps its own value outside its entries, and does not take blank's.
    """
    copy = partial(rebuilt, context, total=total)
    if sort in NUMBERS:
        if (
            type(value) not in EXACT
            or value.numerator.bit_length() + value.denominator.bit_length() > 3000
        ):
            raise Unknown(_UNWRITABLE)
        return int(value.numerator) if value.denominator == 1 else value
    if sort is BOOL and value is not TRUE and value is not FALSE:
        raise Unknown(_UNWRITABLE)
    if not sort.args:
        return value
    context.spend(1)
    first, last = sort.args[0], sort.args[-1]
    if sort.is_a("*"):
        return copy(first, value[0]), copy(last, value[1])
    if sort.is_a("set") and not isinstance(value, Described):
        return Listed([copy(last, x) for x in sets.sample(context, value)])
    if sort.is_a("dist"):
        return Discrete([(copy(last, x), w) for x, w in outcomes(context, value)])
    if isinstance(value, Seq):
        entries = {i: copy(last, value.entries[i]) for i in sorted(value.entries)}
        return Seq(entries, copy(last, value.default) if total else context.blank(last))
    if isinstance(value, Closure):
        parameters = {x: copy(x.sort, v) for x, v in value.parameters.items()}
        return Closure(value.term, parameters, context.run, value.scale)
    if sort.is_function and (keys := context.keys(first)):
        value = Lookup({x: value(x) for x in keys}, value(keys[0]))
    if isinstance(value, Lookup):
        entries = {key: copy(last, x) for key, x in value.entries.items()}
        return Lookup(entries, copy(last, value.default))
    raise Unknown(_UNWRITABLE)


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
            return show(self.term(sort, value))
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
            return (
                (s.TRUE() if value is TRUE else s.FALSE())
                if sort is BOOL
                else self.atoms(sort)[value]
            )
        first, last = sort.args[0], sort.args[-1]
        if sort.is_a("*"):
            return s.PAIR(self.term(first, value[0]), self.term(last, value[1]))
        if isinstance(value, Listed):
            parts = [s.SINGLETON(self.term(last, x)) for x in value.items]
            return reduce(s.UNION, parts) if parts else s.EMPTY.at(set_of(last))
        if isinstance(value, Discrete):
            columns = [Seq(dict(enumerate(c, 1)), None) for c in zip(*value.outcomes, strict=True)]
            points, weights = (
                self.term(seq_of(last), columns[0]),
                self.term(seq_of(REAL), columns[1]),
            )
            return s.DISCRETE(num(len(value.outcomes), INT), points, weights)
        if isinstance(value, Seq):
            result: Term = s.BLANK.at(sort)
            if self.total and value.default is not None:
                result = s.SEQUENCE(lam(fresh("i", INT), self.term(last, value.default)))
            for i, entry in value.entries.items():
                result = s.UPDATE(result, num(i, INT), self.term(last, entry))
            return result
        if isinstance(value, Closure):
            given = {x: self.term(x.sort, v) for x, v in value.parameters.items()}
            return _tidy(substitute(value.term, given))
        rows, x = list(value.entries.items()), fresh("x", first)
        result = self.term(last, rows.pop()[1] if is_flat(first) else value.default)
        for key, entry in reversed(rows):
            chosen = self.term(last, entry)
            result = (
                result if chosen is result else s.IF(s.EQ(x, self.term(first, key)), chosen, result)
            )
        return lam(x, result)


def _tidy(term: Term) -> Term:
    """Drop the factors of 1 and the terms of 0 that a formula's template leaves."""
    if isinstance(term, Lam):
        x = fresh(term.hint, term.sort.args[0])
        return lam(x, _tidy(term(x)))
    args = [_tidy(arg) for arg in term.args]
    if term.symbol in (s.ADD, s.SUB, s.MUL) and len(args) == 2:
        a, b = (arg.value if isinstance(arg, Num) else None for arg in args)
        unit = int(term.symbol is s.MUL)
        if b == unit or (a == unit and term.symbol is not s.SUB):
            return args[0] if b == unit else args[1]
        if b is not None and b < 0 and not unit:
            return (s.ADD if term.symbol is s.SUB else s.SUB)(args[0], num(-b, term.sort))
    return term.head(*args)
