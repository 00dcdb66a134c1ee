"""Imports, the hiding of names, and the lazily read library."""

import shutil

import pytest

from symbound.support.errors import InputError, Place
from symbound.syntax.modules import Loader, library_folder
from symbound.syntax.parsing.outline import parse_sections, scan
from symbound.syntax.printer import show

HERE = Place("here")


@pytest.fixture
def write(tmp_path, small_library):
    def write(**files):
        for name, text in files.items():
            (tmp_path / f"{name}.sb").write_text(text)
        return Loader().load_path(tmp_path / f"{name}.sb")

    return write


def test_nearer_names_hide_the_others(write):
    module = write(
        mine="define R := 1\ndefine hinge := 2",
        main="import mine\nimport learning\nlemma early: show R = 1\ndefine R := 3",
    )
    assert module.entries[0].scope.lookup("R", HERE).module.name == "mine"
    assert [module.find(n).module.name for n in ("R", "hinge", "one")] == ["main", "mine", "axioms"]
    assert [m.name for m in module.closure()] == ["mine", "axioms", "basics", "learning", "main"]


def test_a_name_from_two_files_is_ambiguous(write):
    with pytest.raises(InputError, match=r"main\.sb:3:15: `c` is ambiguous"):
        write(a="define c := 1", b="define c := 2", main="import a\nimport b\nlemma t: show c = 1")


def test_a_proof_sees_only_what_is_before_it(write):
    scope = write(main="import learning\nlemma a: show true\nlemma b: show true").entries[0].scope
    for name, message in [("a", "in its own proof"), ("b", "comes later"), ("fakt", "`fact`")]:
        with pytest.raises(InputError, match=message):
            scope.lookup(name, HERE)


def test_a_file_never_imports_itself(write):
    assert write(learning="import learning\n# mine").imports == (Loader().library(),)
    with pytest.raises(InputError, match="a file cannot import itself"):
        write(alone="import alone")


def test_bad_imports(write):
    with pytest.raises(InputError, match=r"a\.sb:2:1: these files import one another: b -> a -> b"):
        write(a="\nimport b", b="import a")
    with pytest.raises(InputError, match=r"c\.sb:1:1: cannot import `lerning`.*`learning`"):
        write(c="import lerning")


def test_the_digest_follows_imports(write):
    first = write(a="define c := 1", main="import a").digest
    assert write(main="import a").digest == first
    assert write(a="define c := 2", main="import a").digest != first


def test_a_copy_of_the_library_is_the_library(small_library, tmp_path):
    copy = shutil.copytree(small_library, tmp_path / "copy")
    axioms = copy / "axioms.sb"
    axioms.write_bytes(b"\xef\xbb\xbf" + axioms.read_bytes().replace(b"\n", b"\r\n"))
    assert Loader().load_path(copy / "learning.sb") is Loader().library()
    (copy / "basics.sb").write_text("import axioms\ndefine R := 0")
    changed = Loader().load_path(copy / "learning.sb")
    assert [m.is_shipped for m in changed.closure()] == [True, False, False]
    axioms.write_text("axiom one [auto]: show 1 = 2\n")
    with pytest.raises(InputError, match="only the library's own axiom file"):
        Loader().load_path(copy / "learning.sb")


def test_a_file_of_the_library_is_named_without_its_part(tmp_path, monkeypatch):
    copy = shutil.copytree(library_folder(), tmp_path / "proofs")
    (tmp_path / "mine.sb").write_text("import proofs.sums")
    shipped = Loader().library("sums")
    assert Loader().resolve(copy / "sums.sb")[0][0] is shipped
    assert Loader().load_path(tmp_path / "mine.sb").imports == (shipped,)
    with pytest.raises(InputError, match="no such file"):
        Loader().resolve(tmp_path / "sums.sb")
    edited = next(copy.rglob("suprema.sb"))
    edited.write_text(edited.read_text() + "define added := 1\n")
    monkeypatch.chdir(next(copy.rglob("expectation.sb")).parent)
    assert Loader().load_path("expectation.sb").find("added").module.name == "suprema"


def test_a_library_file_wins_over_a_definition_of_its_own_name():
    def names(target):
        return {entry.name for _, entries in Loader().resolve(target) for entry in entries}

    assert names("variance") >= {"variance", "bernstein"}
    assert names("losses") == {"losses"}  # defined in another file
    assert names("generalization") == {"generalization"}  # a theorem


def test_library_entries_are_read_on_demand(small_library):
    fact, broken = map(Loader().library().find, ("fact", "broken"))
    assert (fact.kind, fact.title, fact.tag_names) == ("lemma", "A fact", ("auto", "rewrite"))
    assert [[show(term) for term in tag.terms] for tag in fact.tags] == [["R(x)"], []]
    assert fact.source.endswith("  by R")
    assert show(broken.statement.claim) == "true"
    with pytest.raises(InputError, match=r"basics\.sb:13:6"):
        _ = broken.proof


def test_targets(write, tmp_path):
    def names(target):
        return [(m.name, [e.name for e in entries]) for m, entries in Loader().resolve(target)]

    folder = tmp_path / "work"
    (folder / "deep").mkdir(parents=True)
    (folder / "z.sb").write_text("define c := 1")
    (folder / "deep" / "a.sb").write_text("")
    assert names(folder) == [("a", []), ("z", ["c"])]
    assert names(str(folder / "z.sb")) == [("z", ["c"])]
    assert names("fact") == [("basics", ["fact"])]
    assert names("axioms") == [("axioms", ["one"])]
    assert [name for name, _ in names("learning")] == ["axioms", "basics", "learning"]
    assert names("lemma t: show true") == [("<text>", ["t"])]
    for target, message in [("gone.sb", "no such file"), ("fakt", "`fact`"), ("", "not a file")]:
        with pytest.raises(InputError, match=message):
            names(target)


def test_citations():
    (entry,) = Loader().load_text('cite c "Title" from "A book": show true').entries
    assert (entry.kind, entry.title, entry.citation) == ("cite", "Title", "A book")


def test_the_quick_scan_agrees_with_the_parser(statements):
    for text in (statements, *(path.read_text() for path in library_folder().rglob("*.sb"))):
        quick, full = scan(text, "f"), parse_sections(text, "f")
        assert [s.place for s in quick] == [s.place for s in full]
        for lazy, eager in zip(quick, full, strict=True):
            if hasattr(eager.block, "title"):
                tags = tuple(tag.name for tag in getattr(eager.block, "tags", ()))
                assert (lazy.name, *lazy.heading) == (eager.name, eager.block.title, tags)
            if hasattr(eager.block, "claim"):
                short = lazy.without_proof
                assert (short.clauses, short.claim) == (eager.block.clauses, eager.block.claim)
