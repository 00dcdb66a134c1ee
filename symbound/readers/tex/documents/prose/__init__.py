"""The words between the displays.

running_text  the prose, as sentences with their formulas
placeholders  how a formula stands among the words
paraphrases   other ways to say the words that are looked for
quantities    bounds and values in words, such as "x has norm at most R"
assertions/   what a sentence or a marker says: facts, and the kinds of names
round_words   whether a sentence is about some rounds only
adjectives    the words for kinds and properties
universals    the "for all" in a formula
braces        what is written at an underbrace
pseudocode    the rules of an algorithm
tuning        "optimising over eta" and "with probability 1 - delta"
optima        what an arg min or a subdifferential means
"""
