"""Sharing a process with its host: calls take turns, and leave its settings as they found them.

Z3's context, Arb's precision and the table of terms each exist once in a process, and none is safe
from threads. So every way in from outside runs under `exclusive`.
"""

import gc
import os
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

from symbound.kernel import interning

_Function = TypeVar("_Function", bound=Callable[..., Any])

RECURSION_LIMIT = 12_000  # terms are walked recursively, with a few frames for each level
_ARB_PRECISION = 53
_COLLECTION = (100_000, 20, 100)  # proofs make many small objects, and few cycles
_TERMS_WORTH_FREEING = 30_000

_turn = threading.Lock()
_holder: int | None = None
_hosts_settings = (0, _ARB_PRECISION, _COLLECTION)
_terms_kept = 0


@contextmanager
def exclusive() -> Iterator[None]:
    """Run alone, with the settings that symbound needs. It nests, and is a decorator too."""
    if _holder == threading.get_ident():
        yield
        return
    _enter()
    try:
        _free_terms()
        yield
    finally:
        _leave()


@contextmanager
def stepping_aside() -> Iterator[None]:
    """Within `exclusive`, let other threads run while this one waits for them."""
    _leave()
    try:
        yield
    finally:
        _enter()


def with_room_to_recurse(function: _Function) -> _Function:
    """Python maps and unmaps a block of frames each time that a recursion crosses a block's end.

    A huge frame at the bottom gets a block with as much room again above it, which stays.
    """
    function.__code__ = function.__code__.replace(co_stacksize=1 << 17)
    return function


def _enter() -> None:
    global _holder, _hosts_settings
    _turn.acquire()
    _holder = threading.get_ident()
    limit = sys.getrecursionlimit()
    _hosts_settings = limit, _swap_precision(_ARB_PRECISION), gc.get_threshold()
    gc.set_threshold(*_COLLECTION)
    sys.setrecursionlimit(max(limit, RECURSION_LIMIT))


def _leave() -> None:
    global _holder
    sys.setrecursionlimit(_hosts_settings[0])
    _swap_precision(_hosts_settings[1])
    gc.set_threshold(*_hosts_settings[2])
    _holder = None
    _turn.release()


def _after_fork() -> None:
    """The child has only the thread that forked it, so nobody else would give the turn back."""
    if _holder not in (None, threading.get_ident()):
        _leave()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_after_fork)


def _swap_precision(bits: int) -> int:
    """Arb is slow to import, and until someone has imported it, it has its default."""
    context = getattr(sys.modules.get("flint"), "ctx", None)
    if context is None:
        return _ARB_PRECISION
    before, context.prec = int(context.prec), bits
    return before


def _free_terms() -> None:
    """Empty the bounded caches, which hold the terms of past calls, once those are many."""
    global _terms_kept
    if interning.size() < _terms_kept + _TERMS_WORTH_FREEING:
        return
    for name, module in list(sys.modules.items()):
        for value in vars(module).values() if name.startswith("symbound.") else ():
            if hasattr(type(value), "cache_clear") and value.cache_info().maxsize:
                value.cache_clear()
    gc.collect()
    interning.sweep()
    _terms_kept = interning.size()
