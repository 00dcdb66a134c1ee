"""What a sentence or a marker says: its formulas, and the words that give its names a kind."""

import itertools
import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import replace

from symbound.readers.tex.documents.prose.adjectives import (
    CONVENTIONAL,
    HARMLESS,
    KINDS,
    NEXT_CLAUSE,
    PLAIN,
    PROPERTIES,
    UNDERSTOOD,
    UNUSUAL,
    property_among,
)
from symbound.readers.tex.documents.prose.optima import attained, optimality
from symbound.readers.tex.documents.prose.pseudocode import ARROWS, assignment
from symbound.readers.tex.documents.prose.running_text import Sentence
from symbound.readers.tex.documents.prose.universals import (
    guarded_names,
    split_quantified,
    with_listed_range,
)
from symbound.readers.tex.documents.rows import DEFINES, MATRIX_ORDERS, cleaned
from symbound.readers.tex.documents.stated_facts import (
    Premise,
    for_all,
    guarded,
    ranged_name,
    read_wide,
    semidefinite,
)
from symbound.readers.tex.notation import marks
from symbound.readers.tex.notation.atoms import DOTS, outer_positions
from symbound.readers.tex.notation.marks import free_names, head_of, parts, word_of
from symbound.readers.tex.notation.own_meanings import with_own_meanings
from symbound.readers.tex.notation.said_of_names import (
    INDEPENDENT_FAMILY,
    MAYBE_SYMMETRIC,
    UNCLEAR,
    Declarations,
)
from symbound.readers.tex.notation.wide import Tokens, split_at
from symbound.readers.tex.relations import share_bounds
from symbound.readers.tex.tokens import scan, spelling
from symbound.support.errors import InputError
from symbound.syntax.parsing import tree
from symbound.syntax.parsing.tree import Expr

