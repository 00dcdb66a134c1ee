"""The files of a document, joined into one run of tokens. Nothing outside its folder is read."""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from symbound.readers.tex.displays import typeset_tokens
from symbound.readers.tex.tokens import TexToken, commands, group_end, spelling
from symbound.support.errors import InputError
from symbound.syntax.text import read_source

_INCLUDES = {r"\input": "", r"\include": "", r"\subfile": "", r"\usepackage": ".sty"}
_INCLUDES |= {r"\RequirePackage": ".sty", r"\documentclass": ".cls"}
_IMPORTS = commands("import subimport inputfrom includefrom")  # each names a folder first
_INCLUDES |= dict.fromkeys(_IMPORTS, "")
_INCLUSION = re.compile(
    r"^[^%\n]*\\(?:input|include|subfile|(?:(?:sub)?import|\w+from)\{([^}]*)\})\s*\{([^}]*)\}",
    re.MULTILINE,
)
_CLASS = re.compile(r"^[^%\n]*\\documentclass(?!.*\{subfiles\})", re.MULTILINE)
_DELIMITERS = r"\DeclarePairedDelimiter\abs{|}{|}\DeclarePairedDelimiter\norm{\|}{\|}"
_PACKAGES = {"physics": _DELIMITERS + r"\def\qty{}\def\grad{\nabla}", "commath": _DELIMITERS}
_MOST_TOKENS, _MOST_INCLUSIONS, _LEVELS_TO_MASTER = 3_000_000, 2000, 2


def _text(path: Path) -> str:
    with suppress(InputError):
        return read_source(path)
    return ""


def _before(command: str, text: str) -> str:
    found = re.search(rf"(?m)^[^%\n]*?({re.escape(command)})", text)
    return text[: found.start(1)] if found else text


def _opening(master: str) -> str:
    """The preamble, and what follows it up to the first chapter: LyX defines its macros there."""
    start = len(_before(r"\begin{document}", master))
    first = _INCLUSION.search(master, start)
    return master[: first.start() if first else start]


def is_master(path: Path) -> bool:
    return _CLASS.search(_text(path)) is not None


def tex_files(folder: Path) -> list[Path]:
    return sorted(p for p in folder.rglob("*") if p.suffix.lower() == ".tex" and p.is_file())


def _included(path: Path, root: Path, seen: set[Path]) -> Iterator[Path]:
    for folder, name in _INCLUSION.findall(_text(path)):
        found = _located(str(Path(folder, name.strip())), "", [root, path.parent], root)
        if found and found.resolve() not in seen:
            seen.add(found.resolve())
            yield found.resolve()
            yield from _included(found, root, seen)


def _located(name: str, suffix: str, folders: list[Path], root: Path) -> Path | None:
    for folder in folders:
        for path in (folder / f"{name}{suffix or '.tex'}", folder / name)[: 1 if suffix else 2]:
            with suppress(OSError, ValueError, RuntimeError):
                if path.is_file() and path.resolve().is_relative_to(root.resolve()):
                    return path
    return None


def _masters_near(path: Path) -> Iterator[tuple[Path, set[Path]]]:
    """Each file beside or above this one that has a preamble, with all that it includes."""
    for folder in path.resolve().parents[: _LEVELS_TO_MASTER + 1]:
        for other in filter(is_master, sorted(folder.glob("*.tex"))):
            yield other, set(_included(other, folder, set()))


class TexProject:
    """`tokens` are those of a file and all that it includes, after its master's preamble.

    `texts` has the files whose displays are the document's own, and `notes` what could not be read.
    With `may_borrow`, a draft that no master includes has the preamble of the chapters beside it.
    """

    def __init__(self, path: Path, folder: Path | None = None, *, may_borrow: bool = False) -> None:
        self.texts: dict[str, str] = {}
        self.notes: list[str] = []
        self.tokens: list[TexToken] = []
        self._inclusions = 0
        text = read_source(path)
        master = None if _CLASS.search(text) else self._master_of(path, may_borrow)
        self._home = (master or path).parent
        above = [
            p for p in self._home.resolve().parents[:_LEVELS_TO_MASTER] if (p / ".git").exists()
        ]
        is_inside = folder and self._home.resolve().is_relative_to(folder.resolve())
        self._root = next(iter(above), folder if folder and is_inside else self._home)
        if master:
            self._add(master, _opening(_text(master)), ())
            self.texts.clear()
        self._add(path, text, ())

    def _master_of(self, path: Path, may_borrow: bool) -> Path | None:
        lenders = []
        for master, included in _masters_near(path):
            if path.resolve() in included:
                return master
            if may_borrow and any(each.parent == path.resolve().parent for each in included):
                lenders.append(master)
        if len(lenders) != 1:
            return None
        self.notes.append(f"{path}: no file includes it, so it has the macros of {lenders[0].name}")
        return lenders[0]

    def _add(self, path: Path, text: str, chain: tuple[Path, ...]) -> None:
        chain = (*chain, path.resolve())
        self.texts[str(path)] = text
        text = _before(r"\end{document}", text) if chain[1:] else text
        tokens, done = typeset_tokens(text, str(path)), 0
        for position, token in enumerate(tokens):
            if token.text not in _INCLUDES or position < done:
                continue
            self.tokens += tokens[done:position]
            names, done = _names_after(tokens, position)
            if token.text in _IMPORTS:
                files, done = _names_after(tokens, done - 1)
                names = [str(Path(names[0], files[0]))]
            for name in names:
                self._include(name, token, path, chain)
        self.tokens += tokens[done:]

    def _include(self, name: str, command: TexToken, path: Path, chain: tuple[Path, ...]) -> None:
        suffix, where = _INCLUDES[command.text], f"{command.place.file}:{command.place.line}"
        found = _located(name, suffix, [self._home, path.parent], self._root)
        self._inclusions += 1
        if found is None:
            self.tokens += typeset_tokens(_PACKAGES.get(name, "") if suffix else "", name)
            if not suffix and "#" not in name:
                self.notes.append(f"{where}: `{name}` is not in the project's folder")
        elif found.resolve() in chain:
            self.notes.append(f"{where}: `{name}` includes itself, so it is read once")
        elif (
            len(self.tokens) > _MOST_TOKENS
            or self._inclusions > _MOST_INCLUSIONS
            or len(chain) > 30
        ):
            self.notes.append(f"{where}: the document is too long, so `{name}` is left out")
        else:
            try:
                self._add(found, read_source(found), chain)
            except InputError as error:
                self.notes.append(str(error))


def _names_after(tokens: list[TexToken], position: int) -> tuple[list[str], int]:
    """The files that the command at `position` names, and the position after it."""
    start = position + 1
    texts = [token.text for token in tokens[start : start + 200]]
    if texts[:1] == ["["] and "]" in texts:
        start += texts.index("]") + 1
    if start < len(tokens) and tokens[start].text == "{":
        with suppress(InputError):
            end = group_end(tokens, start)
            return "".join(
                " " * bool(t.gap) + t.text for t in tokens[start + 1 : end - 1] if t.text[0] != "%"
            ).strip().replace(", ", ",").split(","), end
    end = start + 1  # `\input macros`
    while end < len(tokens) and not tokens[end].gap and re.fullmatch(r"[\w./-]", tokens[end].text):
        end += 1
    return [spelling(tokens[start:end])], end
