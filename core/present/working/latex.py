"""A page of working as LaTeX, to paste into a document."""

import re

from core.present.tables.base import ReportTable, shown
from core.present.working.page import Block, Page, Text, Variation, unbroken
from core.present.working.variation import PARTS, percentages

_PREAMBLE = (
    r"% Needs \usepackage{amsmath}. Names outside the Latin script need XeLaTeX or LuaLaTeX."
)
_SUBSCRIPTS, _SUPERSCRIPTS = "₀₁₂₃₄₅₆₇₈₉", "⁰¹²³⁴⁵⁶⁷⁸⁹"
_DIGITS = str.maketrans(_SUBSCRIPTS + _SUPERSCRIPTS, "0123456789" * 2)
_MATH = {
    "−": "-", "·": r"\cdot", "×": r"\times", "½": r"\tfrac{1}{2}", "ᵀ": r"^{\top}",
    "⋮": r"\vdots", "ŷ": r"\hat{y}", "η": r"\eta", "λ": r"\lambda", "μ": r"\mu", "σ": r"\sigma",
    "ψ": r"\psi", "ℓ": r"\ell", "√": r"\surd", "′": "{}'", "δ": r"\delta",
    "ȳ": r"\bar{y}",
}  # fmt: skip
_ESCAPES = str.maketrans(
    {
        **{sign: f"\\{sign}" for sign in "#$%&_{}"},
        **{sign: rf"\({command}\)" for sign, command in _MATH.items()},
        "\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}",
        "<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}",
        "“": "``", "”": "''", "…": r"\dots{}", "\n": " ", "\r": " ",
    }
)  # fmt: skip
# A chain with more than this many characters gets a line for each link.
_LONGEST_LINE = 200


def escaped(text: str) -> str:
    text = text.translate(_ESCAPES).replace("x\N{COMBINING MACRON}", r"\(\bar{x}\)")
    for digits, mark in ((_SUBSCRIPTS, "_"), (_SUPERSCRIPTS, "^")):
        text = re.sub(f"[{digits}]+", rf"\\({mark}{{\g<0>}}\\)", text)
    return text.translate(_DIGITS)


def as_latex(page: Page, *, derivations: bool = False) -> str:
    paragraphs = [_PREAMBLE]
    for section in page:
        paragraphs.append(rf"\subsection*{{{escaped(section.title)}}}")
        paragraphs += map(_block, (*section.blocks, *(section.derivation * derivations)))
    return "\n\n".join(paragraphs) + "\n"


def _block(block: Block) -> str:
    if isinstance(block, Text):
        return escaped(block.text)
    if isinstance(block, Variation):
        shares = ("100%", *percentages(block))
        words = map("{} {} ({})".format, PARTS, block.amounts, shares)
        thick, thin = (f"{part:.3f}\\linewidth" for part in (block.share, 1 - block.share))
        bar = rf"\noindent\rule{{{thick}}}{{2ex}}\rule[0.8ex]{{{thin}}}{{0.4ex}}"
        return f"{bar}\n\n{escaped('; '.join(words))}."
    if isinstance(block, ReportTable):
        head, *body = (" & ".join(escaped(shown(x)) for x in line) + r" \\" for line in block.grid)
        opening = rf"\begin{{tabular}}{{{'r' * len(block.headings)}}}"
        lines = (r"\begin{center}", opening, head, r"\hline", *body, r"\end{tabular}")
        return "\n".join((*lines, r"\end{center}"))
    parts = [unbroken(part) for part in block.parts]
    if len(line := " ".join(parts)) <= _LONGEST_LINE or len(parts) == 1:
        return rf"\[ {line} \]"
    links = " \\\\\n".join(f"& {part}" for part in parts)
    return f"\\begin{{align*}}\n{links}\n\\end{{align*}}"
