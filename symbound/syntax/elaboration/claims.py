"""The former home of `read_claim`."""

from symbound.syntax.claims import read_claim

__all__ = ["read_claim"]
