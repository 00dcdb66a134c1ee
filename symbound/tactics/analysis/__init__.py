"""Integrals, series, and means under continuous distributions.

existence         that an integral or a series exists: by linearity, bounds and comparison
growth            the order of a function at infinity, which settles what is improper
closed_forms      their values, by the fundamental theorem and by telescoping
formulas          which functions any of this is tried on
antiderivatives   what SymPy suggests for those

Linearity and comparison are with those of `sum` and `E`, in normal/ and aggregates/.
"""
