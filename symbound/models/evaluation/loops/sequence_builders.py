"""Compiling sequences that are given by a list, a formula or a recurrence."""

from functools import cache, partial
from types import FunctionType

from symbound.kernel import symbols as s
from symbound.kernel.sorts import INT, Sort
from symbound.kernel.terms import Symbol, Term, Var, subterms
from symbound.models.evaluation import sets
from symbound.models.evaluation.environment import (
    Code,
    Environment,
    Frame,
    Rule,
    Scope,
)
from symbound.models.evaluation.loops.binder_parts import compile_binder
from symbound.models.evaluation.partitions import Partition, cell_sequence
from symbound.models.evaluation.values import (
    Body,
    Described,
    Discrete,
    LazySeq,
    Seq,
)
from symbound.numeric.rigorous import tame, whole
from symbound.numeric.truth import (
    Asymmetric,
    Undefined,
    Unknown,
    Value,
)
from symbound.terms.patterns import totalled
from symbound.terms.shapes import is_call, opened


def _has_integers(sort: Sort) -> bool:
    return sort is INT or any(map(_has_integers, sort.args))


def _tabulate(context: Environment, term: Term, scope: Scope) -> Code:
    within, code, sort = compile_binder(context, term, scope)
    may_hold_index = _has_integers(term.sort)

    def run(frame: Frame) -> Value:
        if not context.is_counted(members := within(frame)):
            return listed(frame, members)
        return context.partition.loop(
            members, partial(counted, frame), partial(listed, frame, members)
        )

    def counted(frame: Frame, partition: Partition) -> Value:
        context.spend(len(partition.cells))
        values = {cell: code((*frame, cell)) for cell in partition.cells}
        if may_hold_index and any(type(value) is not int for value in values.values()):
            raise Asymmetric
        return cell_sequence(values, partition.length, context.blank(term.sort.args[0]))

    def listed(frame: Frame, members: Value) -> Value:
        if isinstance(members, Described):
            raise Unknown("cannot list the indices of a sequence")
        entries = {}
        for i in sets.distinct(context, sort, members, "indices"):
            if type(i) is not int:
                raise Unknown("an index is not known exactly")
            entries[i] = context.hold(code((*frame, i)))
        return Seq(entries, context.blank(term.sort.args[0]))

    return run


def _sources(entry: Term, i: Var) -> list[Term] | None:
    """The sequences that an entry reads at i, if it uses i for nothing else."""
    found: list[Term] = []
    users = [t for t in subterms(entry) if i in t.args or t is entry is i]
    for user in users:
        if not is_call(user, s.INDEX) or (source := user.args[0]).loose or i in source.free:
            return None
        inner = _sources(source.args[0](i), i) if is_call(source, s.SEQUENCE) else None
        found += [source] if inner is None else inner  # the parts of `c*u + v` are not built
    return found if users or i not in entry.free else None


def _sequence(context: Environment, term: Term, scope: Scope) -> Code:
    """A sequence given by a formula is lazy, unless it is pointwise in others, as `c*u + v` is."""
    i, body = opened(term.args[0], len(scope))
    code = context.compile(body, (*scope, i))
    pointwise = (read := _sources(body, i)) is not None
    sources = [context.compile(source, scope) for source in read or ()]
    summands = _summands(context, body, i, scope)

    def run(frame: Frame) -> Value:
        try:
            found = summands(frame) if summands else [source(frame) for source in sources]
        except Undefined:
            code((*frame, 1))  # raises again, unless an `if` guards that source
            found = [None]
        if not (pointwise or summands) or any(type(sequence) is not Seq for sequence in found):
            return LazySeq(lambda k: code((*frame, k)))
        support = {k for sequence in found for k in sequence.entries}
        context.spend(len(support))
        outside = min(support, default=0) - 1
        return Seq({k: code((*frame, k)) for k in support}, code((*frame, outside)))

    return run


def _summands(context: Environment, entry: Term, i: Var, scope: Scope) -> Code | None:
    """The code that lists the vectors in a sum or an `E` of them. A None stands for too many."""
    function = totalled(entry, [i])
    if function is None:
        return None
    source, vector = (context.compile(t, scope) for t in (entry.args[0], function))

    def run(frame: Frame) -> Value:
        over = source(frame)
        if isinstance(over, Discrete):
            return [vector(frame)(z) for z, _ in over.outcomes]
        if entry.symbol is s.EXPECT or isinstance(over, Described) or context.is_counted(over):
            return [None]
        return [context.hold(vector(frame)(t)) for t in sets.sample(context, over)]

    return run


def _iterate(context: Environment, term: Term, scope: Scope) -> Code:
    """Nothing is said of the entries before the first, so they are those of `blank`."""
    start, step = (context.compile(arg, scope) for arg in term.args)

    def run(frame: Frame) -> Value:
        def at(index: Value) -> Value:
            if hasattr(index, "read"):
                raise Asymmetric
            if (t := whole(index)) < 1:
                return context.blank(term.sort.args[0])
            # What is found on one branch, or for one way to count a sample, holds only there.
            may_keep = context.explorer is None and context.partition is None
            states = context.memo.setdefault(at, []) if may_keep else []
            context.budget.afford(t - len(states))
            while len(states) < t:
                state = step(frame)(len(states))(states[-1]) if states else start(frame)
                states.append(context.hold(_remembering(context, tame(state))))
            return states[t - 1]

        return LazySeq(at)

    return run


def _remembering(context: Environment, state: Value) -> Value:
    """Keep the entries of a lazy state, or each step would work out all earlier ones again."""
    if type(state) is not LazySeq and type(state) is not FunctionType:
        return state
    read: Body = state.at if isinstance(state, LazySeq) else state
    known = cache(lambda i: _remembering(context, tame(read(i))))

    def at(i: Value) -> Value:
        context.spend(1)
        may_keep = type(i) is int and context.explorer is None and context.partition is None
        return known(i) if may_keep else read(i)

    return LazySeq(at) if type(state) is LazySeq else at


RULES: dict[Symbol, Rule] = {s.TABULATE: _tabulate, s.SEQUENCE: _sequence, s.ITERATE: _iterate}