_LIST = r"§\d+(?:(?:,| and|, and) §\d+)*"
_FILLER = r"(?:(?!(?:of|on|in|over|with|that|and|to|for|from|such|where|at|by|if|then)\b)[\w.-]+,? "
_FILLER += r"|§\d+-\w+,? |§\d+ (?=[a-z])|and (?=§\d+-))"
_QUALITY = r"(?:§\d+-(?:strongly convex|smooth|lipschitz)|convex|differentiable)(?:,| and|, and)? "
_QUALITIES = rf"(?:(?<=\ba )|(?<=\ban ))(?:{_QUALITY})+(?:function|loss) "
_BEFORE = re.compile(
    rf"(?P<words>(?P<qualities>{_QUALITIES})|(?:[\w.-]+ ){{1,3}})(?P<names>{_LIST})(?![-\d])"
)
_AFTER = re.compile(
    rf"(?<!\bof )(?<!\bon )(?<!\bin )(?P<names>{_LIST}),? (?:(?:is|are|be|denotes?) "
    r"|(?=independent|convex|constant|§\d+-))"
    rf"(?P<words>(?:{_FILLER}|and (?=§\d+-|convex|smooth|finite|non-?empty))*)"
)
_FOR_ALL = re.compile(
    rf"for (?:all|every|each|any) (?P<kind>(?:[a-z-]+ ){{0,4}})"
    r"(?P<names>§\d+(?:(?:,| and|, and) §\d++(?! for (?:all|every|each|any)))*)"
    rf"(?P<guards>,? (?:such that|with|satisfying) {_LIST})?"
)
# What is said for such values is not said for all.
_FOR_SOME = re.compile(
    rf"for (?:some|one|an?|at least one|odd|even|most|small|large|sufficiently) (?:\w+ )?({_LIST})"
    rf"|for ({_LIST}),? (?:that|which|such|odd|even|small|large|sufficiently)\b"
)
_UNRESTRICTED = r"((real|numbers?|vectors?|points?|functions?|rounds?|steps?|times?|two"
_UNRESTRICTED += r"|hypothes[ie]s|arms?|actions?|states?|examples?|indices|index|coordinates?) )*"
_DEPENDS = re.compile(
    rf"(?P<names>{_LIST}),? (?:which |that )?(?:may |can |also |is |are |be |an? )*"
    r"(?:depend(?:s|ing|ent)? (?:up)?on|functions? of|var(?:y|ies|ying) with|changes? with) "
    rf"(?P<causes>(?:[a-z]+ ){{0,3}}{_LIST}|(?:[a-z]+ ?){{1,3}})"
)
_BELONGS = re.compile(
    rf"(?P<names>{_LIST}) (?:be|is|are|denotes?) the (?:[a-z-]+ ){{1,4}}?(?:of|at|in|for) (?:the )?"
    r"(?P<causes>(?:time|round|step|iteration|item|point|arm|index|sample|example)s? §\d+)"
)
_MEASURES = re.compile(
    rf"(?P<names>{_LIST}) (?:be|is|are|denotes?) the "
    r"(?:(?!mean|expect|(?:co)?varian|law|distrib|marginal|dim)[a-z-]+ ){1,5}?(?:of|in) "
    r"(?P<causes>§\d+)"
)
_CONSTRAINED = re.compile(r"m(in|ax)imi[sz](ing|e|ation of) §(?P<f>\d+) (over|on|subject)")
_MINIMISER = re.compile(
    r"§(?P<x>\d+) (?:(?:is|be|denotes?) (?:an?|the) (?:unique |global )*)?(?P<way>min|max)imi[sz]e"
    r"(?:r of|s) §(?P<f>\d+)(?: (?:over|on|in) §(?P<set>\d+))?(?= ?$|[,.;]| (?:and|so|then)\b)"
)
_ATTAINS = re.compile(
    r"§(?P<f>\d+) (?:is (?:[a-z, -]|§\d+-)*(?:and|that) )?attains its (?:global )?(?P<way>min|max)"
    r"imum (?:(?:over|on) §(?P<set>\d+) )?at (?:a point |the point )?§(?P<x>\d+)"
    r"(?= ?$|[,.;]| (?:and|so|then)\b)"
)
_BARE_NORM = re.compile(r"(\\\||\\lVert|\|\|)(\\cdot|\\bullet|[*.])(\\\||\\rVert|\|\|)(?!_)")
_SOME_NORM = re.compile(
    r"\b(an?|all|every) norms?\b|\bnormed\b|\bbanach\b"
    r"|\b(denotes?|write|use|means?|stands? for|be|is|are|equipped|endowed)\b"
    r"[^,;]*(?<! of )\bthe (?!squared|nuclear|frobenius|trace)\S+[ -]norm\b"
)
# With one of these, the sentence fixes what the bars mean, and does not just mention a norm.
_CONVENTION = re.compile(
    r"\b(let|denotes?|write|use|fix|take|stands?|means?|throughout|equipped|endowed|normed|banach)\b"
    r"|(\\\||\\lVert)\\cdot(\\\||\\rVert)(?!_[^*\\])"
)
_OTHER_NORM = re.compile(
    r"(\\ell|\bL|(cdot|\*)(\\\||\\rVert))[_^](1|p|q|\\infty)"
    r"|(\\\||\\rVert)_[A-Z]|(max|sup)\w*[ -]norm"
)
_DENIED = re.compile(r"\b(not|never|cannot|whether|unless|without|no longer|nor|false)\b|n't")
_LOCALLY = re.compile(r" ?((in|on) (an?|some) (?!convex)|(near|around|outside|only)\b)")
_PLACEHOLDERS = {"u": "uu", "v": "vv", "w": "ww"}


