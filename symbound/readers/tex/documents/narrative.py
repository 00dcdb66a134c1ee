"""Following a document from display to display, with the facts that are in force at each step."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from symbound.readers.tex.displays import MarkedDisplay, Marker, displays_among, environment_at
from symbound.readers.tex.documents import rows
from symbound.readers.tex.documents.assertions import (
    UNCLEAR,
    Premise,
    Sentence,
    SentenceReader,
    in_words,
    read_wide,
    semidefinite,
    without_independence,
)
from symbound.readers.tex.documents.rows import WrittenStep, split_display
from symbound.readers.tex.macros import Macros
from symbound.readers.tex.notation import marks
from symbound.readers.tex.notation.kinds import Declarations
from symbound.readers.tex.notation.marks import (
    free_names,
    head_of,
    is_dual_norm,
    parts,
    within,
    word_of,
)
from symbound.readers.tex.relations import RELATIONS
from symbound.readers.tex.tokens import TexToken, scan
from symbound.support.errors import InputError
from symbound.syntax.parsing import tree
from symbound.syntax.parsing.tree import Expr

_THEOREM = re.compile(
    r"(the?o?r?e?m|lem|prop|cor|claim|fact|exercise|problem|restatable)", re.IGNORECASE
)
_SECTION = re.compile(r"\\(chapter|(sub)?section)")
_DECLARATION = re.compile(r"%+\s*symbound\s*:\s*declare\b(.*)", re.IGNORECASE)
_NOT_PROSE = ("tikzpicture", "figure", "figure*", "tabular", "algorithmic")
# A formula in such a sentence is not known to hold.
_GOAL = (
    r"show|prove|claim|want|wish|goal|suffices?|sufficient|enough|need|remains|whether|verify|check"
)
_GOAL += r"|not|cannot|unless|otherwise|false|would|exists?|some|either|or|e\.g|example|iff"
_GOAL += r"|never|neither|nor|impossible|fails?|wrong|untrue|conjectured?|hope|might|perhaps"
# Nor is one anywhere in such a sentence.
_RETRACTING = r"or|iff|otherwise|else|contradict\w*|contrary|absurd"
# What may follow a comparison that the sentence speaks of, and does not state.
_COMMENT = re.compile(
    r" (?:(?:is|are) (?!(?:an?|the|any|some|true|satisfied|defined|given|fixed|arbitrary)\b)"
    r"|(?:was|does|do|did|can|cannot|could|may|might|would|need|should|only|holds only)\b)"
)
_DENIAL = re.compile(r"[^,;§]*?(\b(not|never|false|fails?|wrong|impossible|violated)\b|n't)")
_SUPPOSING = r"let|suppose|assume|given|consider|fix|define"
_CONCLUDING = r"then|we have|we get|holds?|satisfies"
_DERIVING = r"get|obtain|yields?|gives|hence|thus|therefore|implies|follows|solving|show|so"
_CONDITIONAL = r"if|when|whenever|case"
_DEFINING = (
    r"let|define[ds]?|defining|definition|denote[ds]?|set|setting|write|where|choose|choosing|pick"
)
_DEFINING += r"|take|taking|given by|update|updates|iteration|consider|called|recall|model|put"
_EVENT = r"event|probability|w\.p|w\.h\.p|conditioned"
_MOST_RECENT = 40  # facts, apart from definitions and the ranges of names


@dataclass(frozen=True)
class DocumentStep:
    """A step with all that the text offers for it. If it was not read, `claim` says why."""

    written: WrittenStep
    claim: Expr | InputError
    declared: Declarations
    facts: tuple[Premise, ...] = ()
    is_definition: bool = False
    is_asserted: bool = True  # it is no condition or equation to solve, and its names are clear
    is_alone: bool = False  # it is the whole of its chain


def claim_of(step: WrittenStep) -> Expr:
    relation, place = step.relation.text, step.relation.place
    if step.problem:
        raise InputError(step.problem, place)
    left, right = read_wide(step.left, place), read_wide(step.right, place)
    if relation in rows.MATRIX_ORDERS:
        return semidefinite(left, relation, right)
    if relation in rows.UP_TO_A_CONSTANT:
        small, large = (left, right) if rows.UP_TO_A_CONSTANT[relation] == "<=" else (right, left)
        order = marks.mark(marks.ORDER, large, label=f"O {place.line}:{place.column}")
        return tree.comparison(small, "<=", order)
    if relation in (rows.DEFINES, "=:"):
        is_reversed = relation == "=:" or (head_of(right) and not head_of(left))
        return (
            tree.comparison(right, "=", left) if is_reversed else tree.comparison(left, "=", right)
        )
    if relation not in RELATIONS:
        raise InputError(f"a step with `{relation}` is not checked", place)
    return tree.comparison(left, relation, right)


def read_marker(marker: Marker, macros: Macros, declared: Declarations) -> SentenceReader:
    place = marker.place
    tokens = macros.expand(list(scan(marker.assumptions, place.file, place.line, place.column)))
    return SentenceReader(in_words(tokens), declared, is_exact=True)


class Narrative:
    """What has been said so far. Give it the prose and the displays in order."""

    def __init__(self) -> None:
        self.declared, self.count = Declarations(), 0
        self.afterwords: list[tuple[str, str]] = []  # what a "where" calls the last display's names
        self._for_document = Declarations()
        self._facts: list[Premise] = []
        self._ranges: dict[str, Premise] = {}
        self._labelled: dict[str, list[Premise]] = {}
        self._open_theorem: int | None = None  # where the facts of the latest theorem start
        self._in_statement = self._in_definition = False
        self._unproved: list[str] = []  # the labels in that theorem
        self._lead = Sentence()  # the sentence that runs into the next display
        self._passing: list[Premise] = []  # what holds for the next display only
        self._cited: list[str] = []
        self._passing_independent: set[str] = set()  # the names that are so for that display only
        self._hypotheses: tuple[list[Premise], Declarations] | None = None  # kept for the proof

    def read_prose(self, tokens: Sequence[TexToken], macros: Macros) -> list[Premise]:
        """Take in the prose. Give the reasons that its opening adds to the display before it."""
        reasons: list[Premise] = []
        self._passing, self._lead, self._cited, self.afterwords = [], Sentence(), [], []
        self._end_independence()
        for number, item in enumerate(_sentences(tokens, macros)):
            if isinstance(item, str):
                self._enter(item, macros)
                self._lead = self._lead if item.startswith("ref") else Sentence()
                continue
            self._end_independence()
            if re.match(r"\W*proof\b", item.words, re.IGNORECASE):
                self._enter_proof()
            before, reader = self.declared, SentenceReader(item, self.declared)
            self.declared = self._with_document(reader.declared)
            is_denied = item.has(f"{_GOAL}|{_RETRACTING}")
            if is_denied or (item.has(_CONDITIONAL) and not self._in_statement):
                groups = set(self.declared.independent) - set(before.independent)
                self._passing_independent = _independent(self.declared) - _independent(before)
                self._passing_independent.update(*groups)
            if is_denied:
                self._end_independence()
            facts = self._asserted(item, reader)
            if number < 2 and re.match(
                r"\W*(where|since|because|as|using|with|for|here|provided"
                r"|the \w+ (step|line|inequality|equality))\b",
                item.words,
                re.IGNORECASE,
            ):
                reasons += facts
                self.afterwords += [
                    (name, word)
                    for name, words in self.declared.words.items()
                    for word in words & {"random", UNCLEAR}
                    if not before.says(name, word)
                ]
            self._lead, self._passing = item, []
            if item.has(_CONDITIONAL) and not self._in_statement:
                self._passing = facts
            else:
                self._learn(facts)
        return reasons

    def _end_independence(self) -> None:
        self.declared = without_independence(self.declared, self._passing_independent)
        self._passing_independent = set()

    def _with_document(self, declared: Declarations) -> Declarations:
        return replace(declared, words={**declared.words, **self._for_document.words})

    def _asserted(self, sentence: Sentence, reader: SentenceReader) -> list[Premise]:
        """The formulas that a sentence gives as true. A theorem's conclusion is not one yet."""
        words = sentence.words.lower()
        doubt = re.search(rf"\b({_GOAL})\b", words)
        conclusion = re.search(rf"\b({_CONCLUDING})\b", words)
        is_supposed = re.match(rf"\W*(\[.*\] ?)?({_SUPPOSING})\b", words) is not None
        is_retracted = re.search(rf"\b({_RETRACTING})\b", re.sub(r"\bor equal", "", words))
        facts = []
        for number, stated in enumerate(reader.facts):
            at = words.find(f"§{number}")
            rest = words[at + len(f"§{number}") :]
            is_hypothesis = conclusion.start() > at if conclusion else is_supposed
            for fact in stated:
                is_range = bool(fact.ranged or fact.source)
                if (doubt and doubt.start() < at) or is_retracted:
                    continue
                is_comparison = isinstance(fact.expr, tree.Chain) and not is_range
                if not fact.source and (
                    _DENIAL.match(rest) or (is_comparison and _COMMENT.match(rest))
                ):
                    continue
                is_aside = re.search(r"(for( \w+)?|where|form) $", words[:at]) and (
                    is_range or _defined(fact.expr) or tree.is_infix(fact.expr, "in")
                )
                is_guard = re.search(r"for (all|every|each|any) $", words[:at])
                if self._in_statement and not (is_hypothesis or is_aside or is_guard):
                    continue
                defines = _defined(fact.expr) and (fact.is_definition or sentence.has(_DEFINING))
                if _is_one_case(fact.expr) and not (defines and sentence.has("let|set|choose")):
                    continue
                if _is_one_case(fact.expr) and fact.names <= marks.INDEX_LETTERS:
                    continue
                is_certain = not sentence.has(_EVENT)
                facts.append(replace(fact, is_definition=bool(defines), is_certain=is_certain))
        return facts

    def _is_supposing(self) -> bool:
        """Whether the next display is in a sentence that assumes or defines."""
        lead = self._lead
        is_open = not lead.words.rstrip().endswith(".") and not lead.has(_CONCLUDING)
        return is_open and lead.has(f"{_SUPPOSING}|where|updates?")

    def _enter(self, event: str, macros: Macros) -> None:
        """Note the start or the end of an environment, a section, a reference or a declaration."""
        word, _, name = event.partition(" ")
        if word == "declare":
            sentence = in_words(macros.expand(list(scan(name, "")), tolerant=True))
            self._for_document = SentenceReader(sentence, self._for_document).declared
            self.declared = self._with_document(self.declared)
        elif word == "ref":
            self._cited.append(name)
        elif word == "section":
            self._facts, self._open_theorem, self._hypotheses = [], None, None
            if name != r"\subsection":
                self._ranges = {}
            lasting = ("matrix", "random", "iterate", "function") if name != r"\chapter" else ()
            if name != r"\subsection":
                kept = {n: words.intersection(lasting) for n, words in self.declared.words.items()}
                self.declared = self._with_document(Declarations(kept))
        elif name.lower().startswith("def"):
            self._in_definition = word == "begin"
        elif _THEOREM.match(name):
            self._in_statement = word == "begin"
            if self._in_statement:
                self._leave_theorem()
                self._open_theorem = len(self._facts)
            elif self._open_theorem is not None:
                hypotheses, unproved = (
                    (self._facts[self._open_theorem :], self.declared),
                    self._unproved,
                )
                self._leave_theorem()
                self._hypotheses, self._unproved = hypotheses, unproved
        elif (word, name) == ("begin", "proof"):
            self._enter_proof()
        elif (word, name) == ("end", "proof"):
            self._leave_theorem()

    def _enter_proof(self) -> None:
        """Bring back the hypotheses of the latest theorem."""
        if self._hypotheses:
            (facts, declared), self._hypotheses = self._hypotheses, None
            self._open_theorem = len(self._facts)
            self._learn(facts)
            for name in _independent(declared):
                self.declared = self.declared.with_word(name, "independent")
            self.declared = replace(self.declared, independent=declared.independent)

    def _leave_theorem(self) -> None:
        if self._open_theorem is not None:
            ended = self._facts[self._open_theorem :]
            self._facts[self._open_theorem :] = []
            self._ranges = {n: f for n, f in self._ranges.items() if f not in ended}
            self.declared = without_independence(self.declared, _independent(self.declared))
        self._open_theorem, self._unproved, self._hypotheses = None, [], None

    def _learn(self, facts: Sequence[Premise]) -> None:
        for fact in facts:
            if name := fact.ranged:
                self._ranges[name] = fact
            self._facts.append(fact)

    def read_display(self, display: MarkedDisplay) -> list[DocumentStep]:
        tokens = display.macros.expand(display.tokens, tolerant=True)
        try:
            written, remarks = split_display(tokens, display.kind)
        except InputError as error:
            whole = WrittenStep((), TexToken("=", display.place), (), True)
            self.count += 1
            return [DocumentStep(whole, error, self.declared)]
        local = list(self._passing)
        for marker in display.markers:
            with suppress(InputError):
                reader = read_marker(marker, display.macros, self.declared)
                self.declared = reader.declared
                local += [fact for stated in reader.facts for fact in stated]
        conditions = remark_facts(remarks, self.declared)
        cited = [*self._cited, *_labels(tokens, r"ref")]
        local += [
            f for name in cited if name not in self._unproved for f in self._labelled.get(name, ())
        ]
        is_goal = self._lead.has(
            _GOAL
            + "|if|suppose|assume|satisf\\w+|such that|so that|solve|solving|setting|condition"
        )
        is_known = not (self._in_statement or self._in_definition) and not self._lead.has(
            _GOAL + "|if"
        )
        is_known |= self._in_statement and self._is_supposing()
        steps, own, start = [], list[Premise](), 0
        for position, step in enumerate(written):
            try:
                claim: Expr | InputError = claim_of(step)
            except InputError as error:
                claim = error
            is_alone = step.opens_chain and all(
                s.opens_chain for s in written[position + 1 : position + 2]
            )
            defines = not isinstance(claim, InputError) and self._defines(step, claim, is_alone)
            start = len(own) if step.opens_chain else start
            earlier = [fact for k, fact in enumerate(own) if k < start or fact.is_definition]
            facts = self._in_force([*local, *conditions, *earlier])
            steps.append(
                DocumentStep(
                    step,
                    claim,
                    self.declared,
                    facts,
                    defines or (self._in_definition and is_alone),
                    not (step.is_premise or (is_goal and is_alone))
                    and _is_clear(claim, self.declared),
                    is_alone,
                )
            )
            if not isinstance(claim, InputError):
                is_certain = not self._lead.has(_EVENT)
                own.append(
                    Premise(
                        claim,
                        step.relation.place,
                        is_definition=defines,
                        is_certain=is_certain,
                        step=self.count,
                    )
                )
                if any(is_dual_norm(part) for part in within(claim)):
                    self.declared = self.declared.with_word("norm", "general")
            self.count += 1
        summary = _summaries(written, steps, own)
        self._learn(
            [
                f
                for f in summary
                if f.is_definition
                or (is_known and not (conditions or self._passing or _is_one_case(f.expr)))
            ]
        )
        is_open = not self._in_statement and self._lead.has(f"{_GOAL}|{_RETRACTING}")
        for name in _labels(tokens, "label"):
            self._labelled[name] = [f for f in summary if f.is_definition or not is_open]
            self._unproved += [name] * (self._in_statement and not is_known)
        return steps

    def _defines(self, step: WrittenStep, claim: Expr, is_alone: bool) -> bool:
        """Whether an equation gives a name its value, and is not offered as a result."""
        if step.relation.text in (rows.DEFINES, "=:"):
            return bool(_defined(claim))
        if not (step.opens_chain and (subject := _defined(claim))):
            return False
        is_derivative = head_of(subject).startswith(("grad", "hess"))
        if is_derivative or (self._in_statement and not self._is_supposing()):
            return False
        return not (is_alone and self._lead.has(_DERIVING) and not self._lead.has("define|denote"))

    def _in_force(self, local: Sequence[Premise]) -> tuple[Premise, ...]:
        """The facts, the nearest first."""
        recent = [
            f
            for k, f in enumerate(self._facts[::-1])
            if k < _MOST_RECENT or f.is_definition or f.source
        ]
        nearby = {fact.ranged for fact in local}
        ranges = [fact for name, fact in self._ranges.items() if name not in nearby]
        return (*local[::-1], *ranges, *(fact for fact in recent if not fact.ranged))


