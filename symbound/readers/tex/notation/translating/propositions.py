"""Relations, memberships and the sets that variables range over."""

from collections.abc import Sequence

from symbound.readers.tex.expressions import BARE_FUNCTIONS
from symbound.readers.tex.notation import marks
from symbound.readers.tex.notation.kinds import MATRIX, NUMBER, VECTOR, Kinds
from symbound.readers.tex.notation.marks import (
    head_of,
    parts,
    word_of,
)
from symbound.readers.tex.notation.said_of_names import (
    MAYBE_OUTSIDE,
)
from symbound.readers.tex.notation.translating.expectations import MeanTranslator
from symbound.readers.tex.notation.translating.matrix_algebra import Shaped, each_entry
from symbound.readers.tex.notation.translating.sorted_names import (
    BOOL,
    INT,
    ONE,
    OUTCOME,
    REAL,
    SORTS,
    VEC,
    ZERO,
    Enclosure,
)
from symbound.support.errors import InputError
from symbound.syntax.parsing import tree
from symbound.syntax.parsing.tree import Expr, SortExpr
from symbound.syntax.printer import show


class StatementTranslator(MeanTranslator):
    def __init__(self, formulas: Sequence[Expr], kinds: Kinds, *, special: bool = False) -> None:
        super().__init__(formulas, kinds, special=special)
        self._free = marks.free_names(formulas[0]) - set(map(head_of, self._iterates))

    def _proposition(self, expr: Expr, at: Enclosure) -> Expr:
        match expr:
            case tree.Chain((members, empty), ("!=",)) if head_of(empty) == r"?\emptyset":
                return tree.call("nonempty", self._named_set(members, at))
            case tree.Chain(operands, relations):
                kinds = [self.kinds.of(each) for each in operands]
                name = head_of(operands[0])
                if (
                    not any(kinds)
                    and name not in BARE_FUNCTIONS
                    and self.declared.says(name, "set")
                ):
                    raise InputError("an equation between sets is not read", expr.place)
                sides = self._alike([self._value(each, at) for each in operands], operands)
                is_weak = set(relations) <= {"<=", ">=", "="} and set(relations) != {"="}
                if sides[0].kind is VECTOR and is_weak and not self.declared.is_strict:
                    return self._in_each_entry([side.expr for side in sides], relations)
                if sides[0].kind is not NUMBER and set(relations) - {"=", "!="}:
                    raise InputError(
                        f"an order on each {sides[0].kind.value} is not read", expr.place
                    )
                return tree.Chain(tuple(side.expr for side in sides), relations)
            case tree.Binary("and" | "or" | "=>" | "<=>" as word, left, right):
                return tree.infix(word, self._proposition(left, at), self._proposition(right, at))
            case tree.Unary("not", denied):
                return tree.Unary("not", self._proposition(denied, at))
            case tree.Binary("^", event, tree.Name("c" | "C")):  # its complement
                return tree.Unary("not", self._proposition(event, at))
            case tree.Binary("in", member, members):
                value = self._value(member, at)
                if isinstance(members, tree.Apply) and word_of(members) == marks.SPACE:
                    return _in_space(value, marks.label_of(members))
                sort = INT if self._is_integer(member, at) else SORTS[value.kind]
                return tree.infix("in", value.expr, self._set(members, sort, at))
            case tree.Binary("subset", small, large):
                return self._inclusion(small, large, at)
            case tree.Binder("forall" | "exists" as word, (binding,), body):
                inner, bound = self._bind(binding, at)
                return tree.Binder(word, (bound,), self._proposition(body, inner))
            case tree.Apply(_, (matrix,)) if word_of(expr) == marks.SEMIDEFINITE:
                v, value = tree.Name("direction"), self._value(matrix, at)
                if value.kind is not MATRIX:
                    raise InputError("this order is read only on matrices", expr.place)
                form = self._algebra.inner(v, self._algebra.applied(value.expr, v))
                self._use_dimension()
                binding = tree.Binding((v.name,), sort=VEC)
                return tree.Binder("forall", (binding,), tree.comparison(form, ">=", ZERO))
        if word_of(expr) == marks.PROPERTY:  # it has its effect as a word that is said of the name
            return tree.Name("true")
        if not head_of(expr):
            raise InputError("this is not a statement", expr.place)
        return self._symbol(expr, BOOL, at)

    def _in_each_entry(self, vectors: Sequence[Expr], relations: tuple[str, ...]) -> Expr:
        self._use_dimension()
        self.remarks["vectors are compared entry by entry"] = None
        self.unknowns["order"] = "the order on vectors"
        index = tree.Name("entry_row")
        binding = tree.Binding((index.name,), tree.infix("..", ONE, self._algebra.dimension))
        entries = tuple(tree.Index(each, index) for each in vectors)
        return tree.Binder("forall", (binding,), tree.Chain(entries, relations))

    def _inclusion(self, small: Expr, large: Expr, at: Enclosure) -> Expr:
        """Of two events, or else of two sets."""
        names = [head_of(small), head_of(large)]
        members = [self._members[name] for name in names if name in self._members]
        if not members and self.random.issuperset(names):
            return tree.infix("=>", self._proposition(small, at), self._proposition(large, at))
        sort = self._sort_of_name(members[0]) if members else REAL
        return tree.infix("subset", self._set(small, sort, at), self._set(large, sort, at))

    def _named_set(self, expr: Expr, at: Enclosure) -> Expr:
        """A set, of the sort of whatever ranges over it."""
        member = self._members.get(head_of(expr))
        return self._set(expr, self._sort_of_name(member) if member else REAL, at)

    def _set(self, expr: Expr, member: SortExpr, at: Enclosure) -> Expr:
        everything = tree.Annotated(tree.Name("all"), SortExpr("set", (member,)))
        match expr:
            case tree.Binary("..", low, high):
                ends = [
                    self._number(end if self._is_integer(end, at) else tree.call("floor", end), at)
                    for end in (low, high)
                ]
                names = marks.free_names(high, low)
                for end in (e for e in ends if self._special and e not in (low, high)):
                    if word_of(end) == "floor" and names.isdisjoint(at.bound):
                        # Whoever sums up to a thing takes it for an integer.
                        self.conventions[tree.comparison(end, "=", parts(end)[0])] = None
                if (
                    names
                    and self._may_presume
                    and names.isdisjoint(at.bound)
                    and OUTCOME not in " ".join(tree.names_in(*ends))
                ):
                    is_short = tree.is_infix(high, "-") or not isinstance(low, tree.Numeral)
                    top = tree.infix("+", ends[1], ONE) if is_short else ends[1]
                    self.conventions[tree.comparison(ends[0], "<=", top)] = None
                return tree.infix("..", *ends)
            case tree.Filter(name, members, condition):
                inner, bound = self._bind(tree.Binding((name,), members), at)
                assert bound.range is not None
                self._note_left_out(expr, bound.range, at)
                return tree.Filter(bound.names[0], bound.range, self._proposition(condition, inner))
            case tree.Apply(_, ends) if word_of(expr) in (marks.BETWEEN, marks.ONWARDS):
                _, name = self._enter("x", member, at)
                first, *last = (self._number(end, at) for end in ends)
                relation = "<" if word_of(expr) == marks.BETWEEN else "<="
                inside = tree.Chain((first, tree.Name(name), *last), (relation,) * len(ends))
                return tree.Filter(name, everything, inside)
            case tree.SetLiteral(elements):
                return tree.SetLiteral(tuple(self._number(each, at) for each in elements))
            case tree.Apply() if word_of(expr) == marks.SPACE:
                if marks.label_of(expr) not in ("any", "R", *"Z" * (member == INT)):
                    raise InputError("this range is not read", expr.place)
                return everything
        if (
            span := self._spans.get(index := head_of(expr).removeprefix("range_"))
        ) and index != head_of(expr):
            self.remarks[f"{index} runs over {show(span)} throughout"] = None
            return self._set(span, member, at)
        if expr in self._all_entries and member == INT:
            self.remarks[f"{head_of(expr).removeprefix('range_')} runs over all the entries"] = None
            self._use_dimension()
            return tree.infix("..", ONE, self._algebra.dimension)
        if not head_of(expr):
            raise InputError("this set is not read", expr.place)
        if head_of(expr).startswith("range_"):
            self.unknowns[head_of(expr)] = f"the range of {head_of(expr)[6:]}"
        members, name = self._symbol(expr, everything.sort, at), head_of(expr)[6:]
        is_own = head_of(expr) == f"range_{name}" and isinstance(members, tree.Name)
        if is_own and self._may_presume and name in self._free - self.random - at.bound.keys():
            # In `f(x) >= min_x f(x)`, the first x is one of those that the second runs over.
            point = self._symbol(tree.Name(name), member, at)
            self.conventions[tree.infix("in", point, members)] = None
        return members

    def _note_left_out(self, members: tree.Filter, span: Expr, at: Enclosure) -> None:
        """Nobody leaves out of a range, by `j != i`, an index that is not in it."""
        match members.condition, span:
            case tree.Chain((_, tree.Name(name) as index), ("!=",)), tree.Binary("..", low, high):
                is_plain = not at.bound.keys() & marks.free_names(members) and not at.unseen
                is_plain &= self._is_integer(index, at) and name not in self.random
                if is_plain and self._may_presume and not self.declared.says(name, MAYBE_OUTSIDE):
                    inside = tree.Chain((low, self._number(index, at), high), ("<=", "<="))
                    self.conventions[inside] = None

    def _bind(self, binding: tree.Binding, at: Enclosure) -> tuple[Enclosure, tree.Binding]:
        sort = self._sort_of_name(binding.names[0])
        inner, name = self._enter(binding.names[0], sort, at)
        if binding.range is None:
            return inner, tree.Binding((name,), sort=sort)
        return inner, tree.Binding((name,), self._set(binding.range, sort, at))

    def _alike(self, values: Sequence[Shaped], written: Sequence[Expr]) -> list[Shaped]:
        """Values of one kind. A written 0 is of any."""
        pairs = list(zip(values, written, strict=True))
        kinds = {value.kind for value, expr in pairs if expr != ZERO} or {NUMBER}
        if len(kinds) > 1:
            named = " and a ".join(sorted(kind.value for kind in kinds))
            raise InputError(f"a {named} are added or compared", written[0].place)
        kind = kinds.pop()
        zero = each_entry(Shaped(ZERO, kind), lambda _: ZERO, frozenset())
        return [zero if expr == ZERO else value for value, expr in pairs]


def _in_space(value: Shaped, label: str) -> Expr:
    """What membership of ℝ₊ or ℕ says beyond a sort."""
    if value.kind is NUMBER and label not in ("R", "Z"):
        is_strict = label[1:] in ("++", ">0") or label == "N+"
        return tree.comparison(value.expr, ">" if is_strict else ">=", ZERO)
    return tree.Name("true")