class SentenceReader:
    """Reads one sentence. `failures` are the errors of the formulas that it had to leave out."""

    def __init__(
        self, sentence: Sentence, declared: Declarations, *, is_exact: bool = False
    ) -> None:
        self.declared, self._is_exact = declared, is_exact
        self.quantifiers: list[tuple[set[str], list[Expr]]] = []  # each "for all", with its guards
        self.has_distribution = False  # it says how a name is distributed, which is not read
        self.failures: list[InputError] = []
        self.introduced: set[str] = set()  # the letters in "let x be a ..."
        self.words = " ".join(sentence.words.lower().split()).rstrip(".:").replace(";", " ;") + " "
        self._subjects: list[list[Expr]] = []
        self._tokens = sentence.formulas
        self.understood: set[int] = set()  # the formulas that a known word was said of
        self.facts = [self._formula(tokens) for tokens in sentence.formulas]
        self._quantify()
        for match in re.finditer(rf"({_LIST}) be (the )?", self.words):
            self._introduce(_numbers(match[1]), is_chosen=bool(match[2]))
        for match in re.finditer(rf"({_LIST}) be (?:an?|any|another|some|arbitrary) ", self.words):
            subjects = self.subjects_in(match[1])
            self.introduced.update(e.name for e in subjects if isinstance(e, tree.Name))
        self._note_norm()
        for match in _FOR_SOME.finditer(self.words):
            self._introduce(_numbers(match[1] or match[2]), is_chosen=True)
        for pattern in (_BEFORE, _AFTER):
            for match in pattern.finditer(self.words):
                is_singular = self.words.startswith(" is ", match.end("names"))
                is_singular &= pattern is _AFTER and " and " in match["names"]
                for number in _numbers(match["names"])[-1 if is_singular else 0 :]:
                    self._describe(number, match, is_before=pattern is _BEFORE)
                if property_among(r"independent|i\.?i\.?d\.?", match["words"], before_only=True):
                    self._note_independent(match["names"], self.words[match.end() :])
        self._note_dependence()
        spellings, read = list(map(spelling, self._tokens)), list(itertools.chain(*self._subjects))
        self.declared = with_own_meanings(self.declared, self.words, spellings, read)
        self._note_minimisers()

    @property
    def is_understood(self) -> bool:
        """Whether it says something, and its facts and kinds are all that it says."""
        has_known_words = UNDERSTOOD.fullmatch(self.words) and not self.has_distribution
        return bool(has_known_words and (self.understood or any(self.facts)))

    @property
    def may_be_assumed(self) -> bool:
        """Whether no word in it might deny its facts, or put a condition on them."""
        return HARMLESS.fullmatch(self.words) is not None

    def subjects_in(self, listed: str) -> list[Expr]:
        """What the formulas among these words speak of."""
        return [subject for k in _numbers(listed) for subject in self._subjects[k]]

    def names_in(self, listed: str) -> set[str]:
        return set(map(head_of, self.subjects_in(listed)))

    def _note_norm(self) -> None:
        """A norm that the text introduces is any norm, unless it is plainly the Euclidean one."""
        written = " ".join(map(spelling, self._tokens))
        is_bare = any(_BARE_NORM.match(spelling(formula)) for formula in self._tokens)
        is_named = is_bare or _SOME_NORM.search(self.words)
        says_euclidean = "euclidean" in self.words or re.search(r"\\ell[_^]2", written)
        is_euclidean = says_euclidean and not (_DENIED.search(self.words) or "non-" in self.words)
        self._has_other_norm = _OTHER_NORM.search(f"{written} {self.words}") is not None
        is_general = re.search(r"\b(any|arbitrary|general|some|dual) norm", self.words)
        if is_general or (is_named and (self._has_other_norm or not is_euclidean)):
            self.declared = self.declared.with_word("norm", "general")
            if _CONVENTION.search(f"{self.words} {written}"):
                self.declared = self.declared.with_word("norm", CONVENTIONAL)

    def _note_dependence(self) -> None:
        """Learn that `c` varies with `t`, from "c depends on t" or from a mention of `c(t)`."""
        for subject in (each for subjects in self._subjects for each in subjects):
            arguments = subject.arguments if isinstance(subject, tree.Apply) else ()
            if arguments and not word_of(subject) and not any(map(parts, arguments)):
                self.declared = self.declared.varying(head_of(subject), free_names(*arguments))
        for match in (*_DEPENDS.finditer(self.words), *_BELONGS.finditer(self.words)):
            causes = self.subjects_in(match["causes"])
            for subject in self.subjects_in(match["names"]):
                self.declared = self.declared.varying(head_of(subject), free_names(*causes))
                if re.search("data|sample|random|noise|history|observ", match["causes"]):
                    self.declared = self.declared.with_word(head_of(subject), "random")
        for match in _MEASURES.finditer(self.words):  # a capital is mostly a sample or a space
            points = {name for name in self.names_in(match["causes"]) if name.islower()}
            for name in self.names_in(match["names"]):
                self.declared = self.declared.varying(name, points)

    def _note_minimisers(self) -> None:
        for match in _CONSTRAINED.finditer(self.words):
            for subject in self._subjects[int(match["f"])]:
                self.declared = self.declared.with_word(head_of(subject), "constrained")
        for match in (*_MINIMISER.finditer(self.words), *_ATTAINS.finditer(self.words)):
            point, function = (self._subjects[int(match[part])] for part in ("x", "f"))
            domain = self._subjects[int(match["set"])] if match["set"] else [None]
            if len(point) == len(function) == len(domain) == 1 and head_of(function[0]):
                f = function[0].function if isinstance(function[0], tree.Apply) else function[0]
                if not match["set"] and self.declared.says(head_of(f), "constrained"):
                    continue
                word, value = match["way"], tree.Apply(f, (tree.Name("uu"),))
                binding = tree.Binding(("uu",), domain[0])
                extreme = tree.Binder("inf" if word == "min" else "sup", (binding,), value)
                self.facts[int(match["x"])] += attained(point[0], extreme)

    def _introduce(self, numbers: list[int], *, is_chosen: bool) -> None:
        """Start afresh with the names in "let x be" or "for some x"."""
        names = {head_of(subject) for k in numbers for subject in self._subjects[k]}
        self.declared = without_independence(self.declared, names)
        words = {n: w - set(UNUSUAL) if n in names else w for n, w in self.declared.words.items()}
        self.declared = replace(self.declared, words=words)
        if is_chosen:
            self.facts = [[replace(f, chosen=f.chosen | names) for f in s] for s in self.facts]

    def _formula(self, written: Tokens) -> list[Premise]:
        self._subjects.append([])
        facts: list[Premise] = []
        try:
            tokens = cleaned(written)
            while tokens and tokens[-1].text in ".,;":
                tokens.pop()
            if tokens and outer_positions(tokens) == [0] and tokens[0].text == "(":
                tokens = tokens[1:-1]
            pieces, quantified, guards = split_quantified(with_listed_range(tokens))
            items = list(self._items(pieces))
        except InputError as error:
            self.failures.append(error)
            return []
        waiting: list[Expr] = []
        for guard in guards:
            self._note_range(guard)
        flags = {id(expr): (names, defines) for expr, names, defines in items}
        for expr in share_bounds([item[0] for item in items]):
            variables, defines = flags.get(id(expr), (frozenset(), False))
            if (
                not isinstance(expr, tree.Chain)
                and not tree.is_infix(expr, "in", "=>", "and", "or")
                and word_of(expr) != marks.SEMIDEFINITE
            ):
                waiting.append(expr)
                continue
            ends = parts(expr)
            subject = ends[1] if len(ends) == 3 or not free_names(ends[0]) else ends[0]
            for name in (*waiting, subject):
                alike = marks.rewritten(expr, lambda e: name if e is subject else None)  # noqa: B023
                self._note_range(alike)
                facts.append(Premise(alike, written[0].place, variables, defines))
            self._subjects[-1], waiting = [*waiting, subject], []
        self._subjects[-1] = waiting or (
            self._subjects[-1] if len(facts) == len(self._subjects[-1]) or self._is_exact else []
        )
        if not facts:  # a remark, such as `\forall x > 0`, speaks of its display
            self.quantifiers += [(quantified, guards)] if quantified else []
            return [Premise(guard, written[0].place) for guard in guards]
        if len(pieces) == 1 and len(sides := split_at(tokens, "=", DEFINES, "in")) == 2:
            facts += [] if self._is_exact else optimality(sides[0], sides[1])
        return [for_all(fact, quantified, guards) for fact in facts]

    def _items(self, pieces: list[Tokens]) -> Iterator[tuple[Expr, frozenset[str], bool]]:
        """Yield each item of a list, the names that `\\forall` binds in it, and if it defines."""
        for piece in pieces:
            if not piece or spelling(piece) in DOTS:
                continue
            head, *rest = split_at(piece, ":")
            variables: frozenset[str] = frozenset()
            guard = None
            if piece[0].text == r"\forall":
                guard = read_wide(head[1:], piece[0].place)
                variables, piece = guarded_names(guard), rest[0]
            elif rest:  # f : A → B
                name = read_wide(head, piece[0].place)
                self.declared = self.declared.with_word(head_of(name), "function")
                yield name, variables, False
                continue
            texts = [piece[k].text for k in outer_positions(piece)]
            if r"\sim" in texts:
                name = read_wide(split_at(piece, r"\sim")[0], piece[0].place)
                self.declared = self.declared.with_word(head_of(name), "random")
                self.has_distribution = True
                yield name, variables, False
            elif any(text in ARROWS for text in texts) and (rule := assignment(piece)):
                yield rule, variables, False
            elif order := next((text for text in texts if text in MATRIX_ORDERS), None):
                sides = [read_wide(side, piece[0].place) for side in split_at(piece, order)]
                for low, high in itertools.pairwise(sides):
                    yield guarded(semidefinite(low, order, high), [guard]), variables, False
            else:
                plain = [t._replace(text="=") if t.text == DEFINES else t for t in piece]
                expr = read_wide(plain, piece[0].place, is_exact=self._is_exact)
                yield guarded(expr, [guard]), variables, DEFINES in texts

    def _note_range(self, fact: Expr) -> None:
        """Learn the kind of a name from `x \\in \\mathbb{R}^d` or `\\eta > 0`."""
        ends = parts(fact)
        if (
            tree.is_infix(fact, "in")
            and isinstance(ends[1], tree.Apply)
            and word_of(ends[1]) == marks.SPACE
        ):
            name, sizes = head_of(ends[0]), ends[1].arguments
            is_whole = marks.label_of(ends[1])[0] in "NZ" and not sizes
            if not isinstance(ends[0], tree.Apply):
                self.declared = self.declared.with_word(
                    name, ("number", "vector", "matrix")[min(len(sizes), 2)]
                )
            self.declared = self.declared.with_word(name, "integer") if is_whole else self.declared
            if len(set(sizes)) == 1:
                self.declared = replace(
                    self.declared, dimensions={**self.declared.dimensions, name: sizes[0]}
                )
        elif (name := ranged_name(fact)) and not self.declared.says(name, "vector"):
            self.declared = self.declared.with_word(name, "number")

    def _quantify(self) -> None:
        """Apply each "for all x" to the other formulas of the sentence, or of its own clause."""
        matches = {
            match: {
                e.name
                for k in _numbers(match["names"])
                for e in self._subjects[k]
                if isinstance(e, tree.Name)
            }
            for match in _FOR_ALL.finditer(self.words)
        }
        ranges = {number for match in matches for number in _numbers(match[0])}
        for match, names in matches.items():
            listed, numbers = _numbers(match["names"]), _numbers(match[0])
            rivals = [each for each in matches if names & matches[each]]
            others = self._clause(match, rivals, names) if rivals[1:] else range(len(self.facts))
            guards = [fact.expr for k in numbers for fact in self.facts[k]]
            is_read = (
                re.fullmatch(_UNRESTRICTED, match["kind"])
                and re.match(rf" ?($|[,;:.)§]|({NEXT_CLAUSE}|for)\b)", self.words[match.end() :])
                and all(self.facts[k] for k in numbers if k not in listed)
            )
            self.understood.update(numbers)
            self.quantifiers += [(names, guards)] if is_read else []
            for facts in (self.facts[number] for number in others if number not in ranges):
                if is_read:
                    facts[:] = [for_all(fact, names, guards) for fact in facts]
                elif lost := [fact for fact in facts if names & fact.names]:
                    facts[:] = [fact for fact in facts if fact not in lost]
                    self.failures.append(InputError("this range is not read", lost[0].place))

    def _clause(
        self, match: re.Match[str], rivals: list[re.Match[str]], names: set[str]
    ) -> list[int]:
        """The formulas under one of several quantifiers of the same names."""
        opening = _numbers(self.words[: rivals[0].start()])
        is_trailing = any(names & fact.names for k in opening for fact in self.facts[k])
        cuts = (
            [each.end() for each in rivals[:-1]] if is_trailing else [m.start() for m in rivals[1:]]
        )
        start, end = [0, *cuts, len(self.words)][rivals.index(match) :][:2]
        return _numbers(self.words[start:end])

    def _describe(self, number: int, match: re.Match[str], *, is_before: bool) -> None:
        words, place = match["words"], self._tokens[number][:1]
        is_denied = _DENIED.search(self.words, 0, match.end())
        is_local = _LOCALLY.match(self.words, match.end())
        if not is_before and not re.fullmatch(rf"(({PLAIN}),? )*", words):
            for subject in self._subjects[number]:
                self.declared = self.declared.with_word(head_of(subject), UNCLEAR)
        if re.search(r"\b(not|no|never|neither)\b", words):
            return
        for word, pattern in UNUSUAL.items():
            for subject in self._subjects[number] if re.search(rf"\b({pattern})\b", words) else ():
                self.declared = self.declared.with_word(head_of(subject), word)
        if is_before and not match["qualities"]:  # "a convex function f", but not "a function of x"
            if not any(
                re.search(rf"\b({p}|variables?|parameters?) $", words) for p in KINDS.values()
            ):
                return
            words = re.split(r"\b(?:of|in|on|and|with|a|the)\b", words)[-1]
        for subject in self._subjects[number]:
            if not (name := head_of(subject)):
                continue
            for word, pattern in KINDS.items():
                is_container = word != "set" and re.search(rf"\b({KINDS['set']})\b", words)
                is_stepwise = word == "fixed" and re.search(
                    r"point|(-|ly |wise |almost )(constant|fixed|determ)|" + KINDS["random"], words
                )
                is_doubtful = (
                    is_container or is_stepwise or (is_denied and word in ("fixed", "integer"))
                )
                if re.search(rf"\b({pattern})\b", words) and not is_doubtful:
                    self.declared = self.declared.with_word(name, word)
                    self.understood.add(number)
            if re.search("symmetric|definite|psd|covariance|gram|hessian|laplacian", words.lower()):
                self.declared = self.declared.with_word(name, MAYBE_SYMMETRIC)
            if self._is_exact and re.search(r"\bnon-?empty\b", words):
                filled = self._meaning(r"f \ne \emptyset", subject, [], "nonempty", number)
                self.facts[number].append(filled)
            # These are facts, so that they last as facts do. One of `A_0` says nothing of `A_1`.
            rest = re.sub("(positive )?(semi-?)?definite|psd", "", words)
            for word in ("symmetric", "invertible"):
                if property_among(word, rest) and all(
                    isinstance(e, tree.Name) for e in parts(subject)
                ):
                    stated = marks.mark(marks.PROPERTY, subject, label=word)
                    self.facts[number].append(
                        Premise(stated, place[0].place, source=f"{name} is {word}")
                    )
            for pattern, meanings in PROPERTIES.items():
                found = None if is_local else property_among(pattern, words)
                if found and not re.search(r"\b(sub)?set|matri|vector|class|definite", words):
                    self.understood.add(number)
                    if pattern in ("convex", "concave") and re.search(
                        r"\b(now|instead)\b", self.words
                    ):
                        self.introduced.add(name)  # it may have been the other until now
                    constant = self._tokens[int(found[1])] if pattern[0] == "§" else []
                    for meaning in filter(self._suits_the_norm, meanings):
                        with suppress(InputError):
                            self.facts[number].append(
                                self._meaning(meaning, subject, constant, found[0], number)
                            )

    def _suits_the_norm(self, meaning: str) -> bool:
        """A gradient is measured in the dual norm, and a property may name a norm of its own."""
        if self._has_other_norm:
            return r"\|" not in meaning
        return not (r"\|\nabla" in meaning and self.declared.says("norm", "general"))

    def _meaning(
        self, template: str, subject: Expr, constant: Tokens, words: str, number: int
    ) -> Premise:
        place, name = self._tokens[number][0].place, head_of(subject)
        expr = read_wide(cleaned(list(scan(template, ""))), place)
        head = subject.function if isinstance(subject, tree.Apply) and "(" in template else subject
        gradient = marks.substituted(head, {name: tree.Name(f"grad_{name}")}) or head
        values = {old: tree.Name(new) for old, new in _PLACEHOLDERS.items()}
        scale = {"L": read_wide(cleaned(constant), place)} if constant else {}
        meaning = (
            marks.substituted(expr, {**values, **scale, "f": head, "grad_f": gradient}) or expr
        )
        self._note_range(meaning)
        source = f"{name} is {re.sub(r'§[0-9]+', lambda _: spelling(constant), words)}"
        return Premise(
            meaning, place, frozenset(_PLACEHOLDERS.values()) & free_names(meaning), source=source
        )

    def _note_independent(self, listed: str, following: str) -> None:
        subjects = self.subjects_in(listed)
        for subject in subjects:
            self.declared = self.declared.with_word(head_of(subject), "independent")
        is_mutual = not re.search(
            "pairwise|condition|given|not ", self.words
        ) and not following.startswith("of")
        named = [each for each in subjects if word_of(each) != "?"]  # not the dots
        is_family = len(set(map(head_of, named))) == 1 and all(len(parts(e)) == 1 for e in named)
        is_family &= bool(free_names(*(index for each in named for index in parts(each))))
        if is_mutual and is_family and all(isinstance(each, tree.Index) for each in named):
            self.declared = self.declared.with_word(head_of(named[0]), INDEPENDENT_FAMILY)
        if is_mutual and subjects[1:] and all(isinstance(e, tree.Name) for e in subjects):
            self.declared = replace(self.declared, independent=(frozenset(map(head_of, subjects)),))


def _numbers(listed: str) -> list[int]:
    return [int(number) for number in re.findall(r"§(\d+)", listed)]


def without_independence(declared: Declarations, names: Collection[str]) -> Declarations:
    """Forget that these names were said to be independent."""
    words = {
        n: w - {"independent", INDEPENDENT_FAMILY} if n in names else w
        for n, w in declared.words.items()
    }
    groups = tuple(group for group in declared.independent if group.isdisjoint(names))
    return replace(declared, words=words, independent=groups)
