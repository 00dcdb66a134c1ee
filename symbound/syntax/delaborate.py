"""Kernel terms to expressions, with their notation restored: the inverse of elaborate.py.

Coercions are hidden, so a term that no text elaborates to, such as the numeral 1/3 or a real
comparison of two integers, reads back as another term of the same value. `choose` has no
notation, and prints as a call.
"""

from collections.abc import Iterable, Sequence
from decimal import Decimal
from fractions import Fraction
from itertools import count

from symbound.kernel import symbols as s
from symbound.kernel.sorts import INT, VEC, Sort, seq_of
from symbound.kernel.terms import Const, Lam, Num, Symbol, Term, Var, fresh, lam, num, subterms
from symbound.syntax.limits import MAX_NUMERAL_EXPONENT
from symbound.syntax.parsing import tree
from symbound.syntax.parsing.lexer import RESERVED
from symbound.syntax.parsing.tree import Expr
from symbound.terms import shapes
from symbound.terms.binders import AS_FINITE, BIG_OPERATORS, OVER_ENDS
from symbound.terms.constructors import BUILT_IN, EULER, INFIX, zero
from symbound.terms.patterns import (
    chain_links,
    extremum_parts,
    indexed,
    is_conditional,
    is_nat_guard,
    list_entries,
    set_elements,
    totalled,
)
from symbound.terms.shapes import is_call

_INFIX = {symbol: sign for sign, symbol in INFIX.items()}
_ZERO = tree.Numeral("0")


def delaborate(term: Term, avoid: Iterable[str] = ()) -> Expr:
    """`term` as it would be written. No bound variable gets a name that is in `avoid`."""
    return _Delaborator(term, avoid).expr(term)


def delaborate_sort(sort: Sort) -> tree.SortExpr:
    if sort is VEC:
        return tree.SortExpr("vec")
    return tree.SortExpr(sort.name, tuple(map(delaborate_sort, sort.args)))


def _digits(number: int) -> str:
    return format(Decimal(number), "f")  # `str` refuses more than 4,300 digits


def _numeral(value: Fraction) -> Expr:
    size = abs(value)
    places = None
    if 10**MAX_NUMERAL_EXPONENT % size.denominator == 0:
        places = next(n for n in count() if 10**n % size.denominator == 0)
    digits = _digits(int(size * 10**places) if places else size.numerator)
    if places and places > len(digits) + 4:
        digits = f"{digits}e-{places}"
    elif places:
        digits = digits.zfill(places + 1)
        digits = f"{digits[:-places]}.{digits[-places:]}"
    top: Expr = tree.Unary("-", tree.Numeral(digits)) if value < 0 else tree.Numeral(digits)
    if places is None:
        return tree.Binary("/", top, tree.Numeral(_digits(size.denominator)))
    return top


def _bare_zero(expr: Expr) -> Expr:
    """Write `0` for `(0: vec)`, in a place that fixes its sort."""
    return _ZERO if isinstance(expr, tree.Annotated) and expr.body == _ZERO else expr


def _merged(first: tree.Binding, rest: Sequence[tree.Binding]) -> tuple[tree.Binding, ...]:
    if rest and first.sort is not None and first.sort == rest[0].sort:
        return (tree.Binding(first.names + rest[0].names, sort=first.sort), *rest[1:])
    return (first, *rest)


