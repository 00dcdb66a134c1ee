"""The Language Server Protocol, over standard input and output."""

import asyncio
import threading
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import Any

from lsprotocol import types as lsp
from pygls.lsp.server import LanguageServer
from pygls.uris import to_fs_path

from symbound import __version__
from symbound.api.check.goal_report import goal_in
from symbound.checker import parallel
from symbound.editor import lookups
from symbound.editor.findings import Underline
from symbound.editor.ranges_in_text import BlockText, Point, SourceText, Stretch
from symbound.editor.workbench import OpenFile, Workbench
from symbound.support.errors import InputError, Place
from symbound.syntax.entries import Module

_STACK_BYTES = 128 << 20  # terms are walked recursively, and a thread's own stack may be tiny


class SymboundServer(LanguageServer):
    def __init__(self) -> None:
        super().__init__("symbound", __version__, lsp.TextDocumentSyncKind.Full)
        self.bench = Workbench(
            lambda *found: self.loop.call_soon_threadsafe(self._publish, *found),
            lambda label: self.loop.call_soon_threadsafe(self._report, label),
        )
        self.underlines: dict[str, tuple[OpenFile, list[Underline]]] = {}
        self._tokens, self._token = count(1), 0

    def read(self, uri: str) -> None:
        """Take up a file's present text."""
        self.loop = asyncio.get_running_loop()
        document, before = self.workspace.get_text_document(uri), self.bench.files.get(uri)
        text = document.source.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
        path = Path(to_fs_path(uri) or uri.replace(":", "-"))
        shown = before.shown if before else {}
        self.bench.update(uri, OpenFile(uri, path, document.version, text, shown))

    async def module_of(self, uri: str) -> tuple[OpenFile, Module] | None:
        if (file := self.bench.files.get(uri)) and not file.is_tex:
            with suppress(InputError):  # it is already underlined
                if file.module:
                    return file, file.module
                asked = self.bench.ask(file, lambda checker, module: module)
                return file, await asyncio.wrap_future(asked)
        return None

    def point(self, source: SourceText, position: lsp.Position) -> Point:
        found = self.workspace.position_codec.position_from_client_units(source.lines, position)
        return found.line + 1, found.character + 1

    def range(self, source: SourceText, stretch: Stretch) -> lsp.Range:
        units = self.workspace.position_codec.client_num_units
        start, end = (
            lsp.Position(line - 1, units(source.line(line)[: column - 1]))
            for line, column in (stretch.start, stretch.end)
        )
        return lsp.Range(start, end)

    def diagnostic(self, file: OpenFile, underline: Underline) -> lsp.Diagnostic:
        levels = lsp.DiagnosticSeverity
        return lsp.Diagnostic(
            self.range(file.source, underline.stretch),
            underline.message,
            levels.Error if underline.is_error else levels.Warning,
            source="symbound",
        )

    def _publish(self, file: OpenFile, underlines: list[Underline]) -> None:
        if self.bench.files.get(file.uri) is file:
            self.underlines[file.uri] = file, underlines
            diagnostics = [self.diagnostic(file, each) for each in underlines]
            self.text_document_publish_diagnostics(
                lsp.PublishDiagnosticsParams(file.uri, diagnostics, file.version)
            )

    def _report(self, label: str | None) -> None:
        """Show what is being checked, so that no underline yet is not taken for a proof."""
        window, progress = self.client_capabilities.window, self.work_done_progress
        if not (window and window.work_done_progress):
            return
        if label and not self._token:
            self._token = next(self._tokens)
            self.window_work_done_progress_create(lsp.WorkDoneProgressCreateParams(self._token))
            progress.begin(self._token, lsp.WorkDoneProgressBegin("checking", message=label))
        elif label:
            progress.report(self._token, lsp.WorkDoneProgressReport(message=label))
        elif self._token:
            progress.end(self._token, lsp.WorkDoneProgressEnd())
            self._token = 0


def _opened(ls: SymboundServer, params: Any) -> None:
    ls.read(params.text_document.uri)


def _saved(ls: SymboundServer, params: Any) -> None:
    ls.read(params.text_document.uri)


def _changed(ls: SymboundServer, params: lsp.DidChangeTextDocumentParams) -> None:
    if (file := ls.bench.files.get(params.text_document.uri)) and not file.is_tex:
        ls.read(file.uri)


def _closed(ls: SymboundServer, params: lsp.DidCloseTextDocumentParams) -> None:
    uri = params.text_document.uri
    ls.bench.update(uri, None)
    ls.underlines.pop(uri, None)
    ls.text_document_publish_diagnostics(lsp.PublishDiagnosticsParams(uri, []))


