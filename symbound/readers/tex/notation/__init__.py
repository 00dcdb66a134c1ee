"""The wider notation of real notes: functions, expectations, norms, matrices and suprema.

marks        how a formula is held before it is known what its names stand for
reading      tokens to such a formula
laws         named distributions, and conditional probabilities
subscripts   what the subscript of a mean says is drawn
roles        which names are functions, and which superscripts are powers
superscripts iterates that are written `x^{k+1}`
kinds        which names are numbers, vectors and matrices, from their use and `said_of_names`
randomness   which of them are random
own_meanings what the text has redefined, such as `A^{1/2}`
translating  the formula in the `.sb` language
"""
