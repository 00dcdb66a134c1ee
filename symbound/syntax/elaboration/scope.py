"""The names that a term may use."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from symbound.kernel.sorts import INT, Sort, sort_variable
from symbound.kernel.symbols import IN, LE
from symbound.kernel.terms import Symbol, Term, Var, num, var
from symbound.support.errors import InputError, Place
from symbound.syntax.elaboration.drafts import name_taken
from symbound.syntax.elaboration.elaborate import Elaborator
from symbound.syntax.elaboration.inference import Compound, Shape, sort_of
from symbound.syntax.elaboration.sort_syntax import SORT_WORDS, read_variable_sort
from symbound.syntax.parsing.diagnosis import suggestion
from symbound.syntax.parsing.proofs import Use
from symbound.syntax.parsing.tree import Binding, Expr
from symbound.terms.constructors import BIG_WORDS, BUILT_IN_NAMES

if TYPE_CHECKING:
    from symbound.syntax.entries import Entry, Module

_NOTATION = {
    "E": "E[z ~ D] f(z)",
    "Pr": "Pr[z ~ D](p)",
    "whp": "whp(1 - delta)[z ~ D] p",
} | {word: f"{word}[i in A] f(i)" for word in BIG_WORDS}


@dataclass(frozen=True)
class GlobalNames:
    """The entries that one block sees: those before `position` in its module, then the imports."""

    module: Module | None = None
    position: int = 0

    def find(self, name: str, place: Place | None = None) -> Entry | None:
        return self.module.find(name, before=self.position, place=place) if self.module else None

    def definition(self, name: str, place: Place | None = None) -> Symbol | None:
        entry = self.find(name, place)
        return entry.symbol if entry and entry.kind == "define" else None

    def lookup(self, name: str, place: Place) -> Entry:
        if entry := self.find(name, place):
            return entry
        raise self._unknown(name, (other.name for other in self._visible()), place)

    def not_a_term(self, name: str, local_names: Iterable[str], place: Place) -> InputError:
        if self.find(name, place):
            return InputError(f"`{name}` is a result, so it cannot be part of a term", place)
        if name in _NOTATION:
            return InputError(f"`{name}` is written like this: `{_NOTATION[name]}`", place)
        return self._unknown(name, [*local_names, *self.definitions(), *BUILT_IN_NAMES], place)

    def definitions(self) -> list[str]:
        return [entry.name for entry in self._visible() if entry.kind == "define"]

    def _visible(self) -> list[Entry]:
        return self.module.visible(before=self.position) if self.module else []

    def _unknown(self, name: str, known: Iterable[str], place: Place) -> InputError:
        later = self.module.find(name) if self.module else None
        if later is None:
            message = f"unknown name `{name}`{suggestion(name, known)}"
        elif later.position > self.position:
            message = f"`{name}` comes later, on line {later.place.line}; move it above this block"
        elif later.kind == "define":
            message = f"a definition cannot use itself, and `{name}` does"
        else:
            message = f"`{name}` cannot be used in its own proof"
        return InputError(message, place)


@dataclass(frozen=True, eq=False)
class Scope:
    """Local variables and `let`s, which hide global names, which hide the built-in ones."""

    names: GlobalNames = GlobalNames()
    locals: Mapping[str, Term] = field(default_factory=dict)
    types: Mapping[str, Sort] = field(default_factory=dict)

    def term(self, expr: Expr, sort: Sort | None = None) -> Term:
        """What `expr` means here, at `sort` if one is given."""
        elaborator = Elaborator(self)
        build = elaborator.read(expr, sort)
        elaborator.finish()
        return build()

    def with_name(self, name: str, term: Term, place: Place) -> Scope:
        if name in self.locals:
            raise name_taken(name, place)
        return replace(self, locals={**self.locals, name: term})

    def with_type(self, name: str, place: Place) -> Scope:
        if name in self.types or name in SORT_WORDS:
            raise name_taken(name, place)
        return replace(self, types={**self.types, name: sort_variable(name)})

    def bind(self, binding: Binding) -> tuple[Scope, list[tuple[Var, Term | None]]]:
        """New variables, each with its guard: `x in A`, `0 <= n` for a `nat`, or none."""
        members, is_nat = None, False
        if binding.sort is not None:
            sort, is_nat = read_variable_sort(binding.sort, self.types)
        elif binding.range is not None:
            elaborator = Elaborator(self)
            build = elaborator.read(binding.range, Compound("set", elaborator.solver.unknown()))
            elaborator.finish()
            members = build()
            sort = members.sort.args[0]
        else:
            name = binding.names[0]
            raise InputError(f"write `{name}: T` or `{name} in A`", binding.place)
        scope, variables = self, []
        for name in binding.names:
            x = var(name, sort)
            scope = scope.with_name(name, x, binding.place)
            guard = IN(x, members) if members else LE(num(0, INT), x) if is_nat else None
            variables.append((x, guard))
        return scope, variables

    def lookup(self, name: str, place: Place) -> Entry:
        return self.names.lookup(name, place)

    def settings(
        self, variables: Sequence[Var], use: Use
    ) -> tuple[dict[Sort, Sort], dict[Var, Term]]:
        """The sorts and terms that `fact(x := t)` gives to a fact with these variables.

        The fact's sort variables are its own, even if one here has the same name. A sort that
        the settings leave open is a new variable whose name starts with `?`.
        """
        by_name = {variable.name: variable for variable in reversed(variables)}
        elaborator = Elaborator(self)
        instances: dict[Sort, Shape] = {}
        builders = {}
        for name, value in use.settings:
            if name not in by_name:
                listed = ", ".join(variable.name for variable in variables)
                have = f"its parameters are {listed}" if listed else "it has none"
                raise InputError(f"`{use.name}` has no parameter `{name}`; {have}", use.place)
            wanted = elaborator.solver.instantiate(by_name[name].sort, instances)
            builders[by_name[name]] = elaborator.read(value, wanted)
        elaborator.finish(keep_open=True)
        sorts = {variable: sort_of(shape) for variable, shape in instances.items()}
        return sorts, {variable: build() for variable, build in builders.items()}
