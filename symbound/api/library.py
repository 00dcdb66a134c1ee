"""`symbound.list` and `symbound.show`: finding things in the library, by name or by title."""

import html
import re
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, field, replace
from textwrap import dedent, fill
from typing import Any

from symbound.support.errors import InputError
from symbound.support.process import exclusive
from symbound.syntax.modules import Entry, Loader
from symbound.syntax.parsing.diagnosis import STEP_WORDS, suggestion
from symbound.syntax.parsing.lexer import fold_name

_COVERS = "It holds only for finitely supported distributions."
# A number such as 1.7 is one word, so that it is never found inside 11.7 or 1.75.
_WORD = re.compile(r"\d+(?:\.\d+)*|\w+")


@dataclass(frozen=True)
class ListedName:
    name: str
    kind: str
    title: str | None
    module: str
    statement: str


@dataclass(frozen=True)
class Listing:
    results: Sequence[ListedName]
    _advice: str = field(default="", repr=False, compare=False)

    def __bool__(self) -> bool:
        return bool(self.results)

    def to_json(self) -> dict[str, Any]:
        return {"results": [asdict(result) for result in self.results]}

    def __str__(self) -> str:
        width = max((len(result.name) for result in self.results), default=0)
        lines, module = [], None
        for result in self.results:
            if result.module != module:
                lines.append(f"{(module := result.module)}.sb")
            lines.append(f"  {result.kind:<9} {result.name:<{width}}  {result.title or ''}")
            lines += [f"      {line}" for line in result.statement.split("\n")]
        return "\n".join(map(str.rstrip, lines)) or f"nothing in the library matches{self._advice}"

    @exclusive()
    def _repr_markdown_(self) -> str:
        from symbound.render.pages.escaping import markdown_text

        rows = [
            f"| `{r.name}` | {r.kind} | {markdown_text(r.title or '')} | {r.module} | "
            + "<br>".join(f"<code>{_cell(line)}</code>" for line in r.statement.split("\n"))
            + " |"
            for r in self.results
        ]
        header = ["| name | kind | title | module | statement |", "|---|---|---|---|---|"]
        return "\n".join([*header, *rows]) if rows else str(self)


@dataclass(frozen=True)
class Article(ListedName):
    """An entry with its source. The last three fields are None unless `uses` was asked for."""

    source: str
    finite_support: bool
    status: str | None = None
    axioms: Sequence[str] | None = None
    uses: Sequence[str] | None = None

    def __str__(self) -> str:
        remarks = [fill(remark, 100, subsequent_indent="  ") for remark in self._remarks()]
        return "\n".join([f"# {self.module}.sb", self.source, *([""] if remarks else []), *remarks])

    def _remarks(self) -> Iterable[str]:
        if self.status:
            yield f"verdict: {self.status}"
        for noun, names in (("axiom", self.axioms), ("result", self.uses)):
            if names:
                yield f"rests on {len(names)} {noun}{'s' * (len(names) > 1)}: {', '.join(names)}"
        if self.finite_support:
            yield _COVERS


@dataclass(frozen=True)
class Articles:
    results: Sequence[Article]
    _entries: Sequence[Entry] = field(default=(), repr=False, compare=False)

    def to_json(self) -> dict[str, Any]:
        return {"results": [asdict(result) for result in self.results]}

    def __str__(self) -> str:
        return "\n\n".join(map(str, self.results))

    @exclusive()
    def _repr_markdown_(self) -> str:
        from symbound.render.pages.document import statement_markdown

        return "\n\n".join(
            f"{statement_markdown(entry)}\n\n<pre>{html.escape(str(result))}</pre>"
            for entry, result in zip(self._entries, self.results, strict=True)
        )