def remark_facts(remarks: Sequence[Sequence[TexToken]], declared: Declarations) -> list[Premise]:
    facts = []
    for remark in remarks:
        with suppress(InputError):
            facts += [
                f for stated in SentenceReader(in_words(remark), declared).facts for f in stated
            ]
    return facts


def _is_one_case(claim: Expr) -> bool:
    """Whether it is like `t = 1`, which the prose mostly says of a base case or an example."""
    subject = _defined(claim)
    return isinstance(subject, tree.Name) and not free_names(parts(claim)[1])


def _is_clear(claim: Expr | InputError, declared: Declarations) -> bool:
    """Whether all that was said of its names was understood."""
    names = () if isinstance(claim, InputError) else free_names(claim)
    return not any(declared.says(name, UNCLEAR) for name in names)


def _independent(declared: Declarations) -> set[str]:
    return {name for name in declared.words if declared.says(name, "independent")}


def _defined(claim: Expr) -> Expr | None:
    """The name, perhaps with indices and arguments, that an equation gives a value to."""
    if not (isinstance(claim, tree.Chain) and claim.relations[0] == "="):
        return None
    subject, value = claim.operands[:2]
    is_name = head_of(subject) and word_of(subject) != "?" and subject not in within(value)
    is_plain = all(
        head_of(part) or tree.is_infix(part, "+", "-") or isinstance(part, tree.Numeral)
        for part in parts(subject)
    )
    return subject if is_name and is_plain else None


