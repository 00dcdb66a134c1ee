"""`symbound lsp`, through a real client. One server, over its standard input and output."""

import asyncio
import sys
from pathlib import Path

import pytest
import pytest_lsp
from lsprotocol import types as lsp
from pygls.uris import to_fs_path

pytestmark = pytest.mark.asyncio(loop_scope="module")

NOTES = """import learning

lemma halves "Halving":
  fix a, b: real
  assume small: a <= b
  show a / 2 <= b / 2

lemma chain:
  fix a, b: real
  assume a <= b
  show a + 1 <= b + 2
  have first: a / 2 <= b / 2  by halves
  calc a + 1 <= b + 1  by first
    <= b + 2
"""
COSH = "exp(x) + exp(-x) <= 2 * exp(x^2 / 2)"


@pytest_lsp.fixture(
    scope="module", config=pytest_lsp.ClientServerConfig([sys.executable, "-m", "symbound", "lsp"])
)
async def client(lsp_client: pytest_lsp.LanguageClient):
    capabilities = pytest_lsp.client_capabilities("visual-studio-code")
    await lsp_client.initialize_session(lsp.InitializeParams(capabilities))
    yield
    await lsp_client.shutdown_session()


class Buffer:
    def __init__(self, client, path, text):
        self.client, self.uri, self.text, self.version = client, path.as_uri(), text, 1
        self.id = lsp.TextDocumentIdentifier(self.uri)
        item = lsp.TextDocumentItem(self.uri, "symbound", 1, text)
        client.text_document_did_open(lsp.DidOpenTextDocumentParams(item))

    def write(self, text):
        self.text, self.version = text, self.version + 1
        self.client.diagnostics.pop(self.uri, None)
        document = lsp.VersionedTextDocumentIdentifier(self.version, self.uri)
        change = lsp.TextDocumentContentChangeWholeDocument(text)
        self.client.text_document_did_change(lsp.DidChangeTextDocumentParams(document, [change]))

    async def diagnostics(self, are_wanted):
        """Wait until those that stand are as wanted."""
        try:
            async with asyncio.timeout(240):
                while (now := self.client.diagnostics.get(self.uri)) is None or not are_wanted(now):
                    await asyncio.sleep(0.02)
        except TimeoutError:
            pytest.fail(f"the diagnostics stayed {now}")
        return now

    async def saying(self, words):
        found = await self.diagnostics(lambda now: any(words in d.message for d in now))
        return next(d for d in found if words in d.message)

    async def is_clean(self):
        return not await self.diagnostics(lambda now: not now)

    def at(self, words):
        before = self.text[: self.text.index(words)].split("\n")
        return lsp.Position(len(before) - 1, len(before[-1]))

    def offset(self, position):
        lines = self.text.splitlines(keepends=True)
        units = lines[position.line].encode("utf-16-le")[: 2 * position.character]
        return len("".join(lines[: position.line])) + len(units.decode("utf-16-le"))

    def under(self, stretch):
        return self.text[self.offset(stretch.start) : self.offset(stretch.end)]

    async def hover(self, words):
        found = await self.client.text_document_hover_async(
            lsp.HoverParams(self.id, self.at(words))
        )
        return found and "\n".join(found.contents.value.split("\n")[1:-1])


@pytest.fixture
def opened(client, tmp_path):
    buffers = []

    def open_(text, name="notes.sb"):
        buffers.append(Buffer(client, tmp_path / name, text))
        return buffers[-1]

    yield open_
    for each in buffers:
        client.text_document_did_close(lsp.DidCloseTextDocumentParams(each.id))


async def test_a_wrong_step_is_underlined_until_it_is_put_right(opened):
    notes = opened(NOTES.replace("<= b + 2\n", "≤ b + 2\n").replace("\n", "\r\n"))
    assert await notes.is_clean()
    notes.write(NOTES.replace("<= b + 1  by first\n    <=", "<= b + 3  by first  # 😀\n    ≤"))
    assert notes.under((await notes.saying("this step is false")).range) == "≤ b + 2"
    notes.write(NOTES.replace('"Halving":\n ', '"😀":').replace("a, b: real", "a, b: reel", 1))
    assert notes.under((await notes.saying("reel")).range) == "reel"
    assert notes.under((await notes.saying("not checked")).range) == "halves"
    notes.write(NOTES)
    assert await notes.is_clean()