async def _hover(ls: SymboundServer, params: lsp.HoverParams) -> lsp.Hover | None:
    if not (loaded := await ls.module_of(params.text_document.uri)):
        return None
    file, module = loaded
    at = ls.point(file.source, params.position)
    named = lookups.declaration_at(module, file.source, at)
    if named and named.entry:
        return lsp.Hover(_code(named.statement()))
    place = Place(str(file.path), *max(at, file.source.code_on(at[0]).start))
    try:
        asked = ls.bench.ask(file, lambda checker, module: goal_in(checker, module, place))
        return lsp.Hover(_code(str(await asyncio.wrap_future(asked))))
    except InputError:
        return None


async def _definition(ls: SymboundServer, params: lsp.DefinitionParams) -> lsp.Location | None:
    if not (loaded := await ls.module_of(params.text_document.uri)):
        return None
    file, module = loaded
    named = lookups.declaration_at(module, file.source, ls.point(file.source, params.position))
    if named is None:
        return None
    start = named.place.line, named.place.column
    home = named.entry.module if named.entry else module
    source = SourceText(home.text)
    stretch = BlockText(source, named.entry).name() if named.entry else Stretch(start, start)
    is_here = named.place.file == str(module.path)
    uri = file.uri if is_here else Path(named.place.file).resolve().as_uri()
    return lsp.Location(uri, ls.range(source, stretch))


async def _complete(ls: SymboundServer, params: lsp.CompletionParams) -> list[lsp.CompletionItem]:
    if not (loaded := await ls.module_of(params.text_document.uri)):
        return []
    file, module = loaded
    at, kinds, items = ls.point(file.source, params.position), lsp.CompletionItemKind, []
    for rank, named in enumerate(lookups.citable_at(module, at)):
        item = lsp.CompletionItem(named.name, kind=kinds.Variable, sort_text=f"{rank:05}")
        if entry := named.entry:
            item.kind = kinds.Function if entry.kind == "define" else kinds.Reference
            item.detail = entry.title or entry.kind
        items.append(item)
    return items


async def _outline(
    ls: SymboundServer, params: lsp.DocumentSymbolParams
) -> list[lsp.DocumentSymbol]:
    if not (loaded := await ls.module_of(params.text_document.uri)):
        return []
    file, module = loaded
    symbols = []
    for entry in sorted([*module.entries, *module.unchecked], key=lambda each: each.position):
        block = BlockText(file.source, entry)
        kind = lsp.SymbolKind.Function if entry.kind == "define" else lsp.SymbolKind.Property
        whole, name = ls.range(file.source, block.whole()), ls.range(file.source, block.name())
        symbols.append(lsp.DocumentSymbol(entry.name, kind, whole, name, entry.title or entry.kind))
    return symbols


def _fixes(ls: SymboundServer, params: lsp.CodeActionParams) -> list[lsp.CodeAction]:
    uri, actions = params.text_document.uri, []
    file, underlines = ls.underlines.get(uri, (None, []))
    if file is None or file is not ls.bench.files.get(uri):
        return []
    first, last = params.range.start.line + 1, params.range.end.line + 1
    for each in underlines:
        if each.fix and each.stretch.start[0] <= last and first <= each.stretch.end[0]:
            edits = [lsp.TextEdit(ls.range(file.source, e.stretch), e.text) for e in each.edits]
            actions.append(
                lsp.CodeAction(
                    each.fix,
                    lsp.CodeActionKind.QuickFix,
                    [ls.diagnostic(file, each)],
                    is_preferred=True,
                    edit=lsp.WorkspaceEdit({uri: edits}),
                )
            )
    return actions


def _code(text: str) -> lsp.MarkupContent:
    """Fenced by more backquotes than a title in it can close."""
    fence = "`" * max(3, text.count("`") + 1)
    return lsp.MarkupContent(lsp.MarkupKind.Markdown, f"{fence}symbound\n{text}\n{fence}")


def serve() -> None:
    threading.stack_size(_STACK_BYTES)
    parallel.is_wanted = False
    server = SymboundServer()
    for method, handler in {
        lsp.TEXT_DOCUMENT_DID_OPEN: _opened,
        lsp.TEXT_DOCUMENT_DID_SAVE: _saved,
        lsp.TEXT_DOCUMENT_DID_CHANGE: _changed,
        lsp.TEXT_DOCUMENT_DID_CLOSE: _closed,
        lsp.TEXT_DOCUMENT_HOVER: _hover,
        lsp.TEXT_DOCUMENT_DEFINITION: _definition,
        lsp.TEXT_DOCUMENT_COMPLETION: _complete,
        lsp.TEXT_DOCUMENT_DOCUMENT_SYMBOL: _outline,
        lsp.TEXT_DOCUMENT_CODE_ACTION: _fixes,
    }.items():
        server.feature(method)(handler)
    try:
        server.start_io()
    finally:
        server.bench.close()
