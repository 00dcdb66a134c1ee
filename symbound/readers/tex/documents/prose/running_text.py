"""Prose as sentences. One is held as words, in which `§3` stands for its fourth formula."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import takewhile

from symbound.readers.tex.displays import environment_at
from symbound.readers.tex.documents.prose.paraphrases import paraphrased
from symbound.readers.tex.documents.prose.pseudocode import (
    BRANCH,
    LOOP_TEST,
    is_a_rule,
    rules_among,
)
from symbound.readers.tex.documents.prose.quantities import STATING, with_formulas
from symbound.readers.tex.documents.rows import DOLLAR
from symbound.readers.tex.macros import Macros
from symbound.readers.tex.notation.reading.wide import Tokens, split_at
from symbound.readers.tex.relations import RELATIONS
from symbound.readers.tex.tokens import TexToken, commands, group_end, simplify, spelling
from symbound.support.errors import InputError

# A formula in such a sentence is not known to hold.
GOAL = (
    r"show|prove|claim|want|wish|goal|suffices?|sufficient|enough|need|remains|whether|verify|check"
)
GOAL += r"|not|cannot|unless|otherwise|false|would|exists?|some|either|or|e\.g|iff"
GOAL += r"|(?<!training )(?<!test )(?<!single )(?<!each )(?<!per-)(?<!th )"
GOAL += r"(?<!every )(?<!any )(?<!new )example"
GOAL += (
    r"|never|neither|nor|impossible|fails?|wrong|untrue|conjectured?|hope|might|perhaps|tempt\w+"
)
GOAL += r"|there (is|are) no|no longer|aim is|will (establish|argue)|left to|can find|ideally"
GOAL += r"|naively|usually|typically|up to (a )?(constant|log)\w*|ignoring|to first order"
GOAL += r"|in the limit|there were"
# Nor is one anywhere in such a sentence.
RETRACTING = r"or|iff|otherwise|else|contradict\w*|contrary|absurd"
RETRACTING += r"|which we (drop|remove|relax|avoid)|(earlier|prior|previous) works?"
CONDITIONAL = r"if|when|whenever|case|provided|as long as"
EVENT = r"event|probability|w\.p|w\.h\.p|conditioned"
_SECTION = re.compile(r"\\(chapter|(sub)?section)")
_DECLARATION = re.compile(r"%+\s*symbound\s*:\s*declare\b(.*)", re.IGNORECASE)
_QUANTIFIERS = {r"\forall": " for all ", r"\exists": " there exists "}
_STRESSES = commands("emph textit textbf em it")
_IS = re.compile(r"(?!.*\b([Ii]f|[Tt]hen|[Ss]ince)\b).*\b(is|are)( an?| the)? ?")
_NOT_PROSE = ("tikzpicture", "figure", "figure*", "tabular", "algorithmic")


@dataclass
class Sentence:
    words: str = ""
    formulas: list[Tokens] = field(default_factory=list)
    references: list[tuple[str, str]] = field(default_factory=list)  # the words so far, and a label
    stresses_a_word: bool = False  # as in "f is \\emph{convex} if", and with no "if" before it

    def add(self, formula: Tokens) -> None:
        self.words += f"§{len(self.formulas)}"
        self.formulas.append(formula)

    def in_symbols(self) -> "Sentence":
        """With "x is at most c" and its like as formulas, and in plain words."""
        words, formulas = with_formulas(paraphrased(self.words), self.formulas)
        return replace(self, words=words, formulas=formulas)

    def proof_of(self) -> str | None:
        """The label in a heading such as "Proof of Lemma 2": "" if it has none, None if no such."""
        heading = r"\W*(proof\W*(\w+ )?)?of\b|\W*proof\W*\[|\[(?=lem|th|prop|cor|claim)"
        if not re.match(heading, self.words, re.IGNORECASE):
            return None
        for before, label in self.references[:1]:
            if re.fullmatch(rf"({heading})\W*(the )?\w*[ .(]*", before, re.IGNORECASE):
                return label
        return ""

    def has(self, pattern: str) -> bool:
        return re.search(rf"\b({pattern})\b", self.words, re.IGNORECASE) is not None


def in_words(tokens: Tokens) -> Sentence:
    """Mathematics with words in `\\text`, such as a marker or a remark, as a sentence."""
    sentence, start, position = Sentence(), 0, 0

    def add(formula: Tokens) -> None:
        if formula and formula[0].text == ",":
            sentence.words, formula = sentence.words.rstrip() + "; ", formula[1:]
        if formula and re.search(r"for (all|every|each|any) *$", sentence.words):
            pieces = split_at(formula, ",")
            names = len(list(takewhile(lambda piece: len(piece) == 1, pieces)))
            has_range = any(
                t.text == r"\in" for piece in pieces[names : names + 1] for t in piece[1:2]
            )
            end = sum(len(piece) + 1 for piece in pieces[: names + (has_range or not names)]) - 1
            sentence.add(formula[:end])
            add(formula[end:])
        elif formula and re.search(r"distribution (on|over) *$", sentence.words):
            end = len(split_at(formula, ",")[0])
            sentence.add(formula[:end])
            add(formula[end:])
        elif formula:
            sentence.add(formula)

    while position < len(tokens):
        is_text = tokens[position].text in (r"\text", r"\mbox", r"\textrm") and position + 1 < len(
            tokens
        )
        end = group_end(tokens, position + is_text)
        inner = tokens[position + 2 : end - 1]
        if is_text and _is_words(tokens[start:position], tokens[position + 2 : end], tokens[end:]):
            add(tokens[start:position])
            for number, piece in enumerate(_between_dollars(inner)):
                if number % 2:
                    add(piece)
                else:
                    sentence.words += " " + "".join(" " * bool(t.gap) + t.text for t in piece) + " "
            start = end
        position = end
    add(tokens[start:])
    sentence.words = " ".join(sentence.words.split()).replace(" -", "-")
    return sentence


def _is_words(before: Tokens, text: Tokens, after: Tokens) -> bool:
    """Whether the inside of a `\\text`, with its closing brace, is words and not a name."""
    if before and before[-1].text in "^_":
        return False
    if any(token.gap for token in text) or re.fullmatch(
        "and|for|if|where|-.*", spelling(text[:-1])
    ):
        return True
    item = split_at(before, ",")[-1]
    is_compared = any(token.text in STATING for token in simplify(item))
    return not after or (after[0].text == "," and bool(item) and not is_compared)


def _between_dollars(tokens: Tokens) -> list[Tokens]:
    cuts = [k for k, token in enumerate(tokens) if token.text in ("$", DOLLAR)]
    return [tokens[a + 1 : b] for a, b in zip([-1, *cuts], [*cuts, len(tokens)], strict=True)]


def labels_in(tokens: Sequence[TexToken], word: str) -> list[str]:
    """The names after `\\label`, or after `\\ref` and its like."""
    return [_braced(tokens, k) for k, token in enumerate(tokens) if token.text.endswith(word)]


def _braced(tokens: Sequence[TexToken], position: int) -> str:
    return "".join(token.text for token in tokens[position + 2 : position + 80]).partition("}")[0]


def _rules_in(algorithm: Tokens, macros: Macros) -> list[Sentence]:
    pieces = _between_dollars([token for token in algorithm if token.text[0] != "%"])
    texts = ("".join(" " * bool(t.gap) + t.text for t in piece) for piece in pieces[::2])
    formulas = (macros.expand(piece, tolerant=True) for piece in pieces[1::2])
    with suppress(InputError):
        rules = sorted(rules_among(list(texts), list(formulas)), key=lambda rule: rule[1])
        return [
            Sentence("Define §0." if stands else "Let §0 be arbitrary.", [rule])
            for rule, stands in rules
        ]
    return []


def _quantifier_words(formula: Tokens) -> str:
    """The words for a `\\forall` or an `\\exists` that has only names and their range after it."""
    texts = [token.text for token in simplify(formula)]
    is_range = ":" not in texts and sum(text in (*RELATIONS, "in") for text in texts) < 2
    is_range &= all(len(piece) < 4 for piece in split_at(formula, ",")[:-1]) and "=" not in texts
    return _QUANTIFIERS.get(texts[0], "") if texts and is_range else ""


def sentences_in(tokens: Sequence[TexToken], macros: Macros) -> Iterator[Sentence | str]:
    """Yield each sentence, and a word or two for each thing that gives the document its shape."""
    sentence, position, hidden = Sentence(), 0, ""
    algorithm, algorithm_start = "", 0  # the outermost environment of one
    while position < len(tokens):
        text, place, gap = tokens[position]
        event, start, position, rules = "", position, position + 1, []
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
            if text == r"\begin" and name.startswith("algorithm") and not algorithm:
                algorithm, algorithm_start = name, position
            elif text == r"\end" and name == algorithm:
                algorithm, rules = "", _rules_in(tokens[algorithm_start:start], macros)
        elif algorithm and not hidden and (BRANCH.match(text) or LOOP_TEST.match(text)):
            hidden = algorithm
        elif declaration := _DECLARATION.match(text):
            event = f"declare {declaration[1]}"
        elif hidden or text[0] == "%":
            continue
        elif text == r"\item":
            event = "item"
        elif _SECTION.fullmatch(text):
            event = f"section {text}"
        elif text[0] == "\\" and text.endswith(("ref", "label", "cite")):
            position += (
                len(name := _braced(tokens, start)) + 2
                if tokens[position:] and tokens[position].text == "{"
                else 0
            )
            if not text.endswith("cite"):
                word = "ref" if text.endswith("ref") else "label"
                names = _braced(tokens, start).split(",")
                sentence.references += [(sentence.words, name) for name in names if word == "ref"]
                yield from (f"{word} {name}" for name in names)
        elif text in ("$", r"\("):
            ends = (
                k
                for k in range(position, min(len(tokens), position + 600))
                if tokens[k].text in ("$", r"\)")
            )
            end = next(ends, position)
            sentence.words += " " * bool(gap)
            formula = macros.expand(tokens[position:end], tolerant=True) or tokens[position:end]
            if words := _quantifier_words(formula):
                sentence.words, formula = sentence.words + words, formula[1:]
            if formula and not (algorithm and is_a_rule(formula)):  # those come at its end
                sentence.add(formula)
                sentence.words += "." * (tokens[end - 1].text == ".")
            position = end + 1
        else:
            sentence.stresses_a_word |= text in _STRESSES and bool(_IS.fullmatch(sentence.words))
            is_word = text[0] != "\\" and text not in "{}~§"
            is_apart = text.isdigit() and re.search(r"§\d+$", sentence.words[-6:])  # as in `$x$2`
            sentence.words += " " * bool(gap or is_apart or text in ("~", "\\ ")) + text * is_word
        following = tokens[position] if position < len(tokens) else None
        is_abbreviation = re.search(r"\b(\w\.\w|eq|resp|cf|[a-z]\.\w\.\w)\.$", sentence.words[-8:])
        is_stop = (
            sentence.words[-1:] in (".", "?")
            and following
            and following.gap
            and not is_abbreviation
        )
        is_break = following and following.place.line > place.line + 1 and text != "$"
        if event or is_stop or is_break or text == "。":
            if sentence.words.strip():
                yield sentence
            sentence = Sentence()
        yield from rules
        if event:
            yield event
    if sentence.words.strip():
        yield sentence
