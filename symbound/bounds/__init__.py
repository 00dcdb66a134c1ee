"""Closed-form bounds: rule search, constants, solving, and the SymPy bridge."""
