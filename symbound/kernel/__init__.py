"""The trusted core: terms, inference rules and two oracles."""
