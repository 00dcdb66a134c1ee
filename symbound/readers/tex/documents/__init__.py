"""Whole documents, as their authors typed them.

project       the files of a document, joined
rows          a display, as steps and remarks
assertions    what a sentence or a marker says: facts, and the kinds of names
narrative     which facts are in force at each step, for `proofread`
marked        the same for `check` and `prove`, which take facts from assumptions only
fitted_facts  the facts that bear on one step, fitted to it
readings      a step with its facts, as kernel terms
"""
