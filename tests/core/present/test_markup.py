import random
import re

import pytest

from core.present.markup import MarkupWriter, plain_text, why_not_typeset

TAGS = {"p", "b", "i", "br", "ul", "ol", "li", "span", "table", "tr", "td", "img"}
PIECES = ["<img src='a.png'>", "<script>", "![a](a.png)", "[a](b)", "**", "*", "`", "```\n", "\n"]
PIECES += ["| ", "- ", "# ", "$", "$x$", "\\", '"', "&lt;", r"$\text{<mglyph/>}$", r"$\href{a}{b}$"]


@pytest.mark.parametrize("seed", range(40))
def test_no_text_gives_a_link_a_script_or_an_outside_image(seed):
    text = "".join(random.Random(seed).choices(PIECES, k=25))
    html = MarkupWriter(address=lambda _: "formula").html(text)
    assert set(re.findall(r"</?(\w+)", html)) <= TAGS
    assert set(re.findall(r"<img src=(\S+)", html)) <= {'"formula"'}


def test_marks_become_formatting_and_prices_stay_text():
    html = MarkupWriter().html("**a** *b* costs $5 or $10, 2*3*4\n\n- c\n- $x^2$")
    assert "<b>a</b> <i>b</i> costs $5 or $10, 2*3*4" in html
    assert html.count("<li>") == 2 and html.count("<img") == 1
    assert plain_text("# **a** and $x$") == "a and x"


@pytest.mark.parametrize(
    "latex", ["{" * 9 + "x" + "}" * 9, r"\sqrt" * 20 + " x", "x+" * 300, r"\input{a}", "{x"]
)
def test_mathematics_out_of_bounds_is_shown_as_typed(latex):
    writer = MarkupWriter()
    assert why_not_typeset(latex) and "<img" not in writer.html(f"${latex}$")
    assert len(writer.problems) == 1


def test_a_wide_formula_is_broken_at_its_signs_and_not_shrunk():
    def sizes(text, width):
        found = re.findall(r'width="(\d+)" height="(\d+)"', MarkupWriter(width=width).html(text))
        return [(int(wide), int(high)) for wide, high in found]

    text = "$$y = " + " + ".join(rf"\frac{{a + b}}{{{n}}}" for n in range(12)) + "$$"
    ((whole, height),) = sizes(text, 5000)
    lines = sizes(text, 250)
    assert len(lines) > 1 and all(wide <= 250 and high >= 0.8 * height for wide, high in lines)
    assert sum(wide for wide, _ in lines) == pytest.approx(whole, rel=0.15)
    assert len(sizes(r"$$\sqrt{a + b + c + d + e + f}$$", 50)) == 1


def test_a_sum_in_a_line_has_its_limits_beside_it():
    def height(text):
        images = []
        MarkupWriter(address=lambda image: images.append(image) or "").html(text)
        return images[0].height

    assert height(r"$\sum_{j=1}^n w$") < 0.6 * height(r"$$\sum_{j=1}^n w$$")
