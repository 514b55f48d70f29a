"""The ASCII, Unicode and LaTeX spellings of each token."""

from collections.abc import Mapping


def _map_spellings(spellings_by_token: Mapping[str, str]) -> frozendict[str, str]:
    """Return the token for each of its space-separated spellings, and for the token itself."""
    return frozendict(
        (spelling, token) for token, spellings in spellings_by_token.items() for spelling in (token, *spellings.split())
    )


_SINGLE_SPELLING_OPERATORS = (*"+^()[],;_&!\n", "==", "**", r"\\", r"\binom", r"\lvert", r"\rvert")

OPERATOR_TOKENS = _map_spellings(
    {
        "-": "− – —",
        "*": r"· × ⋅ ∙ ∗ @ \cdot \times \ast",
        "/": r"÷ ∕ ⁄ \div",
        "<": r"\lt",
        ">": r"\gt",
        "<=": r"≤ ⩽ \le \leq \leqslant",
        ">=": r"≥ ⩾ \ge \geq \geqslant",
        "!=": r"≠ \ne \neq",
        "=": r"≈ \approx",
        "~": r"∼ \sim",
        "∈": r"\in",
        "|": r"∣ \vert \mid",
        "'": "′ ’",
        "%": r"\%",
        "√": r"\sqrt",
        "∫": r"\int",
        "∑": r"\sum",
        r"\frac": r"\dfrac \tfrac \cfrac",
        "{": r"\{ \lbrace",
        "}": r"\} \rbrace",
        "⌊": r"\lfloor",
        "⌋": r"\rfloor",
        "⟨": r"\langle",
        "⟩": r"\rangle",
    }
    | dict.fromkeys(_SINGLE_SPELLING_OPERATORS, "")
)

NAME_TOKENS = _map_spellings(
    {
        "oo": r"∞ \infty",
        "ind": "𝟙 𝟏 𝕀",
        "and": r"∧ \land \wedge",
        "or": r"∨ \lor \vee",
        "not": r"¬ \neg \lnot",
        "phi": r"\varphi",
        "epsilon": r"\varepsilon",
        "theta": r"\vartheta",
        "rho": r"\varrho",
        "ell": r"ℓ \ell",
        "T": r"\top \intercal",
    }
)

# In \mathrm, these letters are Euler's number, the imaginary unit and the differential.
UPRIGHT_LETTERS = frozendict({"e": "ⅇ", "i": "ⅈ", "d": "ⅆ"})
VULGAR_FRACTIONS = frozendict({"½": "1/2", "⅓": "1/3", "⅔": "2/3", "¼": "1/4", "¾": "3/4", "⅙": "1/6", "⅛": "1/8"})
