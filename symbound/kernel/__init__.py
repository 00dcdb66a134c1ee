"""The trusted core: simply typed higher-order logic, in the LCF style.

Read it in this order:

    sorts, terms    the objects, interned (by `interning`) and in beta-eta normal form
    symbols         the built-in constants and their domains
    definitions     new constants
    rules           `Theorem`, and the inference rules that alone make one
    polynomials     ring identities, by multiplying out
    arithmetic      the first oracle: Z3, on quantifier-free arithmetic
    balls           the second oracle: Arb, on comparisons of closed numbers

It guards against mistakes in tactics, not against hostile Python.
"""