def _summaries(
    written: Sequence[WrittenStep], steps: Sequence[DocumentStep], own: Sequence[Premise]
) -> list[Premise]:
    """What a display leaves for later ones: its definitions, and each chain from end to end."""
    found = [fact for fact in own if fact.is_definition]
    starts = [k for k, step in enumerate(written) if step.opens_chain]
    for start, end in zip(starts, [*starts[1:], len(written)], strict=False):
        links = [step.claim for step in steps[start:end]]
        chains = [link for link in links if isinstance(link, tree.Chain)]
        if (
            len(chains) < len(links)
            or written[start].is_premise
            or written[end - 1].relation.text == "=:"
        ):
            continue
        relations = {chain.relations[0] for chain in chains} - {"="}
        relation = max(relations, key=len, default="=")
        last = next(fact for fact in own if fact.expr is chains[-1])
        if len({r[0] for r in relations}) < 2 and not last.is_definition and "!=" not in relations:
            whole = tree.comparison(chains[0].operands[0], relation, chains[-1].operands[1])
            found.append(replace(last, expr=whole))
    return found


def _labels(tokens: Sequence[TexToken], word: str) -> list[str]:
    """The names after `\\label`, or after `\\ref` and its like."""
    return [_braced(tokens, k) for k, token in enumerate(tokens) if token.text.endswith(word)]