class _Delaborator:
    def __init__(self, term: Term, avoid: Iterable[str]) -> None:
        constants = {t.symbol.name for t in subterms(term) if isinstance(t, Const)}
        self._names: dict[Var, str] = {}
        self._taken = set(RESERVED)
        free = sorted(term.free, key=lambda x: (x.serial, x.name, repr(x.sort)))
        # A user's own variables keep their names, whatever else has to change.
        for x in free:
            if x.serial:
                self._taken |= constants
            self._name(x)
        self._taken |= {*constants, *avoid}

    def _name(self, x: Var) -> str:
        name = x.name
        if x.serial and not name.rstrip("'").isidentifier():
            name = "x"
        while name in self._taken:
            name += "'"
        self._taken.add(name)
        self._names[x] = name
        return name

    def _open(self, function: Term) -> tuple[Var, Term]:
        """Name a variable for `function` to bind, and give its body. `_close` frees the name."""
        domain = function.sort.args[0]
        hint = shapes.hint(function)
        if hint in self._taken:
            others = "ijkn" if domain is INT else "xyzuvw" if hint in "xyz" else ""
            hint = next((name for name in others if name not in self._taken), hint)
        x = fresh(hint, domain)
        self._name(x)
        return x, function(x)

    def _close(self, x: Var) -> str:
        self._taken.remove(self._names[x])
        return self._names.pop(x)

    def expr(self, term: Term) -> Expr:
        if isinstance(term, Var):
            return tree.Name(self._names[term])
        if isinstance(term, Num):
            return _numeral(term.value)
        symbol, args = term.symbol, term.args
        if symbol is None and not isinstance(term, Lam):
            if not args:  # a loose index, from a term that was taken apart
                return tree.Name(repr(term))
            return self._applied(self.expr(term.head), args)
        if symbol is None:
            return self._function(term)
        if len(args) < symbol.arity:
            if symbol.body is None and BUILT_IN.get(symbol.name) is not symbol:
                return self._function(term)
            return self._applied(tree.Name(symbol.name), args)
        if written := self._notation(term.head(*args[: symbol.arity]), symbol):
            return self._applied(written, args[symbol.arity :])
        return self._call(symbol, args)

    def _call(self, symbol: Symbol, args: Sequence[Term]) -> Expr:
        written, sort = [], symbol.sort
        for arg in self._all(args):
            is_fixed = sort.is_function and not sort.args[0].variables
            written.append(_bare_zero(arg) if is_fixed else arg)
            sort = sort.args[1] if sort.is_function else sort
        return (
            tree.Apply(tree.Name(symbol.name), tuple(written)) if args else tree.Name(symbol.name)
        )

    def _all(self, terms: Iterable[Term]) -> tuple[Expr, ...]:
        return tuple([self.expr(term) for term in terms])

    def _applied(self, function: Expr, args: Sequence[Term]) -> Expr:
        return tree.Apply(function, self._all(args)) if args else function

    def _notation(self, term: Term, symbol: Symbol) -> Expr | None:
        args = term.args
        if symbol is s.LE and (whp := self._whp(*args)):
            return whp
        if links := chain_links(term):
            operands = self._all([links[0][0], *(right for _, _, right in links)])
            operands = (*operands[:-1], _bare_zero(operands[-1]))
            return tree.Chain(operands, tuple(relation for _, relation, _ in links))
        if is_conditional(term):
            draws, (event, condition), _ = self._draws(args[0], is_joint=True)
            return tree.Probability(draws, event, condition)
        if symbol in _INFIX:
            return tree.Binary(_INFIX[symbol], *self._all(args))
        if symbol in (s.NOT, s.NEG):
            return tree.Unary("not" if symbol is s.NOT else "-", self.expr(args[0]))
        if symbol in (s.TO_REAL, AS_FINITE):
            return self.expr(args[0])
        if term is EULER and "e" not in self._taken:
            return tree.Name("e")
        if symbol is s.IF:
            return tree.If(*self._all(args))
        if symbol is s.PAIR:
            return tree.Pair(*self._all(args))
        if symbol in (s.FORALL, s.EXISTS):
            return self._quantifier(symbol, args[0])
        if parts := extremum_parts(term):
            binding, body = self._ranging(*parts[1:])
            return tree.Binder(parts[0].name, (binding,), body)
        if symbol in BIG_OPERATORS:
            binding, body = self._ranging(*args)
            return tree.Binder(symbol.name, (binding,), body)
        if symbol in OVER_ENDS:
            low, high, *_ = *self._all(args[:-1]), tree.INFINITIES["infinity" in self._taken]
            name, body = self._under(args[-1])
            binding = tree.Binding((name,), tree.Binary("..", low, high))
            return tree.Binder(OVER_ENDS[symbol][0], (binding,), body)
        return self._set(term, symbol) or self._sequence(term, symbol) or self._random(term, symbol)

    def _function(self, term: Term) -> Expr:
        name, body = self._under(term)
        binding = tree.Binding((name,), sort=delaborate_sort(term.sort.args[0]))
        return self._binder("fun", binding, body)

    def _binder(self, kind: str, binding: tree.Binding, body: Expr) -> Expr:
        if isinstance(body, tree.Binder) and body.kind == kind:
            return tree.Binder(kind, _merged(binding, body.bindings), body.body)
        return tree.Binder(kind, (binding,), body)

    def _quantifier(self, symbol: Symbol, predicate: Term) -> Expr:
        x, inner = self._open(predicate)
        members, sort = None, delaborate_sort(x.sort)
        if is_call(inner, s.IMPLIES if symbol is s.FORALL else s.AND):
            guard, rest = inner.args
            if is_call(guard, s.IN) and guard.args[0] is x and x not in guard.args[1].free:
                members, inner = self.expr(guard.args[1]), rest
            elif is_nat_guard(guard, x):
                sort, inner = tree.SortExpr("nat"), rest
        body = self.expr(inner)
        binding = tree.Binding((self._close(x),), members, None if members else sort)
        return self._binder(symbol.name, binding, body)

    def _under(self, function: Term) -> tuple[str, Expr]:
        """Give the name of the variable that `function` binds, and its body as an expression."""
        x, inner = self._open(function)
        body = self.expr(inner)
        return self._close(x), body

    def _ranging(self, members: Term, function: Term) -> tuple[tree.Binding, Expr]:
        name, body = self._under(function)
        probe = fresh("n", members.sort.args[0])
        if members.symbol is s.ALL:
            return tree.Binding((name,), sort=delaborate_sort(probe.sort)), body
        is_filter = is_call(members, s.FILTER) and members.args[0].symbol is s.ALL
        if is_filter and is_nat_guard(members.args[1](probe), probe):
            return tree.Binding((name,), sort=tree.SortExpr("nat")), body
        return tree.Binding((name,), self.expr(members)), body

    def _set(self, term: Term, symbol: Symbol) -> Expr | None:
        if symbol is s.EMPTY or set_elements(term):
            return tree.SetLiteral(self._all(set_elements(term)))
        if symbol is s.ALL and term.sort.args[0] is INT:  # left bare, it would read as the reals
            return tree.Annotated(tree.Name("all"), delaborate_sort(term.sort))
        if symbol is s.FILTER:
            name, condition = self._under(term.args[1])
            return tree.Filter(name, self.expr(term.args[0]), condition)
        if symbol not in (s.IMAGE, s.BIG_UNION):
            return None
        members, function = term.args
        if symbol is s.IMAGE:
            binding, body = self._ranging(members, function)
            return tree.Image(body, (binding,))
        x, y = fresh("x", members.sort.args[0]), fresh("y", term.sort.args[0])
        if function(x).symbol not in (s.IMAGE, s.BIG_UNION):
            hint = function.hint if isinstance(function, Lam) else "x"
            x = fresh(hint, x.sort)
            function = lam(x, s.IMAGE(function(x), lam(y, y)))
        binding, body = self._ranging(members, function)
        if not isinstance(body, tree.Image):
            return None
        return tree.Image(body.body, (binding, *body.bindings))

    def _sequence(self, term: Term, symbol: Symbol) -> Expr | None:
        if symbol is s.INDEX:
            return tree.Index(*self._all(term.args))
        if symbol is s.UPDATE:
            if entries := list_entries(term):
                return tree.ListLiteral(self._all(entries))
            return tree.Update(*self._all(term.args))
        if symbol is s.TABULATE:
            name, body = self._under(term.args[1])
            return tree.Tabulate(body, name, self.expr(term.args[0]))
        if symbol is s.SEQUENCE:
            i = fresh("i", INT)
            if term.sort in (VEC, seq_of(VEC)) and term is zero(term.sort):
                return tree.Annotated(_ZERO, delaborate_sort(term.sort))
            return self._vector(term.args[0](i), [i])
        return None

    def _vector(self, entry: Term, indices: list[Var]) -> Expr | None:
        """Write `entry` as arithmetic on whole vectors, if it is their entry at `indices`."""
        if is_call(entry, s.SEQUENCE):
            j = fresh("j", INT)
            return self._vector(entry.args[0](j), [*indices, j])

        def whole(operand: Term) -> Expr | None:
            sequence = indexed(operand, indices)
            return self.expr(sequence) if sequence else None

        def scalar(operand: Term) -> Expr | None:
            return self.expr(operand) if operand.free.isdisjoint(indices) else None

        if function := totalled(entry, indices):
            if entry.symbol is s.SUM:
                binding, body = self._ranging(entry.args[0], function)
                return tree.Binder(s.SUM.name, (binding,), body)
            name, body = self._under(function)
            return tree.Expectation((tree.Draw((name,), self.expr(entry.args[0])),), body)
        if is_call(entry, s.NEG) and (operand := whole(entry.args[0])):
            return tree.Unary("-", operand)
        if entry.symbol not in (s.ADD, s.SUB, s.MUL, s.DIV):
            return None
        first, second = entry.args
        left = (scalar if entry.symbol is s.MUL else whole)(first)
        right = (scalar if entry.symbol is s.DIV else whole)(second) if left else None
        return tree.Binary(_INFIX[entry.symbol], left, right) if left and right else None

    def _random(self, term: Term, symbol: Symbol) -> Expr | None:
        if symbol is s.EXPECT:
            draws, (body,), is_event = self._draws(term)
            return tree.Probability(draws, body) if is_event else tree.Expectation(draws, body)
        if symbol is s.INDEP and is_call(term.args[1], s.SEQUENCE):
            i = fresh("i", INT)
            each = term.args[1].args[0](i)
            if i not in each.free:
                return tree.Binary("^", self.expr(each), self.expr(term.args[0]))
        if symbol is s.DISCRETE:
            size, outcomes, weights = term.args[0], *map(list_entries, term.args[1:])
            if size is num(len(outcomes), INT) and len(outcomes) == len(weights) > 0:
                rows = zip(self._all(outcomes), self._all(weights), strict=True)
                return tree.Weights(tuple(rows))
        return None

    def _draws(
        self, term: Term, *, is_joint: bool = False
    ) -> tuple[tuple[tree.Draw, ...], tuple[Expr, ...], bool]:
        """The draws of nested expectations, their body, and whether that is an event.

        A joint event, `p and q`, is given as its two parts.
        """
        sources, variables = [], []
        while is_call(term, s.EXPECT):
            sources.append(self.expr(term.args[0]))
            x, term = self._open(term.args[1])
            variables.append(x)
        is_event = is_call(term, s.IND)
        body = self._all(term.args[0].args if is_joint else term.args if is_event else [term])
        pairs = zip(variables, sources, strict=True)
        return tuple(tree.Draw((self._close(x),), source) for x, source in pairs), body, is_event

    def _whp(self, confidence: Term, probability: Term) -> Expr | None:
        """`1 - delta <= Pr[...](p)` is `whp`; other bounds on a probability stay as they are."""
        if not (is_call(confidence, s.SUB) and is_call(probability, s.EXPECT)):
            return None
        body = probability
        while is_call(body, s.EXPECT):
            body = body.args[1](shapes.fresh_argument(body.args[1]))
        if not is_call(body, s.IND):
            return None
        draws, (event,), _ = self._draws(probability)
        return tree.Whp(self.expr(confidence), draws, event)
