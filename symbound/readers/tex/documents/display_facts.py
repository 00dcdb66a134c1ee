"""What a display leaves for later ones. That is known only when its sentence has ended."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from symbound.readers.tex.documents.defining import defined_name, limits_among, pinned, restricting
from symbound.readers.tex.documents.evidence.fitted_facts import parameters
from symbound.readers.tex.documents.extent.scopes import FactScopes
from symbound.readers.tex.documents.prose.assertions.sentence_content import (
    Quantifier,
    SentenceContent,
)
from symbound.readers.tex.documents.prose.assertions.sentence_reading import read_sentence
from symbound.readers.tex.documents.prose.paraphrases import paraphrased
from symbound.readers.tex.documents.prose.placeholders import numbers_in
from symbound.readers.tex.documents.prose.round_words import (
    is_likely_for_each,
    may_restrict,
    names_some_rounds,
)
from symbound.readers.tex.documents.prose.running_text import CONDITIONAL, EVENT, Sentence, in_words
from symbound.readers.tex.documents.rows import WrittenStep
from symbound.readers.tex.documents.stated_facts import (
    ROUND_LETTERS,
    Premise,
    for_all,
    for_one_value,
    indices_in,
    of_one_round,
)
from symbound.readers.tex.notation import marks
from symbound.readers.tex.notation.marks import free_names, parts
from symbound.readers.tex.notation.said_of_names import Declarations
from symbound.readers.tex.tokens import TexToken
from symbound.support.errors import InputError
from symbound.syntax.parsing import tree
from symbound.syntax.parsing.tree import Expr

CONSTRAINED = r"subject to|s\.t|constrain\w+|among"
# After a display or beside it, these take back some of what it says.
_QUALIFYING = (
    rf"{CONSTRAINED}|{EVENT}|unless|except|otherwise|else|but|only|assuming|in expectation"
)
_QUALIFYING += r"|for (all )?(sufficiently |suitabl\w+ )?(large|small|most|almost)|enough"
_GOES_ON = re.compile(
    r"[^\w§]*([a-z§]|Provided"
    r"|(This|It|The above)( \w+)? (holds|is (true|valid|for)|requires|needs))"
)
_NEXT_CLAIM = re.compile(r"\b(so|thus|hence|therefore|then|implies|gives|yields|since|because)\b")
_COMMENT = re.compile(
    r"\b(with equality|which we (call|recogni[sz]e)|which is (called|known as))\b"
)
_DENIES = re.compile(r"\W*(fails?|is (false|wrong|not)|(does|need|may) not|cannot)\b")
# A remark such as "which fails if" has formulas that need not hold.
_ASIDE = re.compile(r"\W*which (?!holds|is (true|valid)|follows)|.*\bequality\b")
_AT_ONE_POINT = r"at (the|this|that|some)"


@dataclass
class DisplayFacts:
    """A display's `summary`, with all that its lead and its remarks say of it."""

    summary: Sequence[Premise]
    optimality: Sequence[Premise]  # what an arg min in it means
    remarks: Sequence[Sentence]
    lead: Sentence
    lead_facts: Sequence[Premise]
    passing: Sequence[Premise]  # the lead's facts, if they hold for this display only
    quantifiers: Sequence[Quantifier]  # those of the lead
    labels: Sequence[str]
    is_known: bool
    is_asserted: bool
    is_of_some_rounds: bool  # by what was said before it
    since: int  # how many facts had been learnt before the first display of its sentence
    openings: Sequence[Premise] = ()  # set by `leave`: the first rows of its chains, end to end

    def leave(
        self, scopes: FactScopes, declared: Declarations, following: Sentence
    ) -> list[Premise]:
        """Keep what it shows, under its conditions. If one is not understood, keep nothing.

        Give the definitions that it makes with no limit on their names.
        """
        if result := scopes.statement:
            steps = (k.step for f in self.summary for k in (*f.links, f) if not self.is_known)
            result.steps += [step for step in steps if step is not None]
        tail = _rest_of_sentence(following)
        remarks = [(each, read_sentence(each, declared)) for each in self.remarks]
        if self._is_taken_back(tail, remarks):
            scopes.withdraw(self.since)
            if result and self.is_known:
                result.is_understood = False
            return []
        conditions = [f for _, content in remarks for f in content.all_facts]
        # A remark such as "f is convex" only recalls what is known.
        known = {f.expr for f in scopes.in_force([]) if f.source} if conditions else set()
        conditions = [f for f in conditions if f.expr not in known]
        said = read_sentence(following if tail.words else Sentence(), declared)
        after = _limits_in(tail, said)
        self._tie_to_rounds(tail, said.declared)
        is_unread = any(content.failures for _, content in remarks) or self.lead.has(_AT_ONE_POINT)
        named, unlimited = self._leave_definitions(scopes, conditions, after, is_unread=is_unread)
        quantifiers = [*self.quantifiers, *(q for _, each in remarks for q in each.quantifiers)]
        citable = self._leave_claims(scopes, conditions, after, quantifiers)
        for label in self.labels:
            scopes.name_display(label, [*named, *citable], declared, is_known=self.is_known)
        return unlimited

    def _tie_to_rounds(self, tail: Sentence, declared: Declarations) -> None:
        """Only a plain mention of some rounds restricts a definition."""
        beside = [tail, *self.remarks]
        is_restricted = self.is_of_some_rounds or any(map(may_restrict, beside))
        is_named = any(map(names_some_rounds, [self.lead, *beside]))
        self.summary = [
            of_one_round(f, declared, is_restricted=is_named if f.is_definition else is_restricted)
            for f in self.summary
        ]
        if is_likely_for_each(self.lead) and not any(each.has("all") for each in beside):
            self.summary = [
                f if f.is_definition else for_one_value(f, f.names) for f in self.summary
            ]

    def _leave_definitions(
        self,
        scopes: FactScopes,
        conditions: Sequence[Premise],
        after: Sequence[Premise],
        *,
        is_unread: bool,
    ) -> tuple[list[Premise], list[Premise]]:
        """Give those that are kept, and those among them with no limit on their names."""
        limits = limits_among([*restricting(self.lead_facts, self.lead), *conditions, *after])
        limited = {name for fact in limits for name in fact.names}
        named = [
            replace(fact, chosen=fact.chosen | parameters(*parts(fact.expr)[:2]), guard=())
            if is_unread
            else pinned(fact, limits)
            for fact in self.summary
            if fact.is_definition
        ]
        unlimited = [fact for fact in named if fact.chosen.isdisjoint(limited)]
        provisos = [*self.passing, *limits_among(conditions)]
        if is_one_of_cases(self.lead) or any(each.has(CONDITIONAL) for each in self.remarks):
            named = unlimited = []
        elif not all(map(_ranges_an_index, provisos)):
            named = unlimited
        elif named:
            scopes.learn(provisos)
        scopes.learn(named)
        if len(named) == sum(fact.is_definition for fact in self.summary) and not provisos:
            scopes.learn(self.optimality if not (after or is_unread) else [])
        scopes.narrow_proof([] if self.lead.has("recall") else named, has_cases=False)
        return named, unlimited

    def _leave_claims(
        self,
        scopes: FactScopes,
        conditions: Sequence[Premise],
        after: Sequence[Premise],
        quantifiers: Sequence[Quantifier],
    ) -> list[Premise]:
        """Give those that its label may be cited for."""
        shown = [f for f in self.summary if not (f.is_definition or is_one_case(f.expr))]
        if self.lead.has("updates?|assign|replace|set"):  # `w = w - g` is no equation
            shown = [fact for fact in shown if not _overwrites(fact.expr)]
        local = [*conditions, *self.passing]
        if self.is_asserted:
            in_prose = (f for f in scopes.in_force(after) if f.step is None)
            rounds = tuple(f.expr for f in in_prose if not (f.is_definition or f.variables))
            shown = [_in_rounds(fact, rounds) for fact in shown]
        general = [_under(fact, [*local, *after], quantifiers) for fact in shown]
        if any(fact.variables for fact in local):
            general = []
        is_plain = not (local or after)
        stated = [*shown, *(fact for fact in general if fact.variables)] if is_plain else general
        if self.is_known:
            limited = {name for f in (*_provisos(local), *after) for name in f.names}
            if limited.isdisjoint(indices_in(*(f.expr for f in shown))):
                starts = (f.links[:k] for f in shown for k in range(len(f.links) - 1, 0, -1))
                self.openings = list(filter(None, map(_end_to_end, starts)))
            scopes.learn(shown if not local else [])
            scopes.learn_distant([fact for fact in general if fact.variables or local])
            scopes.conclude(shown if is_plain else [])
        else:
            scopes.claim(stated)
        return stated if self.is_known or scopes.statement else []

    def _is_taken_back(
        self, tail: Sentence, remarks: Sequence[tuple[Sentence, SentenceContent]]
    ) -> bool:
        is_constrained = self.optimality and tail.has("over|such that|with")
        if is_constrained or _DENIES.match(tail.words) or tail.has(f"{_QUALIFYING}|{CONDITIONAL}"):
            return True
        if self.lead.has("when|whenever|provided|as long as") and not self.lead_facts:
            return True
        return any(
            remark.has(_QUALIFYING)
            or (remark.has(CONDITIONAL) and (content.failures or not any(content.facts)))
            for remark, content in remarks
        )


