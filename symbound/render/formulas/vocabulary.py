"""The LaTeX commands that mathematics may use, by kind. Whatever is not here is refused.

None of them reads or writes a file, runs a program, or defines a macro. Each is known both to
amsmath with amssymb and to MathJax.
"""

import re


def _commands(names: str) -> frozenset[str]:
    return frozenset(f"\\{name}" for name in names.split())


GREEK = _commands(
    "alpha beta gamma delta epsilon varepsilon zeta eta theta vartheta iota kappa lambda mu nu xi "
    "pi varpi rho varrho sigma varsigma tau upsilon phi varphi chi psi omega "
    "Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega"
)
SYMBOLS = GREEK | _commands(
    "ell infty emptyset varnothing partial nabla forall exists nexists neg lnot top bot prime "
    "dots ldots cdots vdots ddots dotsc dotsb aleph hbar imath jmath Re Im wp angle triangle "
    "square Box blacksquare sharp flat natural backslash vert Vert | # % & _ $ colon checkmark"
)
RELATIONS = frozenset("=<>:") | _commands(
    "le leq ge geq ne neq leqslant geqslant ll gg in notin ni subset subseteq supset supseteq "
    "subsetneq nsubseteq sim simeq approx equiv cong propto asymp lesssim gtrsim prec preceq succ "
    "succeq to mapsto gets leftarrow rightarrow leftrightarrow Leftarrow Rightarrow Leftrightarrow "
    "longrightarrow longmapsto Longrightarrow Longleftrightarrow implies impliedby iff mid nmid "
    "parallel perp models vdash triangleq doteq uparrow downarrow nearrow searrow not nleq ngeq"
)
OPERATORS = frozenset("+-*") | _commands(
    "cdot times div pm mp circ ast star bullet cup cap setminus sqcup uplus wedge vee land lor "
    "oplus otimes odot ominus dagger diamond bmod"
)
OPENING = frozenset("([") | _commands("{ lbrace langle lfloor lceil lvert lVert")
CLOSING = frozenset(")]") | _commands("} rbrace rangle rfloor rceil rvert rVert")
DELIMITERS = OPENING | CLOSING | frozenset("|./") | _commands("| vert Vert backslash")
SIZES = _commands("big Big bigg Bigg")
SIZED = frozenset(size + side for size in SIZES for side in ("", "l", "r", "m"))
LARGE = _commands("sum prod int oint iint bigcup bigcap bigvee bigwedge bigoplus bigotimes")
WITH_LIMITS = _commands("sup inf max min lim limsup liminf Pr det gcd")
FUNCTIONS = WITH_LIMITS | _commands(
    "ln log lg exp sin cos tan cot sec csc arcsin arccos arctan sinh cosh tanh coth arg deg dim ker"
)
SPACES = {"~": 3.3, "\\ ": 3.3, r"\,": 1.7, r"\:": 2.2, r"\;": 2.8, r"\!": -1.7}
SPACES |= {r"\quad": 10.0, r"\qquad": 20.0}  # in points, at a size of 10
STYLES = _commands("displaystyle textstyle scriptstyle")
FONTS = _commands("mathrm mathit mathbf mathsf mathtt mathcal mathbb mathfrak boldsymbol")
ACCENTS = _commands("hat bar tilde vec dot ddot check breve acute grave")
COVERS = _commands("sqrt overline underline widehat widetilde underbrace overbrace boxed")
CLASSES = _commands("operatorname operatorname* mathop mathbin mathrel mathord pmod substack")
FRACTIONS = _commands("frac tfrac dfrac binom tbinom dbinom")
STACKS = _commands("overset underset stackrel")
TEXTS = _commands("text textrm textit textbf textsf texttt mbox")
ENVIRONMENTS = frozenset(["cases", "matrix", "pmatrix", "bmatrix", "vmatrix", "aligned"])

ARITY = (
    dict.fromkeys(SYMBOLS | RELATIONS | OPERATORS | OPENING | CLOSING | STYLES, 0)
    | dict.fromkeys([*LARGE, *FUNCTIONS, *SPACES], 0)
    | dict.fromkeys(FONTS | ACCENTS | COVERS | CLASSES, 1)
    | dict.fromkeys(FRACTIONS | STACKS, 2)
)

_CHARACTERS = (
    "α alpha β beta γ gamma δ delta ε epsilon ϵ epsilon ζ zeta η eta θ theta ι iota κ kappa "
    "λ lambda μ mu µ mu ν nu ξ xi π pi ρ rho σ sigma ς varsigma τ tau υ upsilon φ phi ϕ phi χ chi "
    "ψ psi ω omega Γ Gamma Δ Delta Θ Theta Λ Lambda Ξ Xi Π Pi Σ Sigma Υ Upsilon Φ Phi Ψ Psi "
    "Ω Omega ℓ ell ≤ le ⩽ le ≥ ge ⩾ ge ≠ ne ≈ approx ∼ sim ∈ in ∉ notin ⊂ subset ⊆ subseteq "
    "∪ cup ∩ cap ∅ emptyset ∞ infty ∑ sum ∏ prod ∫ int ∀ forall ∃ exists ¬ neg ∧ land ∨ lor "
    "· cdot ⋅ cdot × times ÷ div ± pm ∘ circ → to ↦ mapsto ⇒ Rightarrow ⇔ Leftrightarrow "
    "⟨ langle ⟩ rangle ‖ Vert ∂ partial ∇ nabla … dots ℝ mathbb{R} ℕ mathbb{N} ℤ mathbb{Z} "
    "𝔼 mathbb{E} ℙ mathbb{P} ℜ mathfrak{R} ℋ mathcal{H} ℱ mathcal{F} 𝒟 mathcal{D}"
)
# What a character outside ASCII is in mathematics.
UNICODE = {c: f"\\{name}" for c, name in re.findall(r"(\S) (\S+)", _CHARACTERS)}
UNICODE |= {"−": "-", "′": "'", "²": "^2", "³": "^3", "\N{NO-BREAK SPACE}": "~"}
