"""Expressions as LaTeX mathematics."""
