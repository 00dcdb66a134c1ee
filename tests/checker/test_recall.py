"""The cache of single results, and the shipped record of the library."""

import json
from random import Random

import pytest

import symbound
from symbound.api.check.recording import library_record
from symbound.checker import cache, driver, parallel, steps
from symbound.checker.driver import Checker
from symbound.support import budget
from symbound.syntax.modules import Loader
from symbound.syntax.printer import show

# The blocks of a file, each with the other forms that an edit may give it.
BLOCKS = [
    ["define k := 2", "define k := 0", "define k := ", "define k := 1 / 0"],
    [
        "define f(x: real) := x^2",
        "define f(x: real) := x",
        "define f(x: real) := x^2 requires x > 0",
    ],
    [
        "lemma big: show k > 1  by k",
        "lemma big: show k > 0  by k",
        "lemma big: show k > 1  have 1 = 2",
        'cite big from "a book": show k > 1',
        "conjecture big: show k < 1",
        "lemma big: show k >",
    ],
    [
        "lemma sign [auto f(x)]: fix x: real  show f(x) >= 0  by f",
        "lemma sign: fix x: real  show f(x) >= 0  by f",
        "lemma sign [auto f(x)]: fix x: real  show f(x) >= 0  have k > 1  by big",
        'cite sign from "a book" [auto f(x)]: fix x: real  show f(x) >= 0',
    ],
    [
        "lemma bigger: show k + 1 > 2  by big",
        "lemma bigger:\n  show k + 1 > 2\n  have k > 1\n    by big",
        "lemma bigger: show k + 1 > 2  by bgi",
    ],
    ["lemma uses_tag: fix y: real  show f(y) + 1 > 0", "lemma uses_tag: show f(-1) >= 0"],
    ["lemma empty: fix y: real  assume y = k, y < 1  show y = 7  by big"],
]


@pytest.fixture
def examined(monkeypatch):
    """The names of the results whose proofs are run, as if on a quiet machine."""
    names, examine = [], Checker._examine

    def spy(self, entry, *arguments, **options):
        if not entry.module.is_shipped:
            names.append(entry.name)
        return examine(self, entry, *arguments, **options)

    monkeypatch.setattr(Checker, "_examine", spy)
    monkeypatch.setattr(budget, "_FAIR_SHARE", 0)
    return names


@pytest.fixture
def check(tmp_path, monkeypatch):
    monkeypatch.setenv("SYMBOUND_CACHE", str(tmp_path / "cache"))

    def run(text):
        (tmp_path / "notes.sb").write_text(text)
        return symbound.check(tmp_path / "notes.sb", "lemma other: show true").results[:-1]

    return run


