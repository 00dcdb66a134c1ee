"""Other ways to say what the few words that are looked for say."""

import re

_SHOW = r"(?:easily |also |readily )?(?:show|prove|check|verify)"
_PROCEEDS = r"(?:first |we |first we |we first )?(?:note|notice|observe|recall|let|define|set|have)"
_PROCEEDS += r"|(?:first )?we (?:first )?(?:use|apply|expand|compute|bound)"
_AIM = r"(?![^,]*(?:tight|sharp))[^,§]*"  # what shows a bound to be tight is only an example
# The last formulas after "for all" are what it says, if nothing else in its clause can be.
_RANGES = r"for (?:all|every|each|any) [a-z ]*(?:§\d+(?:,| and|, and) )*?§\d+"
_FIRST_WORDS = r"^(?![^§]*\b(?:holds?|true|valid)\b)[^§]*\w[,:] "
_SMOOTH = r"(?:an? )?(§\d+)-lipschitz[ -](?:continuous )?gradients?"
_CONSTANT = r"(?:an? |the )?(?:lipschitz |smoothness )?(?:parameter|constant|modulus)"
_CLAIMS = r"§\d+(?:,? and §\d+)*"
_ENGLISH = {
    r"\b(for (?:all|every|each|any) [a-z ]*§\d+,? and) (?=(?:all|every|each|any) )": r"\1 for ",
    r"(?<=\d )at (?:all|every|each|any) points? (?=§)": "for all ",
    r"(?<!almost )\b(?:every|each) ((?:[a-z]+ )?§\d+) (?:has|satisfies) (?=§)": (
        r"for all \1 we have "
    ),
    rf"((?:^\W*(?-i:(?=F))|{_FIRST_WORDS}|\b(?:that|then|thus|hence|so|have),? ){_RANGES}), "
    rf"(?={_CLAIMS}(?: ?\.|, (?:and )?(?:so|hence|thus|which)\b))": r"\1, we have ",
    rf"(\b(?:since|because|as|if) {_RANGES}), (?={_CLAIMS}, (?:then|we|it)\b)": r"\1, we have ",
    # These state a thing, though they have the words of a goal or of a denial in them.
    rf"(?<!once )(?<!until )(?<!after )\b(?:one|we) (?:can|may) {_SHOW} that\b": "we see that",
    rf"\bit is (?:easy|straightforward|not (?:hard|difficult)) to (?:see|{_SHOW}) that\b": (
        "we see that"
    ),
    rf"^\W*(?:now,? )?(?:in order )?to (?:{_SHOW}|see) {_AIM}, (?=(?:{_PROCEEDS})\b)": "",
    r"^\W*(\[proof[^]§]*)\bclaim": r"\1lemma",
    r"^\W*claim(?= \d+(\.\d+)* \()": "Lemma",
    r"(\b(?:since|because|as) |\()otherwise\b[^§)]*(?=\)|$)": r"\1",
    r"\b(rademacher (?:random )?variables?)(?= ?$|[,.;])": r"\1 with zero mean and unit modulus",
    r"(§\d+) with (?:finite )?((?:[a-z]+ ){1,2}§\d+) is ": r"\1 has \2, and \1 is ",
    r"\bwith (§\d+) (?=(?:symmetric|convex|invertible|positive (?:semi-?)?definite)(?: ?$|[,.]))": (
        r"where \1 is "
    ),
    r"\bunit (vectors?(?: §\d+)?)": r"\1 of unit norm",
    r"\b(is|be) an unbiased estimat(?:e|or) (?:of|for) ": r"\1 an estimator with mean ",
    r"(?<=\d),? (?:w\.p\.|with probability) *(?:1|one)(?=[,.;] |[,.;]? ?$| (?:and|for|then)\b)": (
        " almost surely"
    ),
    r"\bsub[ -]*gaussian": "subgaussian",
    r"\bsubgaussian((?: random)? variables?)? with parameter (§\d+)": r"\2-subgaussian\1",
    r"\bsubgaussian((?: random)? variables?)? with variance proxy (§\d+)": (
        r"\2-proxy subgaussian\1"
    ),
    rf"\b(smooth|strongly convex|lipschitz)(?: continuous)?,? with {_CONSTANT} (§\d+)": r"\2-\1",
    r"\bthe gradient of (§\d+) is (§\d+)-lipschitz(?: continuous)?": r"\1 is \2-smooth",
    rf"(?<=\d),? +(?:has|have) {_SMOOTH}": r" is \1-smooth",
    rf"(convex|differentiable|function) (?:with|and has) {_SMOOTH}": r"\1 and \2-smooth",
    r"\bit (?:only )?remains to (?:select|choose|set|take|pick) (?=§)": "we set ",
    r"\bnot necessarily (?:convex|smooth|differentiable)(?:,| but)": "",
    r"\b(m..imi[sz]er) of (§\d+),? and (§\d+) that of ": r"\1 of \2, and \3 the \1 of ",
    r"(§\d+) and (§\d+) (?:be|are) the (m..imi[sz]er)s of (§\d+) and (§\d+),? respectively": (
        r"\1 be the \3 of \4, and \2 the \3 of \5"
    ),
    r"^\W*fix (?:the )?(?:points|vectors|inputs) (?=§)": "Consider fixed ",
    r"\b(selects|chooses|picks) some (?=§)": r"\1 ",
    r"\bor,? equivalently\b": "that is",
    r"(^\W*|[:,] |\bthat )(§\d+(?: and §\d+)*) impl(?:y|ies)(?: that)?\b": r"\1if \2, then",
    r"\b(assume|suppose)(?: that)? we (?:have|are given)\b": r"\1",
    r"(§\d+),? (?:that|which) is (?=(?:strictly |twice )?(?:convex|concave|different|§\d+-))": (
        r"\1 is "
    ),
    r"^\W*(?=con(?:vex|cav)ity of §\d+\W*$)": "by ",
    r"\b(by [^,§]*) and (?=(?:the )?con(?:vex|cav)ity of §)": r"\1, and by ",
    r"\b(by|from|using|uses?|used) (?:the )?convexity of (§\d+),?": r"\1 that \2 is convex,",
    r"\b(by|from|using|uses?|used) (?:the )?concavity of (§\d+),?": r"\1 that \2 is concave,",
}
_CHINESE = {
    "(?:根据|由|按)定义": "by definition",
    "定义(?!域)|记[为作]": "define",
    "令|不妨设": "let",
    "其中": "where",
    "得到|可得|可知|推出|写成": "we obtain",
    "因此|所以|于是|从而": "thus",
    "如果|假如|若(?!干)|(?<![相适恰])当(?![然前作])": "if",
    "证明(?![：:])": "prove",
    "并非|并不|不(?=成立|一定|能|是|满足|存在)": "not",
    "错误|不对|不正确": "false",
    "否则": "otherwise",
    "矛盾": "contradiction",
    "或": "or",
    "存在": "exists",
}
_PARAPHRASES = [
    *((re.compile(phrase), f" {words} ") for phrase, words in _CHINESE.items()),
    *((re.compile(phrase, re.IGNORECASE), words) for phrase, words in _ENGLISH.items()),
]


def paraphrased(words: str) -> str:
    for phrase, plain in _PARAPHRASES:
        words = phrase.sub(plain, words)
    return words
