"""Settling a claim that has no written proof, for `symbound prove`."""
