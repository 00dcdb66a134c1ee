"""What a sentence or a marker says: facts, and the words that give its names a kind.

sentence_content  the record of what one sentence says, which each module below adds to
sentence_reading  `read_sentence`, which calls them in turn
inline_formulas   the facts in each formula, and the things that it speaks of
quantifier_words  "for all x", "for some x" and "let x be"
norm_words        which norm the double bars stand for
descriptions      "f is convex", "a random vector x": kinds and properties
dependence        which names are independent, and which vary with others
minimisers        "x minimises f"
"""
