"""What `symbound.derive` returns, and how it is shown."""

import html
from dataclasses import asdict, dataclass, field
from fractions import Fraction
from functools import cached_property
from typing import Any

from symbound.kernel.terms import Term
from symbound.numeric.formats import significant
from symbound.support.errors import InputError
from symbound.support.process import exclusive
from symbound.support.status import ESTABLISHED

_FINITE_SUPPORT = "It is proved only for finitely supported distributions."
_LABEL_WIDTH = 12


@dataclass(frozen=True)
class Alternative:
    """One of several ways to a bound. `value` is None where it has none at the constants."""

    formula: str
    rules: list[str]
    picked_up: list[str]
    value: float | None
    chosen: bool


@dataclass(frozen=True)
class Details:
    """What the text and the SymPy forms need, beyond the JSON's fields."""

    term: Term | None = None
    limits: tuple[Term, ...] = ()
    claim: Term | None = None
    title: str | None = None
    settings: str = ""
    decimal: str = ""  # the value, to the digits asked for
    answer: str = ""  # the solution, in words
    exact_solution: str | None = None
    finite_support: bool = False


@dataclass(frozen=True)
class DerivedBound:
    """A bound at the constants given. It is true if the bound is established."""

    name: str
    status: str
    statement: str | None = None
    formula: str | None = None
    latex: str | None = None
    value: float | None = None
    conditions: list[str] = field(default_factory=list)
    picked_up: list[str] = field(default_factory=list)
    constants: list[str] = field(default_factory=list)
    steps: list[str] = field(default_factory=list)
    cites: list[str] = field(default_factory=list)
    rate: str | None = None
    trivial: float | None = None
    vacuous: bool = False
    chains: list[Alternative] = field(default_factory=list)
    solution: int | Fraction | str | None = None
    least: bool = False
    errors: list[str] = field(default_factory=list)
    _details: Details = field(default=Details(), repr=False, compare=False)

    def __bool__(self) -> bool:
        return self.status in ESTABLISHED and not self.errors

    def to_json(self) -> dict[str, Any]:
        fields = {name: getattr(self, name) for name in self.__dataclass_fields__ if name[0] != "_"}
        exact = {"solution": self._details.exact_solution, "chains": [*map(asdict, self.chains)]}
        return fields | exact

    @cached_property
    def expr(self) -> Any:
        """The formula in SymPy. `Rhat(m, F, S)` and its like are symbols, named as for `set`."""
        return self._sympy[0]

    @cached_property
    def assumptions(self) -> list[Any]:
        """The conditions on its constants, as SymPy relations."""
        return list(self._sympy[1:])

    @cached_property
    def symbols(self) -> dict[str, Any]:
        """Those of `expr`, by name, in alphabetical order."""
        return {x.name: x for x in sorted(self.expr.free_symbols, key=lambda x: x.name.lower())}

    @cached_property
    @exclusive()
    def _sympy(self) -> list[Any]:
        from symbound.readers.sympy_bridge import Bridge

        if self._details.term is None:
            raise InputError(f"`{self.name}` has no bound: {'; '.join(self.errors)}")
        return list(map(Bridge(plain=True).to_sympy, (self._details.term, *self._details.limits)))

    def _sympy_(self) -> Any:
        return self.expr

    def __str__(self) -> str:
        return "\n".join([self._heading(), *self._lines(self._rows())])

    @exclusive()
    def _repr_markdown_(self) -> str:
        from symbound.render.formulas.math import to_latex

        claim = self._details.claim
        rows = [row for row in self._rows() if row[0] != "statement"]
        parts = [
            f"<b>{html.escape(self._heading())}</b>",
            f"$${to_latex(claim)}$$" if claim else "",
        ]
        text = html.escape("\n".join(self._lines(rows)))
        return "\n\n".join([*filter(None, parts), f"<pre>{text}</pre>"])

    def _heading(self) -> str:
        title = f" ({self._details.title})" if self._details.title else ""
        verdict = self.status if self.status in ESTABLISHED else f"not established: {self.status}"
        return f"{self.name}{title}: {verdict}{citing(self.cites)}"

    @staticmethod
    def _lines(rows: list[tuple[str, list[str]]]) -> list[str]:
        return [
            f"{'' if k else label:<{_LABEL_WIDTH}}{line}"
            for label, texts in rows
            for k, line in enumerate(line for text in texts for line in text.splitlines())
        ]

    def _rows(self) -> list[tuple[str, list[str]]]:
        details = self._details
        conditions = [
            f"{c}   (picked up by the search)" if c in self.picked_up else c
            for c in self.conditions
        ]
        weak = f"the bound is no better than the trivial one, {significant(self.trivial or 0.0)}"
        takes = f"{', '.join(self.constants)}   (give them with --set NAME=VALUE)"
        is_proved = self.status in ESTABLISHED
        return [
            ("statement", [self.statement or ""]),
            ("conditions", conditions),
            ("steps", self.steps),
            ("chains", [_describe(chain) for chain in self.chains]),
            ("at", [details.settings]),
            ("bound", [self.formula or ""]),
            ("rate", [self.rate or ""]),
            ("constants", [takes] if self.constants and not details.answer else []),
            ("solution", [details.answer]),
            ("value", [details.decimal]),
            ("vacuous", [weak] if self.vacuous else []),
            ("problem", self.errors),
            ("note", [_FINITE_SUPPORT] if details.finite_support and is_proved else []),
        ]


def citing(cites: list[str]) -> str:
    return f", rests on the citation of {', '.join(cites)}" if cites else ""


def _describe(chain: Alternative) -> str:
    value = "" if chain.value is None else f" ≈ {significant(chain.value)}"
    needs = f", if {' and '.join(chain.picked_up)}" if chain.picked_up else ""
    mark = "*" if chain.chosen else "-"
    return (
        f"{mark} {chain.formula}{value}   by {', '.join(chain.rules) or 'the assumptions'}{needs}"
    )
