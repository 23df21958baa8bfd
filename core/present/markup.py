"""The format of a lesson's text, and its conversion to HTML.

It has paragraphs, `# headings`, lists, **bold**, *italic*, `code`, fenced code, tables, $inline$
and $$displayed$$ mathematics. Everything else is escaped, so the HTML has no links, scripts or
images other than the typeset formulas.
"""

import html
import math
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import groupby

from core.present.svg import SvgImage, data_address
from core.present.working.typeset import Style, typeset
from core.progress import Cancelled

MAX_FORMULAS, MAX_FORMULA_LENGTH, MAX_FORMULA_DEPTH = 60, 400, 5
_MAX_FORMULA_TOKENS = 200
# A formula that is too wide is broken before one of these.
_SIGNS = ("+", "-", "=", "\\approx")
_COMMANDS = frozenset(
    """alpha beta gamma delta epsilon varepsilon zeta eta theta iota kappa lambda mu nu xi pi rho
    sigma tau upsilon phi varphi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Phi Psi Omega
    frac tfrac dfrac binom sqrt sum prod int partial nabla infty hat widehat bar overline tilde vec
    dot cdot cdots ldots dots vdots ddots times div pm mp approx sim propto equiv ne neq le leq ge
    geq lt gt ll gg in to gets leftarrow rightarrow Rightarrow mapsto top prime circ mid ell
    left right lvert rvert lVert rVert vert Vert langle rangle quad qquad text mathrm mathbf mathit
    mathbb boldsymbol operatorname ln log exp min max lim sin cos tan det begin end""".split()  # noqa: SIM905
)
_ENVIRONMENTS = re.compile(r"\\(?:begin|end)(?!\{(?:[bpv]?matrix|cases)\})")
_TOKEN = re.compile(r"\\[A-Za-z]+|\\.|\S", re.DOTALL)
_ARGUMENT_TAKERS = re.compile(
    r"\\(?:[td]?frac|binom|sqrt|(?:wide)?hat|bar|overline|tilde|vec|dot|math\w+|boldsymbol)|[_^]"
)
# A dollar sign opens a formula only before a non-space, and closes it only after one and not
# before a digit, so that prices stay text.
_INLINE = re.compile(
    r"\\(?P<escaped>[\\$*`#|-])"
    r"|`(?P<code>[^`\n]+)`"
    r"|\$\$(?P<displayed>[^$]{1,2000})\$\$"
    r"|\$(?P<formula>[^\s$](?:[^$\n]{0,2000}[^\s$])?)\$(?!\d)"
    r"|\*\*(?P<bold>[^\s*].{0,1000}?)(?<!\s)\*\*(?!\*)"
    r"|(?<![\w*])\*(?P<italic>[^\s*][^*]{0,1000}?)(?<!\s)\*(?!\w)"
)
_LINES = {
    "h": re.compile(r"#{1,3} +"),
    "ul": re.compile(r" *[-*•] +"),
    "ol": re.compile(r" *\d{1,3}[.)] +"),
    "table": re.compile(r" *(?=\|.*\| *$)"),
}
_FENCED = re.compile(r"^```[^\n]*\n(.*?)(?:^```[ \t]*$|\Z)", re.DOTALL | re.MULTILINE)
_DISPLAYED = re.compile(r"\$\$([^$]{1,2000})\$\$")
_LIMITS = re.compile(r"\\(?:sum|prod)(?=\s*[_^])")
_MONOSPACE = "font-family: Consolas, Menlo, 'DejaVu Sans Mono', monospace"


def why_not_typeset(latex: str) -> str | None:
    """Typesetting takes twice as long for each level of nesting, so formulas are bounded."""
    tokens = _TOKEN.findall(latex)
    if len(latex) > MAX_FORMULA_LENGTH or len(tokens) > _MAX_FORMULA_TOKENS:
        return "it is too long"
    for token in tokens:
        if token[0] == "\\" and token[1:].isalpha() and token[1:] not in _COMMANDS:
            return f"{token} is not supported"
    if _ENVIRONMENTS.search(latex):
        return "only matrices and cases are supported"
    depth = chain = 0
    for token in tokens:
        depth += _nesting(token)
        # Commands nest without braces too, as in \sqrt\sqrt x.
        if _ARGUMENT_TAKERS.fullmatch(token):
            chain += 1
        elif token in ("+", "-", "=", ",", "&", "\\\\", "}", ")"):
            chain = 0
        if depth > MAX_FORMULA_DEPTH or chain > MAX_FORMULA_DEPTH + 1:
            return "it is nested too deeply"
        if depth < 0:
            break
    return "its brackets do not match" if depth else None