def _braced(tokens: Sequence[TexToken], position: int) -> str:
    return "".join(token.text for token in tokens[position + 2 : position + 80]).partition("}")[0]


def _sentences(tokens: Sequence[TexToken], macros: Macros) -> Iterator[Sentence | str]:
    """Yield each sentence, and a word or two for each thing that gives the document its shape."""
    sentence, position, hidden = Sentence(), 0, ""
    while position < len(tokens):
        text, place, gap = tokens[position]
        event, start, position = "", position, position + 1
        if text in (r"\begin", r"\end"):
            name, position = environment_at(tokens, start)
            hidden = (
                name
                if text == r"\begin" and name in _NOT_PROSE and not hidden
                else ""
                if name == hidden
                else hidden
            )
            event = f"{text[1:]} {name}"
        elif declaration := _DECLARATION.match(text):
            event = f"declare {declaration[1]}"
        elif hidden or text[0] == "%":
            continue
        elif _SECTION.fullmatch(text):
            event = f"section {text}"
        elif text[0] == "\\" and text.endswith(("ref", "label", "cite")):
            position += (
                len(name := _braced(tokens, start)) + 2
                if tokens[position:] and tokens[position].text == "{"
                else 0
            )
            if text.endswith("ref"):
                yield f"ref {_braced(tokens, start)}"
        elif text in ("$", r"\("):
            ends = (
                k
                for k in range(position, min(len(tokens), position + 600))
                if tokens[k].text in ("$", r"\)")
            )
            end = next(ends, position)
            sentence.words += " " * bool(gap)
            if end > position:
                sentence.add(
                    macros.expand(tokens[position:end], tolerant=True) or tokens[position:end]
                )
                sentence.words += "." * (tokens[end - 1].text == ".")
            position = end + 1
        else:
            is_word = text[0] != "\\" and text not in "{}~"
            sentence.words += " " * bool(gap or text in ("~", "\\ ")) + text * is_word
        following = tokens[position] if position < len(tokens) else None
        is_abbreviation = re.search(r"\b(\w\.\w|eq|resp|cf|[a-z]\.\w\.\w)\.$", sentence.words[-8:])
        is_stop = (
            sentence.words[-1:] in (".", "?")
            and following
            and following.gap
            and not is_abbreviation
        )
        is_break = following and following.place.line > place.line + 1 and text != "$"
        if event or is_stop or is_break or text == r"\item":
            if sentence.words.strip():
                yield sentence
            sentence = Sentence()
        if event:
            yield event
    if sentence.words.strip():
        yield sentence


def document_steps(
    tokens: list[TexToken], on_error: Callable[[InputError], None]
) -> list[DocumentStep]:
    """Every step of a document, in order."""
    narrative, steps, latest = Narrative(), list[DocumentStep](), 0
    for display in displays_among(tokens, on_error):
        reasons = narrative.read_prose(display.prose, display.macros)
        for k, step in enumerate(steps[latest:], latest):
            declared = step.declared
            for name, word in narrative.afterwords:
                declared = declared.with_word(name, word)
            is_asserted = step.is_asserted and _is_clear(step.claim, declared)
            facts = (*reasons, *step.facts)
            steps[k] = replace(step, facts=facts, declared=declared, is_asserted=is_asserted)
        latest = len(steps)
        steps += narrative.read_display(display) if display.kind else []
    return steps
