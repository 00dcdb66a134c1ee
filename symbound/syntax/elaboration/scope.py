"""The former home of `Scope`."""

from symbound.syntax.entries import Scope

__all__ = ["Scope"]
