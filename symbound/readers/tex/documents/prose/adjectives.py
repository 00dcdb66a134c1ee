"""The words that give a name a kind or a property, and those that add nothing."""

import re

from symbound.readers.tex.notation.said_of_names import MAYBE_RANDOM, PECULIAR

CONVENTIONAL = "by convention"  # said of a norm that the text has brought in for good
KINDS = {
    "random": r"random(?! (seed|walk))|i\.?i\.?d|independent|sub-?gaussian"
    r"|martingale|noise|estimators?|stopping times?|distributed|drawn|sampled|rademacher|poisson"
    r"|gaussians?|bernoulli|binomial|standard normals?|chi-squared?|sub-?exponential"
    r"|(normal|uniform|exponential|geometric|gamma|beta|laplace|cauchy)(?= ?$|,| variables?)",
    "fixed": r"constants?|fixed|deterministic|non-?random",
    "matrix": r"matri(x|ces)|symmetric|(semi-?)?definite|psd|invertible|hermitian|laplacians?"
    r"|(hessian|jacobian|linear operator)s?(?= ?$|,)",
    "vector": r"vectors?",
    "number": r"scalars?|(real )?numbers?|step[ -]?size|learning rate",
    "integer": r"integers?|natural numbers?",
    "set": r"(sub)?sets?|class|family",
    "function": r"functions?|map|metric|convex(?! (sub)?set)|concave|lipschitz|smooth"
    r"|differentiable",
    "iterate": r"iterates?",
}
# A name that is described so is no longer presumed real, positive, or a variable.
UNUSUAL = {
    "complex": r"complex(?! (function|model|network))",
    "signed": r"eigenvalues?|multipliers?|signs?|real|reals|coefficients?"
    r"|margins?|means?|medians?|slopes?|residuals?|statistics?",
    "event": r"events?",
    MAYBE_RANDOM: r"adaptive(ly)?|data-dependent|learn(ed|t)|stochastic",
    PECULIAR: r"gaussians?|normal|uniform(ly)?|bernoulli|binomial|poisson|rademacher|martingale"
    r"|symmetric random|ortho(gonal|normal)|unitary|projection|diagonal|(row-|doubly )?stochastic"
    r"|binary|even|odd|a probability",
    "rademacher": r"rademacher(?! (complexit|average|process|sum|chaos))",
}
_GRADIENT = r"f(v) - f(u) - \langle \nabla f(u), v - u \rangle"
_MONOTONE = r"\langle \nabla f(u) - \nabla f(v), u - v \rangle"
SMOOTH, LIPSCHITZ = r"§(\d+)-smooth", r"§(\d+)-lipschitz(?! (continuous )?(grad|hess))"
SUBGAUSSIAN, STRONGLY_CONVEX = r"§(\d+)-subgaussian", r"§(\d+)-strongly convex"
_MOMENTS = [  # L is the variance proxy
    r"\mathbb{E}[f] = 0 \implies \mathbb{E}[e^{w f}] \le e^{w^2 L / 2}",
    r"\mathbb{E}[f] = v \implies \mathbb{E}[e^{w \cdot (f - v)}] \le e^{w^2 L / 2}",
]
RELU, SIGMOID = "(?<=the )relu( activation)?", "(?<=the )(logistic )?sigmoid( activation)?"
METRIC = r"\bmetric\b(?! space)"
STEP_SIZE = r"step[ -]?sizes?|learning rates?"
INCREASING, DECREASING = "increasing|non-?decreasing", "decreasing|non-?increasing"
# What the words mean, with f for the function and L for the number before the hyphen.
PROPERTIES = {
    "convex": [
        rf"{_GRADIENT} \ge 0",
        rf"{_MONOTONE} \ge 0",
        r"0 \le w \le 1 \implies f(w u + (1-w) v) \le w f(u) + (1-w) f(v)",
        r"0 \le w \le 1 \implies f((1-w) u + w v) \le (1-w) f(u) + w f(v)",
        r"0 \le w \le 1 \implies f(w u) \le w f(u) + (1-w) f(0)",
        r"f(\frac{u+v}{2}) \le \frac{f(u) + f(v)}{2}",
    ],
    "concave": [r"0 \le w \le 1 \implies f(w u + (1-w) v) \ge w f(u) + (1-w) f(v)"],
    STRONGLY_CONVEX: [
        rf"{_GRADIENT} \ge \frac{{L}}{{2}} \|v - u\|^2",
        rf"{_MONOTONE} \ge L \cdot \|u - v\|^2",
        "L > 0",
    ],
    SMOOTH: [
        rf"{_GRADIENT} \le \frac{{L}}{{2}} \|v - u\|^2",
        r"\|\nabla f(u) - \nabla f(v)\| \le L \cdot \|u - v\|",
        "L > 0",
    ],
    LIPSCHITZ: [
        r"|f(u) - f(v)| \le L \cdot \|u - v\|",
        r"\|\nabla f(u)\| \le L",
        r"L \ge 0",
    ],
    SUBGAUSSIAN: _MOMENTS,
    r"§(\d+)-proxy subgaussian": _MOMENTS,
    INCREASING: [r"u \le v \implies f(u) \le f(v)"],
    DECREASING: [r"u \le v \implies f(u) \ge f(v)"],
    METRIC: [
        r"f(u, v) \le f(u, w) + f(w, v)",
        r"f(u, v) \ge 0",
        "f(u, v) = f(v, u)",
        "f(u, u) = 0",
    ],
    RELU: [r"f(u) = \max(u, 0)"],
    SIGMOID: [r"f(u) = \frac{1}{1 + \exp(-u)}"],
    r"\bpositive\b(?! (semi|def))": ["f > 0"],
    STEP_SIZE: ["f > 0"],
    r"\bnon-?negative\b": [r"f \ge 0"],
    r"(?<!the )negative\b": ["f < 0"],
    r"\bnon-?positive\b": [r"f \le 0"],
}
# These words add nothing to the kinds and the facts that are read.
PLAIN = (
    r"an?|the|and|any|some|also|both|arbitrary|given|real|real-valued|numbers?|scalars?|constants?"
    r"|fixed|deterministic|random|variables?|independent|parameters?|vectors?|points?|matri(x|ces)"
    r"|integers?|finite|(sub)?sets?|functions?|maps?|iterates?|step[ -]?size|step|size|learning"
    r"|rate|convex|concave|metric|(non-?)?(positive|negative)|strictly|strongly|differentiable"
    r"|continuous(ly)?|non-?empty|twice|mutually|jointly|reals|§\d+(-(strongly|smooth|lipschitz))?"
)
# A property keeps its meaning beside these, as it does not in "weakly convex" or "convex hull".
_NEUTRAL = rf"{PLAIN}|closed|proper|smooth|lipschitz|bounded|loss(es)?|weights?|sequences?"
_NEUTRAL += "|invertible|monotonically|monotone|measurable|lower|semi-?continuous|integrable"
_NEUTRAL += r"|i\.?i\.?d\.?|universal|absolute|small|large|increasing|decreasing|symmetric|assumed"
NEXT_CLAUSE = r"we|it|so|then|thus|hence|and|as|since|because|where|there|this|one|holds?"
# A counterexample must meet every assumption, so a marker may have only these words in it.
UNDERSTOOD = re.compile(
    r"(\W|§\d+|\b(is|are|an?|and|for|all|every|each|any|independent|random|variables?|fixed|constants?|deterministic"
    r"|vectors?|matri(x|ces)|integers?|finite|sets?|functions?|convex|concave|strongly|smooth|lipschitz|positive"
    r"|non-?empty|(?<=\d-)measurable|symmetric(?= matri)|metric)\b)*"
)
# A proof may rest on a marker that also has these, for none of them takes anything back.
_HARMLESS = re.compile(
    rf"§\d+|\W|\b(?!some|given|small|large)({_NEUTRAL}|"
    + "|".join(KINDS.values())
    + r"|is|are|be|let|where|with|for|all|every|each"
    + r"|such that|satisfying|(?<=\d-)measurable|identically|almost surely)\b"
)


def is_harmless(words: str) -> bool:
    # Word by word: a repeat would backtrack, and Python 3.11 mishandles groups in a possessive one.
    return not _HARMLESS.sub("", words)


def property_among(pattern: str, words: str, *, before_only: bool = False) -> re.Match[str] | None:
    """Find a property among the words, unless a word beside it may change its meaning."""
    found = re.search(rf"(?<![\w-])(?:{pattern})(?![\w-])", words)
    if not found:
        return None
    before, after = words[: found.start()].split(), words[found.end() :].split()
    is_plain = not before or re.fullmatch(rf"{_NEUTRAL}|is|are|be|let|.*,", before[-1])
    is_whole = not after or re.fullmatch(rf"({_NEUTRAL}|{NEXT_CLAUSE})?[,.]?", after[0])
    return found if is_plain and (is_whole or before_only) else None
