"""Expectations in the `.sb` language.

A random variable is a function of an outcome `omega`, which an expectation draws from `P`. A
conditional expectation draws it afresh, from a distribution that depends on the outcome so far.
"""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import reduce

from symbound.readers.tex.notation import laws, marks
from symbound.readers.tex.notation.kinds import (
    NUMBER,
    Kinds,
)
from symbound.readers.tex.notation.marks import head_of, parts, within, word_of
from symbound.readers.tex.notation.randomness import ADAPTED, is_given_variables, outside_means
from symbound.readers.tex.notation.reading.measures import MEASURE
from symbound.readers.tex.notation.said_of_names import MAYBE_FITTED, UNCLEAR, measurable
from symbound.readers.tex.notation.subscripts import GHOST, SAMPLE, sources
from symbound.readers.tex.notation.translating.matrix_algebra import Shaped, each_entry
from symbound.readers.tex.notation.translating.sorted_names import (
    INT,
    REAL,
    SORTS,
    Enclosure,
    NameTranslator,
)
from symbound.syntax.parsing import tree
from symbound.syntax.parsing.tree import Expr, SortExpr
from symbound.syntax.printer import show

_PAST = re.compile(r"(?P<given>\|\\math(cal|scr)[FGH]_)?(?P<time>[kt])(?P<before>-1)?")
_FONT = re.compile(r"\\math(cal|scr)")
_FUNCTION_LETTERS = {*"fghXYZ", "ell", "phi", "psi"}


def named_apart(formulas: Sequence[Expr], kinds: Kinds) -> dict[Expr, Expr]:
    """A name each for independent numbers `X_1` and `X_2`, if no other `X` is there.

    What is said of them outside any mean would be lost, so then they stay as they are.
    """
    outside = {e for formula in formulas for e in outside_means(formula)}
    found: dict[Expr, Expr] = {}
    for group in kinds.declared.independent:
        uses = [e for e in within(*formulas) if f"{head_of(e)}_" in {n[:-1] for n in group}]
        uses = uses if outside.isdisjoint(uses) else []
        if all(marks.own_name(e) in group and kinds.of(e) in (None, NUMBER) for e in uses):
            found |= {e: tree.Name(marks.own_name(e), place=e.place) for e in uses}
    return found


def _has_its_own_law(expr: Expr) -> bool:
    if isinstance(expr, tree.Apply) and word_of(expr) == marks.MEAN:
        return bool(marks.label_of(expr))
    return isinstance(expr, tree.Expectation)


