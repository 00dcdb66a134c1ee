"""Rademacher complexity of data."""
