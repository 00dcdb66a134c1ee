"""Check, derive, verify and typeset generalisation bounds.

The names in `__all__`, and the fields of what they return, are the public interface.
Every submodule is private.
"""

from importlib import import_module
from typing import Any

from symbound.support.errors import InputError

__version__ = "0.1.0"

# Loaded on first use, so that one command never pays for another's imports.
_COMMANDS = {
    "check": "check",
    "compare": "compare",
    "derive": "derive",
    "grade": "grade",
    "latex": "latex",
    "list": "library",
    "plot": "plot",
    "proofread": "proofread",
    "prove": "prove",
    "rademacher": "rademacher",
    "show": "library",
    "verify": "verify",
}

__all__ = ["InputError"]
__all__ += [name for name in _COMMANDS if name != "list"]  # `import *` must not hide the built-in


def __getattr__(name: str) -> Any:
    if name not in _COMMANDS:
        raise AttributeError(f"module 'symbound' has no attribute {name!r}")
    return getattr(import_module(f"symbound.api.{_COMMANDS[name]}"), name)


def load_ipython_extension(shell: Any) -> None:
    """What `%load_ext symbound` calls, to add the `%%symbound` cell magic."""
    import_module("symbound.api.notebook").register(shell)


def __dir__() -> Any:
    return sorted({*__all__, *_COMMANDS})