class MeanTranslator(NameTranslator):
    def _drawn(self, draw: tree.Draw, body: Expr, at: Enclosure) -> Shaped:
        sorts = [self._sort_of_name(name) for name in draw.names]
        source = draw.source
        if isinstance(source, tree.Apply) and word_of(source) == marks.DISTRIBUTION:
            parameters = source.arguments
            kinds = {self.kinds.of(e) for e in (tree.Name(draw.names[0]), *within(*parameters))}
            if kinds <= {None, NUMBER} and sorts == [REAL]:
                return self._under_named(
                    draw.names[0], marks.label_of(source), parameters, body, at
                )
            source = tree.call(f"?{marks.label_of(source)}", *parameters)
        law = SortExpr("dist", (sorts[0] if len(sorts) == 1 else SortExpr("*", tuple(sorts)),))
        if head_of(source).startswith(("P_", "?")) or parts(source):  # it may be a known one
            self.unknowns[f"the distribution of {draw.names[0]}"] = head_of(source).lstrip("?")
        if head_of(source).startswith(MEASURE):
            self.remarks["an integral against a measure is read as a mean, with a density"] = None
            self._note_still(body, draw.names[0], at)
        # It may depend on what was drawn before, unless the step draws the two in both orders.
        if head_of(source).startswith("P_") and not self._is_swapped(draw.names, at.drawn):
            source = tree.Apply(source, tuple(map(tree.Name, at.drawn))) if at.drawn else source
        distribution, inner, names = self._symbol(source, law, at), at, []
        for name, sort in zip(draw.names, sorts, strict=True):
            inner, spelt = self._enter(name, sort, inner)
            names.append(spelt)
        inner = replace(inner, drawn=(*at.drawn, *draw.names))
        return self._averaged([tree.Draw(tuple(names), distribution)], body, inner)

    def _is_swapped(self, names: Sequence[str], earlier: Sequence[str]) -> bool:
        pairs = {(a, b) for a in names for b in earlier}
        is_swapped = bool(pairs) and pairs <= self._nested and not self.declared.is_strict
        both, said = {*names, *earlier}, self.declared
        is_swapped &= not any(said.causes(n) & both or said.says(n, MAYBE_FITTED) for n in both)
        if is_swapped:
            self.remarks[f"{' and '.join(sorted(both))} are independent"] = None
        return is_swapped

    def _under_named(
        self, name: str, law: str, parameters: Sequence[Expr], body: Expr, at: Enclosure
    ) -> Shaped:
        values = tuple(self._number(each, at) for each in parameters)
        self.remarks[laws.REMARKS[law]] = None
        source = tree.call(law, *([tree.SetLiteral(values)] if law == "uniform" else values))
        inner, spelt = self._enter(name, REAL, at)
        inner = replace(inner, drawn=(*at.drawn, name))
        return self._averaged([tree.Draw((spelt,), source)], body, inner)

    def _mean(self, mean: tree.Apply, at: Enclosure) -> Shaped:
        (body, *given), label = mean.arguments, marks.label_of(mean)
        if self._sources and (drawn := sources(label)) and at.samples.keys().isdisjoint(drawn):
            return self._over_samples(drawn, body, at)
        if self._is_untold and is_given_variables(mean, self.declared):
            given, label = [], ""
        known = {parts(e)[0]: at.outcome for e in given if word_of(e) == marks.KNOWN}
        given = [e for e in given if word_of(e) != marks.KNOWN]
        # A definition may have put other values in place of the names that the label spells.
        letters = _FONT.sub("", label)
        if all(isinstance(e, tree.Name) and marks.family(e.name)[-1] in letters for e in given):
            settled = [*self._past(body, label), *self._measurable(body, label)]
            known |= dict.fromkeys(settled, at.outcome)
        names = {head_of(e) for e in within(body)} & self.random
        held = sorted(names - (at.bound.keys() - at.independent))
        is_plain = (
            not label
            and not at.drawn
            and all(isinstance(e, tree.Name) for e in within(body) if head_of(e) in held)
            and not any(map(_has_its_own_law, within(body)))
        )
        if is_plain and held and any(group.issuperset(held) for group in self.declared.independent):
            self.remarks[
                f"{', '.join(sorted(set().union(*self.declared.independent)))} are independent"
            ] = None
            draws, inner = [], at
            for name in held:
                sort = self._sort_of_name(name)
                inner, spelt = self._enter(name, sort, inner)
                draws.append(
                    tree.Draw((spelt,), self._variable(f"P_{name}", SortExpr("dist", (sort,))))
                )
            return self._averaged(draws, body, replace(inner, independent=at.independent | {*held}))
        if any(self.declared.says(name, "independent") or self._in_a_group(name) for name in held):
            self.unknowns["independence"] = "what is independent"
        law = SortExpr("dist", (REAL,))
        is_fresh = sources(label) == [SAMPLE] and not self.declared.is_strict
        causes = {*marks.free_names(*given), *(() if is_fresh else at.drawn)}
        inputs = [at.bound[n] for n in sorted(causes & set(at.bound))]
        for each in given:
            if not (isinstance(each, tree.Name) and each.name in at.bound):
                term, kind = self._value(each, at)
                inputs.append((term, INT if self._is_integer(each, at) else SORTS[kind]))
        if label:
            inputs.append((self._outcome(at), REAL))
        law = reduce(lambda b, a: SortExpr("->", (a[1], b)), inputs[::-1], law)
        source = self._variable(f"?P {label}" if label or inputs else "P", law)
        source = tree.Apply(source, tuple(e for e, _ in inputs)) if inputs else source
        # A mean is a constant under another that has the same condition.
        condition = label, given, [at.bound.get(name) for name in sorted(causes)], at.samples
        if label and at.condition and at.condition[0] == condition:
            source, known = at.condition[1], {e: at.known.get(e, k) for e, k in known.items()}
        averaged = at.averaged | self._ranging_over_variables(body, at)
        inner = replace(at, outcome=at.outcome + "'", known=known, averaged=averaged)
        inner = replace(inner, condition=(condition, source))
        return self._averaged([tree.Draw((inner.outcome,), source)], body, inner)

    def _over_samples(self, drawn: Sequence[str], body: Expr, at: Enclosure) -> Shaped:
        """A mean for each source, so that one over two of them is two means in a row."""
        listed = ", ".join(sorted(self._sources))
        self.remarks[f"{listed} are drawn independently, and a datum belongs to one only"] = None
        draws = []
        for source in drawn:
            point = tree.Name(f"outcome_{source}")
            at = replace(at, samples={**at.samples, source: point}, taken=at.taken | {point.name})
            if is_copy := source == GHOST and self._has_a_ghost:
                self.remarks[f"{GHOST} has the distribution of {SAMPLE}"] = None
            law = self._variable(f"?law {SAMPLE if is_copy else source}", SortExpr("dist", (REAL,)))
            draws.append(tree.Draw((point.name,), law))
        return self._averaged(draws, body, at)

    def _in_a_group(self, name: str) -> bool:
        return any(name in group for group in self.declared.independent)

    def _measurable(self, body: Expr, label: str) -> list[Expr]:
        """The values that the text says the condition determines."""
        uses = (e for e in within(body) if head_of(e) in self.random and label[:1] == "|")
        found = [e for e in uses if self.declared.says(head_of(e), measurable(e, label[1:]))]
        found = [e for e in found if self.random.isdisjoint(marks.free_names(*parts(e)))]
        self.remarks |= dict.fromkeys(measurable(e, _FONT.sub("", label[1:])) for e in found)
        return found

    def _past(self, body: Expr, label: str) -> list[Expr]:
        """The iterates that a mean given the past is presumed not to average over.

        Authors differ on which round is the last in the past, so the next must be seen outside.
        """
        if not (past := _PAST.fullmatch(label)) or not self._may_presume:
            return []
        time, last = tree.Name(past["time"]), -1 if past["before"] or not past["given"] else 0
        varying = [e for e in within(body) if head_of(e) in self.random]
        found: list[Expr] = []
        for each in (e for e in varying if isinstance(e, tree.Index) and len(parts(e)) == 1):
            base, offset = marks.offset_of(each.index)
            is_iterate = base == time and marks.family(head_of(each)) in ADAPTED
            is_next = offset == 0 and not self.declared.says(head_of(each), UNCLEAR)
            if is_iterate and (offset <= last or (is_next and each in self._unconditioned)):
                found.append(each)
        if set(found) == set(varying):  # nobody writes the expectation of what is known
            return []
        self.remarks |= dict.fromkeys(f"{show(e)} is determined by the past" for e in found)
        return found

    def _ranging_over_variables(self, body: Expr, at: Enclosure) -> set[str]:
        """The bound names that are functions or random variables, as `f` is in `sup[f] E_P f`."""
        bare = {e.name for e in within(body) if isinstance(e, tree.Name)} & set(at.bound)
        arguments = (within(*parts(e)) for e in within(body) if head_of(e))
        bare -= {*at.drawn, *self._integers, *(head_of(e) for each in arguments for e in each)}
        is_constant = self.random.isdisjoint(map(head_of, within(body)))
        is_constant &= marks.free_names(body).isdisjoint(at.drawn)
        return {name for name in bare if is_constant or marks.family(name) in _FUNCTION_LETTERS}

    def _averaged(self, draws: Sequence[tree.Draw], body: Expr, at: Enclosure) -> Shaped:
        value = self._value(body, at)
        if word_of(value.expr) == "ind":
            return Shaped(tree.Probability(tuple(draws), parts(value.expr)[0]), NUMBER)
        return each_entry(value, lambda e: tree.Expectation(tuple(draws), e), at.taken)
