"""The tests share one cache, so that the library is proved once and the user's own is untouched."""

import os
import sys
from pathlib import Path

from hypothesis import settings

from symbound.support.process import RECURSION_LIMIT

# The public functions raise it for themselves, but many tests call the private ones.
sys.setrecursionlimit(RECURSION_LIMIT)

_CACHE = Path(__file__).resolve().parent.parent / ".symbound_cache"
os.environ.setdefault("SYMBOUND_CACHE", str(_CACHE))

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")
