"""The words between the displays.

running_text  the prose, as sentences with their formulas
paraphrases   other ways to say the words that are looked for
assertions    what a sentence or a marker says: facts, and the kinds of names
adjectives    the words for kinds and properties
universals    the "for all" in a formula
braces        what is written at an underbrace
pseudocode    the rules of an algorithm
optima        what an arg min means
"""
