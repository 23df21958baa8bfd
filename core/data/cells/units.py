"""Numbers that were typed with their unit, as "12 kg" and "85 m²"."""

import re

from core.data.cells.shapes import LONGEST_VALUE

# A lone capital needs its space, since "5A" and "4K" are labels. In a shape, m2 is "m9".
_MEASURE = re.compile(
    r"""(?P<number>[-−+]?[09.,][09.,'’\s]*?)\s*(?P<unit>
    (?: [kcmnµμMG]?(?:m|g|l|Wh|Pa|Hz|mol) | [kmµμMG](?:W|J|V|A|N|L|B) | [mnµμ]s
      | (?<=\s)[WJVANLKCFsht] | [°º]\s?[CF]? | ℃ | ㎡
      | (?i: kg | km | cm | (?:sq\.?\s?)?ft | sq\.?\s?m | in | lbs? | oz | mi
        | mph | mpg | kmpl | hp | bhp | cc | rpm | bpm | pp[mb] | m?bar | psi | k?cal
        | mmHg | ha | pcs | Nm
        | (?:sec|min|hr|yr|second|minute|hour|day|week|month|year|mile|acre|gram|meter|metre)s? )
    )[9²³]?(?:/[^\W\d]{1,4}[9²³]?)?)\.?""",
    re.VERBOSE,
)
_PLURAL = re.compile(r"(?<=\w\w)s$")


def split_unit(shape: str) -> tuple[str, str]:
    """The number and its unit, spelled one way; or the whole shape and no unit."""
    match = len(shape) <= LONGEST_VALUE and _MEASURE.fullmatch(shape)
    if not match:
        return shape, ""
    unit = re.sub(r"[\s.]", "", match["unit"]).replace("²", "9")
    # The case of an m tells milli from mega.
    return match["number"], _PLURAL.sub("", unit if unit[0] in "mM" else unit.lower())