@dataclass
class MarkupWriter:
    """Typesetting is slow, so call it off the GUI thread for text with a dollar sign."""

    style: Style = field(default_factory=Style)
    # The size of the type, and the width that formulas must fit, in pixels.
    size: float = 14
    width: float = math.inf
    address: Callable[[SvgImage], str] = data_address
    # Why each formula that is shown as its source could not be typeset.
    problems: list[str] = field(default_factory=list)
    _formulas: int = 0

    def html(self, text: str) -> str:
        self._formulas, blocks = 0, list[tuple[str, str, str]]()
        for index, part in enumerate(_FENCED.split(text)):
            if index % 2:
                style = f"{_MONOSPACE}; font-size: {round(0.88 * self.size)}px"
                style += f"; white-space: pre-wrap; background-color: {self.style.panel}"
                blocks.append(("p", style, html.escape(part.rstrip()).replace("\n", "<br>")))
            else:
                blocks += self._blocks(part)
        gap = round(0.7 * self.size)
        return "".join(
            f'<{tag} style="margin: {gap * bool(index)}px 0 0 0; {style}">{body}</{tag}>'
            for index, (tag, style, body) in enumerate(blocks)
        )

    def inline(self, text: str) -> str:
        parts, end = [], 0
        for match in _INLINE.finditer(text):
            kind = str(match.lastgroup)
            parts += [html.escape(text[end : match.start()]), self._span(kind, match[kind])]
            end = match.end()
        return "".join(parts) + html.escape(text[end:])

    def _blocks(self, text: str) -> Iterator[tuple[str, str, str]]:
        """The tag, style and contents of each block."""
        text = _DISPLAYED.sub(lambda match: " ".join(match[0].split()), text)
        for kind, group in groupby(text.splitlines(), _kind_of_line):
            lines = list(group)
            if kind in _LINES:
                lines = [_LINES[kind].sub("", line, count=1) for line in lines]
            if kind == "h":
                yield "p", "font-weight: 600", "<br>".join(map(self.inline, lines))
            elif kind in ("ul", "ol"):
                yield kind, "", "".join(f"<li>{self.inline(line)}</li>" for line in lines)
            elif kind == "table":
                yield "table", "border-collapse: collapse", self._rows(lines)
            elif kind == "displayed":
                yield "p", "text-align: center", "<br>".join(map(self.inline, lines))
            elif kind:
                yield "p", "", "<br>".join(map(self.inline, lines))

    def _rows(self, lines: list[str]) -> str:
        rows = []
        for index, line in enumerate(line for line in lines if line.strip("|-: ")):
            style = f"padding: 1px {round(self.size / 2)}px"
            style += "" if index else f"; border-bottom: 1px solid {self.style.muted}"
            cells = (self.inline(cell.strip()) for cell in line.strip()[1:-1].split("|"))
            rows.append("".join(f'<td align="right" style="{style}">{c}</td>' for c in cells))
        return "".join(f"<tr>{row}</tr>" for row in rows)

    def _span(self, kind: str, text: str) -> str:
        if kind in ("bold", "italic"):
            return f"<{kind[0]}>{self.inline(text)}</{kind[0]}>"
        if kind in ("formula", "displayed"):
            return self._formula(text.strip(), is_displayed=kind == "displayed")
        return _code(text) if kind == "code" else html.escape(text)

    def _formula(self, latex: str, *, is_displayed: bool) -> str:
        self._formulas += 1
        problem = "there are too many" if self._formulas > MAX_FORMULAS else why_not_typeset(latex)
        if problem is None:
            # The typesetter builds XML, in which these would open tags.
            source = latex.replace("<", r"\lt ").replace(">", r"\gt ")
            if not is_displayed:
                # Full-size fractions, and limits below a sum, would push the lines apart.
                source = _LIMITS.sub(r"\g<0>\\!{}", source.replace(r"\frac", r"\tfrac"))
            if lines := self._lines(source):
                return "<br>".join(map(self._image, lines))
        self.problems.append(f"A formula is shown as typed: {problem or 'it is incomplete'}.")
        return _code(latex)

    def _lines(self, latex: str) -> list[SvgImage]:
        """A formula, broken at its signs if it is too wide. Empty if it cannot be typeset."""
        if (whole := _typeset(latex, 1.12 * self.size, self.style.text)) is None:
            return []
        if whole.width <= self.width or not (breaks := list(_breaks(latex))):
            return [whole]
        middle = min(breaks, key=lambda place: abs(2 * place - len(latex)))
        first, rest = self._lines(latex[:middle]), self._lines(latex[middle:])
        return first + rest if first and rest else [whole]

    def _image(self, picture: SvgImage) -> str:
        scale = min(1.0, self.width / picture.width)
        return (
            f'<img src="{self.address(picture)}" width="{int(picture.width * scale) or 1}" '
            f'height="{round(picture.height * scale) or 1}" style="vertical-align: middle">'
        )


def _nesting(token: str) -> int:
    return (token in ("{", "\\left", "\\begin")) - (token in ("}", "\\right", "\\end"))


def _breaks(latex: str) -> Iterator[int]:
    """The places of the signs that stand between terms, outside all groups."""
    depth, before = 0, "="
    for match in _TOKEN.finditer(latex):
        depth += _nesting(token := match[0])
        if not depth and token in _SIGNS and before not in (*_SIGNS, "^", "_", "("):
            yield match.start()
        before = token


def _typeset(latex: str, size: float, colour: str) -> SvgImage | None:
    try:
        picture = typeset(latex, size, colour)
    except Cancelled:
        raise
    except Exception:
        # The typesetter has no error class of its own for malformed input.
        return None
    return picture if picture.width > 0 else None


def _code(text: str) -> str:
    return f'<span style="{_MONOSPACE}">{html.escape(text)}</span>'


def _kind_of_line(line: str) -> str:
    if _DISPLAYED.fullmatch(line.strip()):
        return "displayed"
    return next((k for k, start in _LINES.items() if start.match(line)), "p" * bool(line.strip()))


def plain_text(text: str) -> str:
    """`text` without its marks, for a screen reader, a list or a spreadsheet."""

    def bare(match: re.Match[str]) -> str:
        kind = str(match.lastgroup)
        return plain_text(match[kind]) if kind in ("bold", "italic") else match[kind]

    return _INLINE.sub(bare, re.sub(r"(?m)^#{1,3} +", "", text))