@exclusive()
def list(*words: str, like: str | None = None) -> Listing:
    """The library's entries that have all these words in their name, title, kind or module.

    >>> [result.name for result in list("Theorem 1.7", "sharp").results]
    ['generalization_empirical_sharp', 'erm_excess_sharp']

    `like` is a term or a claim whose variables stand for anything. Only entries with a part of that
    shape are kept, and results that it is an instance of.
    """
    query, entries = _text(*words), _library()
    wanted = _words(query)
    found = [e for e in entries if all(_mentions(e, word) for word in wanted)]
    if query and not wanted:
        found = []
    advice = "" if found else _nearest(query, entries)
    if like is not None:
        from symbound.api.by_shape import having_shape

        _text(like)
        found = having_shape(like, found)
    listed = [ListedName(e.name, e.kind, e.title, e.module.name, _statement(e)) for e in found]
    return Listing(listed, advice)


@exclusive()
def show(name: str, *, uses: bool = False) -> Articles:
    """The source of the entry with this name, or else of each whose title has these words.

    >>> show("1.7 (1)").results[0].name
    'generalization'

    With `uses`, each is checked, and comes with the axioms and results that it rests on.
    """
    query, entries = _text(name), _library()
    wanted = set(_words(query))
    found = [e for e in entries if e.name == query]
    found = found or [e for e in entries if wanted and wanted <= set(_words(e.title or ""))]
    if not found:
        advice = _nearest(query, entries) or "; `symbound list WORDS` searches it"
        raise InputError(f"the library has no name or title `{query[:100]}`{advice}")
    articles = [
        Article(
            e.name,
            e.kind,
            e.title,
            e.module.name,
            _statement(e),
            e.source,
            e.is_finite_axiom,  # no result of the library has the mark, and a test says so
        )
        for e in found
    ]
    return Articles(_with_foundations(found, articles) if uses else articles, found)


def _with_foundations(entries: Sequence[Entry], articles: Sequence[Article]) -> Sequence[Article]:
    from symbound.checker.driver import Checker

    checker, completed = Checker(), []
    checker.prepare(entries)
    for entry, article in zip(entries, articles, strict=True):
        below = checker.foundations(entry)
        axioms = [other.name for other in below if other.kind == "axiom"]
        results = [other.name for other in below if other.kind != "axiom"]
        status = None if entry.kind == "define" else checker.verdict(entry).status
        completed.append(replace(article, status=status, axioms=axioms, uses=results))
    return completed


def _statement(entry: Entry) -> str:
    """Its source from below the heading to above the proof. A definition is given whole."""
    lines = [line for line in entry.source.split("\n") if not line.lstrip().startswith("#")]
    if entry.kind != "define":
        text = "\n".join(lines)
        start = re.search(r"^\s*(fix|assume|let|show|bound|from)\b|:\s+(?=(fix|show) )", text, re.M)
        text = text[start.start() :].lstrip(":") if start else text
        shown = text.find("show ")
        end = re.compile(rf"\n\s*({'|'.join(STEP_WORDS)}|example)\b").search(text, shown)
        lines = text[: end.start() if end and shown >= 0 else None].split("\n")
    return dedent("\n".join(lines)).strip()


def _cell(text: str) -> str:
    return re.sub(r"[^\w ]|_", lambda match: f"&#{ord(match[0])};", text)


def _library() -> Sequence[Entry]:
    return Loader().library().visible()


def _text(*words: str) -> str:
    for word in words:
        if not isinstance(word, str):
            raise InputError(f'a name or a title is text, as in "1.7", not {type(word).__name__}')
    return fold_name(" ".join(words).strip())


def _words(text: str) -> Sequence[str]:
    return _WORD.findall(text.lower())


def _mentions(entry: Entry, word: str) -> bool:
    title = (entry.title or "").lower()
    if word[0].isdigit():
        return word in _words(title)
    return word in f"{entry.name.lower()} {title}" or word in (entry.kind, entry.module.name)


def _nearest(query: str, entries: Sequence[Entry]) -> str:
    return suggestion(query, [entry.name for entry in entries])
