"""What a printed proof leaves out. All of it is checked, and it stays in the source."""

from collections.abc import Collection, Iterator
from dataclasses import replace

from symbound.syntax.parsing import proofs, tree
from symbound.syntax.parsing.proofs import Proof, Step, Use
from symbound.terms.constructors import BUILT_IN_NAMES

_NUMBERS_AND_SAMPLES = ("real", "int", "nat", "seq", "vec")


def without_routine(proof: Proof, hidden: Collection[str] = ()) -> Proof:
    """Leave out the steps marked `routine`, and citations of them. A case keeps its condition."""
    kept: list[Step] = []
    for step in proof:
        if isinstance(step, proofs.Have | proofs.Suppose | proofs.Obtain):
            is_hidden = isinstance(step, proofs.Have) and step.is_routine
            later = {*hidden, step.label or ""} if is_hidden else {*hidden} - {step.label}
        else:
            later = {*hidden}
        match step:
            case proofs.Case(is_routine=True):
                kept.append(replace(step, proof=()))
            case proofs.Omissible(is_routine=True):
                pass
            case proofs.Have() | proofs.Obtain() | proofs.Case():
                kept.append(replace(step, proof=without_routine(step.proof, hidden)))
            case proofs.By(uses):
                shown = tuple(use for use in uses if use.name not in hidden)
                kept += [replace(step, uses=shown)] if shown else []
            case proofs.Calc(_, links):
                links = tuple(
                    replace(link, uses=tuple(use for use in link.uses if use.name not in hidden))
                    for link in links
                )
                kept.append(replace(step, links=links))
            case _:
                kept.append(step)
        hidden = later
    return tuple(kept)


def main_line(derivation: Proof) -> tuple[Proof, list[Use]]:
    """A derivation as one run of inequalities, and the results that its side conditions cite."""
    parts = list(proofs.parts_of(derivation))
    labels = {part.label for part in parts if isinstance(part, proofs.Have) and part.label}
    line = without_routine(tuple(_flattened(derivation)), labels)
    shown = {use.name for use in proofs.uses_in(line)} | labels
    aside = {use.name: use for use in proofs.uses_in(derivation) if use.name not in shown}
    return line, [replace(use, settings=()) for use in aside.values()]


def _flattened(proof: Proof) -> Iterator[Step]:
    for step in proof:
        match step:
            case proofs.Have(_, claim, inner) if inner and isinstance(inner[-1], proofs.Calc):
                if any(isinstance(each, proofs.Suppose) for each in inner):
                    yield replace(step, label=None, proof=tuple(_flattened(inner)))
                elif _is_a_bound(claim):
                    rest = tuple(each for each in inner if not isinstance(each, proofs.Take))
                    if isinstance(claim, tree.Binder) and len(rest) < len(inner):
                        yield proofs.Take(claim.bindings, place=step.place)
                    yield from _flattened(rest)
            case proofs.Have(_, claim, inner):
                if _is_a_bound(claim):
                    yield replace(step, label=None, proof=tuple(_flattened(inner)))
            case proofs.By(uses):  # each instance is printed in full
                yield replace(step, uses=tuple(replace(use, settings=()) for use in uses))
            case _:
                yield step


def _is_a_bound(claim: tree.Expr) -> bool:
    """Whether a claim bounds some quantity, and is no condition on a number or at each point."""
    match claim:
        case tree.Whp():
            return True
        case tree.Binder("forall", bindings, body):
            is_pointwise = any(
                not (each.sort and each.sort.name in _NUMBERS_AND_SAMPLES) for each in bindings
            )
            return not is_pointwise and _is_a_bound(body)
        case tree.Chain(operands):
            return any(map(_is_a_quantity, tree.walk(*operands)))
    return False


def _is_a_quantity(node: tree.Node) -> bool:
    if isinstance(node, tree.Apply) and isinstance(node.function, tree.Name):
        return node.function.name not in BUILT_IN_NAMES
    return isinstance(node, tree.Binder | tree.Expectation | tree.Probability)
