"""What a sentence or a marker says: facts, and the words that give its names a kind.

sentence_content  the record of what one sentence says, which each module below adds to
sentence_reading  `read_sentence`, which calls them in turn
inline_formulas   the facts in each formula, and the things that it speaks of
quantifier_words  "for all x", "for some x" and "let x be"
norm_words        which norm the double bars stand for
descriptions      "a random vector x", "f is convex": which words are said of which name
property_words    the facts that "convex" and its like stand for
standard_objects  subgradients, diameters and the simplex
dependence        which names are independent, and which vary with others
minimisers        "x minimises f"
"""