async def test_results_come_one_by_one_and_an_edit_cancels_the_rest(opened):
    endless = "".join(f"  cases x > {k} * y^3\n" for k in range(30)) + "  have exp(x) <= y\n"
    notes = opened(f"lemma one: show 1 = 2\nlemma slow: fix x, y: real  show x <= y\n{endless}")
    await notes.saying("the statement is false")
    await notes.saying("could not show `exp(x) <= y`")
    notes.write("lemma one: show 1 = 1\n")
    assert await notes.is_clean()


async def test_an_unsaved_import_is_seen(opened, tmp_path):
    (tmp_path / "base.sb").write_text("define k := 2\n")
    notes = opened("import base\nlemma big: show k > 1  by k\n")
    assert await notes.is_clean()
    opened("define k := 0\n", "base.sb")
    assert notes.under((await notes.saying("the statement is false")).range) == "k > 1"


async def test_hovering(opened):
    notes = opened(NOTES)
    statement = (
        'lemma halves "Halving":\n  fix a, b: real\n  assume small: a <= b\n  show a / 2 <= b / 2'
    )
    assert await notes.hover("alves\n") == statement
    assert (
        await notes.hover("<= b + 1") == "have a <= b\nhave first: a/2 <= b/2\nshow a + 1 <= b + 1"
    )
    assert await notes.hover("import") is None


async def test_names(opened, client):
    notes = opened(NOTES + f"lemma last: fix x: real  show {COSH}  by cosh_bound\n")

    async def definition(words):
        params = lsp.DefinitionParams(notes.id, notes.at(words))
        return await client.text_document_definition_async(params)

    assert (await definition("halves\n")).range.start == notes.at("halves ")
    assert (await definition("first\n")).range.start == notes.at("have first")
    assert (await definition("learning")).uri.endswith("/learning.sb")
    far = await definition("cosh_bound")
    line = Path(to_fs_path(far.uri)).read_text().split("\n")[far.range.start.line]
    assert line[far.range.start.character : far.range.end.character] == "cosh_bound"

    params = lsp.CompletionParams(notes.id, notes.at("first\n"))
    offered = [item.label for item in await client.text_document_completion_async(params)]
    assert offered[:2] == ["first", "halves"]
    assert "massart" in offered and not {"last", "small"} & set(offered)

    outline = await client.text_document_document_symbol_async(lsp.DocumentSymbolParams(notes.id))
    assert [notes.under(each.selection_range) for each in outline] == ["halves", "chain", "last"]
    assert notes.under(outline[1].range).endswith("<= b + 2")


async def test_the_quick_fix_writes_the_suggested_by(opened, client):
    head = (
        "import learning\nlemma gap:\n  fix m: nat, A: set vec\n"
        "  assume m >= 1, nonempty(A), bounded(m, A)\n  show R(m, conv(m, A)) = R(m, A)\n"
    )
    notes = opened(head)
    problem = await notes.saying("it follows")
    params = lsp.CodeActionParams(notes.id, problem.range, lsp.CodeActionContext([problem]))
    (action,) = await client.text_document_code_action_async(params)
    (edit,) = action.edit.changes[notes.uri]
    start, end = notes.offset(edit.range.start), notes.offset(edit.range.end)
    notes.write(notes.text[:start] + edit.new_text + notes.text[end:])
    assert notes.text == head + "  by convex_hull\n"
    assert await notes.is_clean()


async def test_latex_is_proofread_on_saving(opened, client, tmp_path):
    def document(factor):
        text = f"Let $a, b$ be real.\n\\[\n  (a + b)^2 = a^2 + {factor}ab + b^2\n\\]\n"
        (tmp_path / "notes.tex").write_text(text)
        return text

    notes = opened(document(2), "notes.tex")
    assert await notes.is_clean()
    notes.write(document(4))
    client.text_document_did_save(lsp.DidSaveTextDocumentParams(notes.id))
    assert notes.under((await notes.saying("slip")).range) == "(a + b)^2 = a^2 + 4ab + b^2"
