import pytest

from symbound.checker import parallel
from symbound.checker.cache import Cache
from symbound.checker.driver import Checker


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("SYMBOUND_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


def store(value):
    cache = Cache(enabled=True)
    cache.put("digest", "key", value)
    cache.save()


def test_what_is_saved_is_found_under_its_digest_alone(folder):
    store([1, 2])
    assert Cache(enabled=True).get("digest", "key") == [1, 2]
    assert Cache(enabled=True).get("other", "key") is None
    assert Cache(enabled=False).get("digest", "key") is None


@pytest.mark.parametrize("damage", [lambda b: b.replace(b"[1", b"[7"), lambda b: b"\xff" + b[:9]])
def test_a_damaged_page_is_ignored(folder, damage):
    store([1, 2])
    (page,) = folder.rglob("*.json")
    page.write_bytes(damage(page.read_bytes()))
    assert Cache(enabled=True).get("digest", "key") is None


def test_an_unwritable_cache_costs_nothing_but_time(folder):
    folder.write_text("a file, where the folder should be")
    store([1])
    assert Cache(enabled=True).get("digest", "key") is None


def test_a_cached_proof_is_not_run_again_until_an_import_changes(tmp_path, monkeypatch):
    base, user = tmp_path / "base.sb", tmp_path / "user.sb"
    user.write_text(f"import base  # {tmp_path}\nlemma big: show k > 1  by k\n")

    def status():
        checker = Checker()
        return checker.verdict(checker.loader.load_path(user).entries[0]).status

    base.write_text("define k := 2\n")
    assert status() == "proved"
    with monkeypatch.context() as patch:
        patch.setattr(Checker, "examine", None)
        assert status() == "proved"
    base.write_text("define k := 0\n")
    assert status() == "refuted"


def test_what_a_worker_fails_at_is_left_to_the_caller():
    def task(index):
        if index == 3:
            raise ValueError
        return None if index == 4 else [index]

    found = dict(parallel.share(task, 50))
    assert all(value == [index] for index, value in found.items())
    assert not {3, 4} & found.keys()
