"""Making a changed model meet its assumptions again, in the way that has worked so far."""

from collections import Counter
from collections.abc import Mapping

from symbound.kernel.terms import Var
from symbound.models.sampling.assumed_clauses import AssumedClause
from symbound.models.sampling.construction import is_equation
from symbound.models.sampling.generate import Generator
from symbound.models.steering.linearised import solve_for
from symbound.numeric.truth import LIKELY, Value

_MOST_CLAUSES = 4  # that are mended in one model
_FIT, _SOLVE, _PROGRAMME, _REDRAW = "fit", "solve", "linear programme", "redraw"


class Repairer:
    """Works on the model in the generator's evaluator."""

    def __init__(self, generator: Generator) -> None:
        self.generator, self.problem, self.random = generator, generator.problem, generator.random
        self.evaluator = generator.evaluator
        self._tries: Counter[object] = Counter()
        self._wins: Counter[object] = Counter()

    def unmet(self, before: Mapping[Var, Value]) -> AssumedClause | None:
        """A false clause. All were true of the values `before`, if there are any."""
        values, fixed = self.evaluator.values, self.problem.fixed.values
        same = {x for x, value in before.items() if values[x] is value}
        same |= {x for x, given in fixed.items() if getattr(given, "free", same) <= same}
        for clause in self.problem.clauses:
            if not (before and clause.term.free <= same) and not self._holds(clause):
                return clause
        return None

    def _holds(self, clause: AssumedClause) -> bool:
        return bool(self.evaluator.of(clause.term) >= LIKELY)

    def _promise(self, key: object) -> float:
        return (self._wins[key] + 0.5) / (self._tries[key] + 1)

    def mend(
        self, changed: set[Var], before: Mapping[Var, Value], unmet: AssumedClause | None
    ) -> bool:
        """Start on the `unmet` clause, leaving the `changed` variables alone where it can."""
        tried: list[object] = []
        for _ in range(_MOST_CLAUSES):
            if unmet is None:
                break
            ways = self._ways(unmet)
            odds = [self._promise(way) ** 2 / (5 if way[1] in changed else 1) for way in ways]
            _, x, how = way = self.random.choices(ways, odds)[0]
            tried.append(way)
            self._tries[way] += 1
            if how is _FIT:
                self.generator.refit(x)
            elif how is _REDRAW:
                self.evaluator.values[x] = self.generator.value(x)
            elif how is _SOLVE:
                self.generator.solve(x)
            else:
                solve_for(self.problem, self.evaluator, x, self.random)
            self.generator.construct({x})
            changed = changed | {x}
            if not self._holds(unmet):
                return False
            unmet = self.unmet(before)
        self._wins.update(tried if unmet is None else ())
        return unmet is None

    def _ways(self, clause: AssumedClause) -> list[tuple[AssumedClause, Var, str]]:
        problem, ways = self.problem, []
        for x in [x for x in problem.drawn if x in clause.term.free] or problem.drawn:
            if x.sort.is_a("dist"):
                ways += [(clause, x, _PROGRAMME), (clause, x, _REDRAW)]
                continue
            ways.append((clause, x, _FIT))
            if is_equation(clause) and clause in problem.equations.get(x, ()):
                ways.append((clause, x, _SOLVE))
            elif x.sort.args and self.random.random() < 0.2:
                ways.append((clause, x, _PROGRAMME))
        return ways
