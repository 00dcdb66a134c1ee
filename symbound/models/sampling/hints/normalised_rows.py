"""Vectors that are assumed to sum to 1, or to have length 1, and keeping them so."""

from dataclasses import dataclass

from flint import arb, fmpq

from symbound.kernel import symbols as s
from symbound.kernel.sorts import REAL, Sort
from symbound.kernel.terms import Term, Var, num
from symbound.models.evaluation.evaluate import Evaluator
from symbound.models.evaluation.loops.quadratic_forms import unit_vector
from symbound.models.evaluation.sets import sample
from symbound.models.evaluation.values import Sparse
from symbound.models.sampling.assumed_clauses import AssumedClause, entry_of
from symbound.models.sampling.places import rounded
from symbound.numeric.rigorous import EXACT, Number, approximate
from symbound.numeric.truth import Value
from symbound.terms.shapes import is_call, opened, unfolded

_DENOMINATOR = 12


@dataclass(frozen=True)
class Normalised:
    """In each row of `table`, the entries at `places` sum to 1. If `is_unit`, their squares do."""

    table: Var
    places: Term
    is_unit: bool

    def restore(self, context: Evaluator) -> None:
        """Rows that are right stay the same objects, so what was computed from them is kept."""
        keys = list(sample(context, context.of(self.places)))

        def restored(sort: Sort, table: Value) -> Value:
            if not isinstance(table, Sparse):
                return table
            context.spend(len(keys))
            if sort.args[-1] is not REAL:
                new = {key: restored(sort.args[-1], row) for key, row in table.entries.items()}
            else:
                old = [table.entries.get(key, table.default) for key in keys]
                new = table.entries | dict(zip(keys, self._scaled(old), strict=True))
            is_same = all(x is table.entries.get(key) for key, x in new.items())
            return table if is_same else type(table)(new, table.default, table.owner)

        context.values[self.table] = restored(self.table.sort, context.values[self.table])

    def _scaled(self, row: list[Number]) -> list[Number]:
        is_exact = all(type(x) in EXACT for x in row)
        if not (row and is_exact) or sum(x * x if self.is_unit else x for x in row) == 1:
            return row
        if self.is_unit:
            return unit_vector(list(map(approximate, row)), _DENOMINATOR)
        total = fmpq(sum(map(abs, row)))
        shares = [abs(x) / total if total else fmpq(1, len(row)) for x in row]
        shares = [x if x.height_bits() < 8 else rounded(arb(x), False) for x in shares]
        shares[shares.index(max(shares))] += 1 - sum(shares)
        return shares


def normalised_in(clause: AssumedClause, drawn: list[Var]) -> Normalised | None:
    if not (is_call(clause.body, s.EQ) and clause.body.args[1] is num(1)) or clause.guards:
        return None
    total = unfolded(clause.body.args[0])
    total = total.args[0] if is_call(total, s.SQRT) else total
    if not is_call(total, s.SUM):
        return None
    j, term = opened(total.args[1], len(clause.variables))
    entry = term.args[0] if term.symbol in (s.POW, s.MUL) else term
    table, keys = entry_of(entry)
    is_plain = entry.sort is REAL and term in (entry, s.POW(entry, num(2)), s.MUL(entry, entry))
    is_each_row = keys[-1:] == (j,) and set(keys[:-1]) <= set(clause.variables)
    if not (isinstance(table, Var) and table in drawn and is_plain and is_each_row):
        return None
    places = total.args[0]
    return (
        None if places.free & {*clause.variables} else Normalised(table, places, term is not entry)
    )
