"""Deciding `forall S: seq Z` by counts, where the order of the draws does not matter.

As in partitions.py, nothing has to show that beforehand: any other use of the sample raises
`Asymmetric`. Under `forall i in 1..m`, one coordinate of each cell is set apart, so that
`S[i := v]` can be counted too. That settles stability and bounded differences on long samples.
"""

import math
from collections.abc import Iterator
from contextlib import suppress

from symbound.kernel.sorts import INT, Sort
from symbound.models.evaluation.environment import Environment
from symbound.models.evaluation.inspection.symmetry import Alike, shares
from symbound.models.evaluation.partitions import Cell, Partition, Split, cell_sequence
from symbound.models.evaluation.values import Body, LazySeq
from symbound.numeric.truth import TRUE, Asymmetric, Exhausted, Unknown, Unvectorised, Value

_FEW = 100  # samples, which may as well be listed
_LEAST_WORK = 20  # for one way to count


def holds_by_counts(context: Environment, sort: Sort, body: Body, alike: Alike = list) -> bool:
    """Whether the formula is certainly true of every sequence of this sort."""
    atoms, budget = context.keys(sort.args[0]) if sort.is_a("seq") else None, context.budget
    if not atoms or context.partition is not None or context.explorer is not None:
        return False
    lengths = {n for n in context.own_values(INT) if 0 < n <= 2000 and len(atoms) ** n > _FEW}
    same = alike() if lengths else []
    atoms = sorted(atoms, key=same.__contains__)
    for length in sorted(lengths, reverse=True):
        try:
            with suppress(Asymmetric, Split, Unvectorised), budget.limited(budget.work // 2):
                return all(body(x) is TRUE for x in _samples(context, atoms, len(same), length))
        except Unknown as error:
            if isinstance(error, Exhausted) and budget.is_late():
                raise
        finally:
            context.partition = None
    return False


def _samples(context: Environment, atoms: list[Value], same: int, length: int) -> Iterator[LazySeq]:
    """So many of the atoms, which come last, are alike."""
    ways = math.comb(length + len(atoms) - 1, length) // math.factorial(same)  # or more
    context.budget.afford(_LEAST_WORK * ways)
    root = Cell(None, range(1, length + 1))
    entries = {Cell(root): atom for atom in atoms}
    by_cell = cell_sequence(entries, length, None).at

    def at(i: Value) -> Value:
        if type(i) is not Cell:  # unlike a draw, it may have any entry outside 1..length
            raise Asymmetric
        return by_cell(i)

    for counts, _ in shares(length, len(atoms) - (same or 1), same or 1):
        context.spend(len(atoms))
        cells = [cell for cell, count in zip(entries, counts, strict=True) if count]
        context.partition = Partition(length, cells, list(filter(None, counts)), singles_out=True)
        yield LazySeq(at)
