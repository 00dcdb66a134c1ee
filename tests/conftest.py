"""The tests share one cache, so that the library is proved once and the user's own is untouched."""

import gc
import os
import sys
from pathlib import Path

import pytest
from hypothesis import settings

from symbound.support.process import _COLLECTION, RECURSION_LIMIT, with_room_to_recurse

# The public functions set these for themselves, but many tests call the private ones.
sys.setrecursionlimit(RECURSION_LIMIT)
gc.set_threshold(*_COLLECTION)
with_room_to_recurse(pytest.Function.runtest)

_CACHE = Path(__file__).resolve().parent.parent / ".symbound_cache"
os.environ.setdefault("SYMBOUND_CACHE", str(_CACHE))

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


def pytest_runtest_logstart():
    """Or every full collection would go through all that the earlier tests have kept."""
    gc.collect()
    gc.freeze()
