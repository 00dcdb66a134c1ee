"""The variables, `let`s and types that are in scope, and reading terms among them."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Self

from symbound.kernel.sorts import Sort, sort_variable
from symbound.kernel.terms import Term, Var, var
from symbound.support.errors import InputError, Place
from symbound.syntax.elaboration.drafts import NamesInScope, name_taken
from symbound.syntax.elaboration.elaborate import Elaborator
from symbound.syntax.elaboration.inference import Compound, Shape, sort_of
from symbound.syntax.elaboration.sort_syntax import SORT_WORDS, read_variable_sort
from symbound.syntax.parsing.proofs import Use
from symbound.syntax.parsing.tree import Binding, Expr
from symbound.terms.constructors import guard


class LocalScope(NamesInScope):
    """A scope in which terms can be read, and which can be extended. It never changes itself."""

    def term(self, expr: Expr, sort: Sort | None = None, *, in_example: bool = False) -> Term:
        """Elaborate `expr`, at `sort` if one is given. `in_example` allows `table` and `dist`."""
        elaborator = Elaborator(self, in_example=in_example)
        build = elaborator.read(expr, sort)
        elaborator.finish()
        return build()

    def with_name(self, name: str, term: Term, place: Place) -> Self:
        if name in self.locals:
            raise name_taken(name, place)
        return replace(self, locals={**self.locals, name: term})

    def with_type(self, name: str, place: Place) -> Self:
        if name in self.types or name in SORT_WORDS:
            raise name_taken(name, place)
        return replace(self, types={**self.types, name: sort_variable(name)})

    def bind(self, binding: Binding) -> tuple[Self, list[tuple[Var, Term | None]]]:
        """Declare variables. Each comes with its guard: `x in A`, `0 <= n` for a `nat`, or none."""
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
            variables.append((x, guard(x, members, is_nat=is_nat)))
        return scope, variables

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