def _overwrites(claim: Expr) -> bool:
    match claim:
        case tree.Chain((tree.Name(name), value), ("=",)):
            return tree.Name(name) in marks.within(value)
    return False


def _provisos(facts: Sequence[Premise]) -> list[Premise]:
    """Without those such as `y = x_t`, which only say at what a lemma is used."""
    return [fact for fact in facts if is_one_case(fact.expr) or not defined_name(fact.expr)]


def _in_rounds(fact: Premise, rounds: tuple[Expr, ...]) -> Premise:
    links = tuple(replace(link, rounds=rounds) for link in fact.links)
    return replace(fact, rounds=rounds, links=links)


def _rest_of_sentence(following: Sentence) -> Sentence:
    """The words after a display that still belong to it, and not to a comment or the next claim."""
    words = following.words if _GOES_ON.match(following.words) else ""
    return replace(following, words=_COMMENT.split(_NEXT_CLAIM.split(words)[0])[0])


def _limits_in(tail: Sentence, following: SentenceContent) -> list[Premise]:
    """The conditions in `tail`, which is the start of `following`."""
    facts = [fact for k in numbers_in(tail.words) for fact in following.facts[k]]
    rounds = [f for f in facts if is_one_case(f.expr) and f.names <= ROUND_LETTERS]  # "for t = 1"
    return [*rounds, *(fact for fact in limits_among(facts) if not defined_name(fact.expr))]


