"""Finding the mistake in a step that does not follow.

written_names the names and the sums among a step's tokens
edits         the small changes that may turn a slip into what was meant
fixes         one such change, as tokens and in the author's LaTeX
near_misses   the changes that hold in sampled models
plausibility  whether such a change is likelier than a missing fact
slips         whether a false step is a slip
usage         every formula of the document, for how it uses its names
strays        a name that is not used around, beside one like it
copying       a term that one row has wrong, and the next has right
misprints     these, and all else that looks mistyped whatever the facts
"""