def test_random_edits_never_leave_a_stale_verdict(tmp_path, monkeypatch, examined):
    # The searches for a counterexample go by the clock, and so could differ between two runs.
    monkeypatch.setattr("symbound.models.refute.refute", lambda *arguments, **options: None)
    monkeypatch.setenv("SYMBOUND_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(driver, "_STEPS_SUGGESTED", 1)
    random, order, texts = Random(3), list(range(len(BLOCKS))), [forms[0] for forms in BLOCKS]
    uncached, statuses, saved = Checker(cache=False), set(), 0

    def verdicts(checker):
        entries = checker.loader.load_path(tmp_path / "notes.sb").entries
        found = {entry.name: checker.verdict(entry) for entry in entries}
        return {name: (repr(v), [e.name for e in v.uses]) for name, v in found.items()}

    for _ in range(40):
        k = random.randrange(len(BLOCKS))
        match random.choice(["change"] * 4 + ["restore", "move", "comment"]):
            case "change":
                texts[k] = random.choice(BLOCKS[k])
            case "restore":
                order.sort()
                texts = [
                    forms[0] if random.random() < 0.5 else t
                    for forms, t in zip(BLOCKS, texts, strict=True)
                ]
            case "move":
                order.insert(k, order.pop(random.randrange(len(order))))
            case "comment":
                texts[k] = "# a remark\n" + texts[k].replace("  show", "  # so\n    show")
        cut, blocks = random.choice([0, 0, 0, 3]), [f"{texts[k]}\n" for k in order]
        (tmp_path / "base.sb").write_text("".join(blocks[:cut]))
        (tmp_path / "notes.sb").write_text("".join(["import base\n", *blocks[cut:]]))

        # As `--no-cache` would, except that the library is not proved again each time.
        uncached.start_again(Loader(keeps_going=True))
        for page in [page for page in uncached.cache._pages if page.startswith(cache.RESULT)]:
            del uncached.cache._pages[page]
        examined.clear()
        expected = verdicts(uncached)
        saved += len(examined)
        examined.clear()
        assert verdicts(Checker(Loader(keeps_going=True))) == expected, blocks
        saved -= len(examined)
        statuses |= {text.split("'")[1] for text, _ in expected.values()}
    assert statuses >= {"proved", "failed", "cited", "vacuous"} and saved > 50


def test_only_what_an_edit_touches_is_checked_again(check, examined):
    text = "define k := 2\nlemma a: show k > 1  by k\nlemma b: show k < 1\n"
    text += "lemma c: assume k > 0  show k > 1  by a\n"
    before = check(text)
    assert [result.status for result in before] == ["proved", "refuted", "proved"]
    examined.clear()
    after = check("# a comment\n" + text.replace("b: show", "b:  # another\n  show"))
    assert [(e.line, e.column, e.message) for e in after[1].errors] == [
        (5, 8, e.message) for e in before[1].errors
    ]
    assert examined == []
    assert check(text.replace("by k", "have 1 < 2\n  by k"))[2].status == "proved"
    assert check(text.replace("by k", "have 2 < 1"))[2].status == "failed"
    assert examined == ["a", "a"]


def test_a_derived_bound_follows_the_lemmas_under_it(check, examined):
    text = """import learning
define size(x: real) := x^2
lemma helper: fix x: real  assume 0 <= x <= 1  show size(x) <= 3  by size
lemma rule: fix x: real  assume 0 <= x <= 1  show size(x) <= 3  by helper
derive found: fix x, c: real  assume 0 <= x <= 1  bound size(x) over c using rule
"""

    def bound(text):
        checker = Checker()
        found = checker.loader.load_text(text).entries[-1]
        return checker.verdict(found).status, show(checker.statement(found).claim)

    assert bound(text) == ("proved", "size(x) <= 3")
    examined.clear()
    assert bound(text + "# done") == ("proved", "size(x) <= 3")
    assert examined == []
    assert bound(text.replace("by size", "have 2 < 1")) != ("proved", "size(x) <= 3")


def test_a_failure_that_a_clock_caused_is_not_kept(check, monkeypatch):
    text = "lemma square: fix x, y: real  show 2 * x * y <= x^2 + y^2"
    with monkeypatch.context() as patch:
        patch.setattr(steps, "STEP_SECONDS", 0)
        patch.setattr(driver, "_SECONDS_TO_REFUTE", 0)
        patch.setattr(budget, "_FAIR_SHARE", 0)
        assert check(text)[0].status == "failed"
    assert check(text)[0].status == "proved"


@pytest.mark.parametrize("forks", [True, False])
def test_workers_hand_back_proofs_and_failures(check, examined, monkeypatch, forks):
    if forks and not parallel._FORKS:
        pytest.skip("there is no fork here")
    monkeypatch.setattr(parallel, "_FORKS", forks)
    monkeypatch.setattr(parallel, "cores", lambda: 2)
    monkeypatch.setattr(driver, "_FEWEST_WORTH_SHARING", 3)
    results = check("".join(f"lemma l{k}: show {k} < 3\n" for k in range(4)))
    assert [result.status for result in results] == ["proved"] * 3 + ["refuted"]
    assert not {"l0", "l1", "l2"} & set(examined)


def findings(record, loader):
    """Two searches may find two proofs of one statement, so what each used is left out.
    Statements are compared as terms, as the names of bound variables may differ too."""
    found = {}
    for page, kept in record.items():
        for key, value in kept.items():
            what, name = key.split()[0], key.split()[-1]
            if what == "uses":
                value = value["mark"], value["is_continuous"]
            elif what == "derived":
                texts = (f"import learning\nconjecture it:\n{each['statement']}" for each in value)
                value = [loader.load_text(text).entries[0].statement.formula for text in texts]
            found[page, what, name] = value
    return found


def test_the_record_is_what_a_check_finds():
    """The shared cache holds only what was proved on this machine, never what was recorded."""
    found = json.loads(json.dumps(library_record(cache=True)))
    recorded = json.loads(cache.record_file().read_text())
    loader = Loader()
    assert findings(recorded, loader) == findings(found, loader), "run `make record`"


def test_the_record_is_believed_only_for_what_a_target_rests_on(tmp_path, monkeypatch):
    checker, record = Checker(), tmp_path / "record.json"
    entry = checker.loader.library().find("exp_mono")
    checker.prepare([entry])
    slots = [checker.slot(each, "uses") for each in (entry, *checker.foundations(entry))]
    (page,) = {page for page, _ in slots if page == checker.digest(entry.module)}
    kept = {key: checker.cache.get(page, key) for at, key in slots if at == page}
    kept = {key: value for key, value in kept.items() if value is not None}
    monkeypatch.setattr(cache, "record_file", lambda: record)
    monkeypatch.setenv("SYMBOUND_CACHE", str(tmp_path / "cache"))

    record.write_text(json.dumps({cache.recorded_name(page): kept}))
    assert not Checker().needs_proof(entry)
    assert Checker(cache=False).needs_proof(entry)
    (given := Checker()).given.add(entry)
    assert given.needs_proof(entry)
    for stale in (json.dumps({"another text": kept}), "{", "[1]"):
        record.write_text(stale)
        assert Checker().needs_proof(entry)