def is_one_of_cases(sentence: Sentence) -> bool:
    """Whether what it defines is so on some condition only. "If we set" puts none."""
    return sentence.has(r"(if|when|whenever|provided)(?! we (set|take|choose|pick|let|define))")


def _ranges_an_index(fact: Premise) -> bool:
    is_listed = tree.is_infix(fact.expr, "in") and tree.is_infix(parts(fact.expr)[1], "..")
    return is_listed or fact.ranged in marks.INDEX_LETTERS


def _under(
    fact: Premise, conditions: Sequence[Premise], quantifiers: Sequence[Quantifier]
) -> Premise:
    names = {name for listed, _ in quantifiers for name in listed}
    guards = [guard for _, listed in quantifiers for guard in listed]
    is_bound = [guard for guard in guards if free_names(guard) & names & fact.names]
    if provisos := [f.expr for f in conditions if f.expr not in is_bound and parts(f.expr)]:
        expr = tree.infix("=>", tree.infix("and", *provisos), fact.expr)
        fact = replace(fact, expr=expr, links=())
    return for_all(fact, names - fact.chosen, guards)


def in_sentences(remarks: Sequence[Sequence[TexToken]]) -> list[Sentence]:
    sentences = []
    for remark in remarks:
        with suppress(InputError):
            sentence = in_words(remark)
            sentences.append(replace(sentence, words=paraphrased(sentence.words)))
    return sentences


def remark_facts(remarks: Sequence[Sequence[TexToken]], declared: Declarations) -> list[Premise]:
    facts = []
    for sentence in (each for each in in_sentences(remarks) if not _ASIDE.match(each.words)):
        with suppress(InputError):
            facts += read_sentence(sentence, declared).all_facts
    return facts


def is_a_reason(remark: Sequence[TexToken]) -> bool:
    """Whether it says why a row holds, and so puts no condition on it."""
    with suppress(InputError):
        words = in_words(remark)
        return words.has("since|because|by") and not words.has(f"{CONDITIONAL}|for|provided|long")
    return False


def is_one_case(claim: Expr) -> bool:
    """Whether it is like `t = 1`, which the prose mostly says of a base case or an example."""
    subject = defined_name(claim)
    return isinstance(subject, tree.Name) and not free_names(parts(claim)[1])


def summaries(
    written: Sequence[WrittenStep], claims: Sequence[Expr | InputError], own: Sequence[Premise]
) -> list[Premise]:
    """What a display leaves for later ones: its definitions, and each chain from end to end."""
    found = [fact for fact in own if fact.is_definition]
    read = {id(fact.expr): fact for fact in own}
    runs: list[list[Premise]] = []  # a link that is not read, or only names a side, ends one
    last_side = None
    for step, claim in zip(written, claims, strict=True):
        if isinstance(claim, tree.Chain) and not (step.is_premise or step.relation.text == "=:"):
            runs += [] if step.left is last_side else [[]]
            runs[-1].append(read[id(claim)])
            last_side = step.right
    wholes = list(filter(None, map(_end_to_end, runs)))
    # In `x > 0 \implies ...`, the first is a condition, and no line of a derivation.
    if own and written[0].is_premise and own[0].expr is claims[0] and own[0].ranged:
        wholes = [replace(f, expr=tree.infix("=>", own[0].expr, f.expr), links=()) for f in wholes]
    return [*found, *wholes]


def _end_to_end(links: Sequence[Premise]) -> Premise | None:
    chains = [link.expr for link in links if isinstance(link.expr, tree.Chain)]
    relations = {chain.relations[0] for chain in chains} - {"="}
    if len({r[0] for r in relations}) > 1 or links[-1].is_definition or "!=" in relations:
        return None
    relation = max(relations, key=len, default="=")
    whole = tree.comparison(chains[0].operands[0], relation, chains[-1].operands[1])
    return replace(links[-1], expr=whole, links=tuple(links) if links[1:] else ())
