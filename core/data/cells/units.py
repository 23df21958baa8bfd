"""Units and currencies: their spellings, and the exact factors between them."""

import re
from collections.abc import Collection
from fractions import Fraction

from core.data.cells.shapes import LONGEST_VALUE

# Special column units: ignore all units; and dimensionless numbers.
ANY_UNIT, PLAIN = "any", "plain"

# A single capital needs a space before it, since "5A" is a label. The shape of m2 is "m9".
_MEASURE = re.compile(
    r"""(?P<number>[-−+]?[09.,][09.,'’\s]*?)\s*(?P<unit>
    (?: [kcmnµμuMG]?(?:m|g|l|Wh|Pa|Hz|mol) | [kmµμMG](?:W|J|V|A|N|L|B) | [mnµμ]?s | h
      | (?<=\s)(?:[WJVANLCFt]|[A-Z]{3}) | [°º]\s?[CF]? | ℃ | ㎡ | [kKM] | (?<!\s)B
      | (?i: kg | km | cm | (?:sq\.?\s?)?ft | sq\.?\s?m | in | lbs? | oz | mi | yd | gal | st(?=\s)
        | mph | mpg | kmpl | hp | bhp | cc | rpm | bpm | pp[mb] | m?bar | psi | k?cal
        | mmHg | ha | pcs | Nm | bn | mn | feet | inch(?:es)? | pence | yen | mos? | cts? | [cd]r
        | per\s?cent | pct | [kt]b
        | (?:sec|min|hr|yr|wk|second|minute|hour|day|week|month|year|mile|acre|pound|ounce
            |ton(?:ne)?|(?:kilo|milli|centi)?(?:gram|met(?:er|re)|lit(?:er|re))|kilo|cent
            |dollar|euro|thousand|million|billion|lakh|crore)s? )
    )[9²³]?(?:/[^\W\d]{1,4}[9²³]?)?)\.?""",
    re.VERBOSE,
)
_PLURAL = re.compile(r"(?<=\w\w)s$")
_SPELLINGS = {
    spelling: spellings.split()[0]
    for spellings in (
        *(
            "s sec second",
            "min minute",
            "h hr hour",
            "week wk",
            "year yr",
            "g gram",
            "mg milligram",
        ),
        *("kg kilo kilogram", "lb pound", "oz ounce", "t tonne", "m meter metre", "mi mile"),
        *("km kilometer kilometre", "cm centimeter centimetre", "mm millimeter millimetre"),
        *("ft feet", "in inch inche", "l liter litre", "ml mL milliliter millilitre cc"),
        *("µg μg ug", "µm μm um", "µl μl ul", "°c ºc ℃ c", "°f ºf f", "m9 ㎡ sqm"),
        *("k thousand", "M mn million", "bn b billion", "$ dollar", "¢ cent ct", "€ EUR euro"),
        *(
            "£ GBP",
            "INR ₹ Rs Rs.",
            "USD US$",
            "CAD C$ CA$",
            "AUD A$ AU$",
            "BRL R$",
        ),
        *(
            "JPY yen 円",
            "CNY RMB 元",
            "% percent pct",
            "month mo",
            "¥ ￥",
            "PLN zł",
            "CZK Kč",
            "HUF Ft",
            "CHF Fr.",
            "kr Kr kr. Kr.",
            "KRW ₩ 원",
        ),
    )
    for spelling in spellings.split()
}
MINOR_UNITS = {"p": "pence", "c": "¢"}
# A symbol shared by several currencies means the one whose code appears in the column.
_SHARED_SIGNS = {
    "$": ("USD", "CAD", "AUD", "NZD", "SGD", "HKD", "MXN"),
    "¥": ("JPY", "CNY"),
    "kr": ("SEK", "NOK", "DKK", "ISK"),
}
# For each physical quantity, the relative size of each unit.
_SIZES = [
    {unit: Fraction(size) for unit, size in (pair.split("=") for pair in quantity.split())}
    for quantity in (
        f"{PLAIN}=1 %=0.01 k=1e3 M=1e6 bn=1e9 lakh=1e5 crore=1e7 cr=-1 dr=1",
        "$=1 USD=1 ¢=0.01",
        "€=1 ¢=0.01",
        "£=1 pence=0.01",
        "kg=1e3 g=1 mg=1e-3 µg=1e-6 ng=1e-9 t=1e6 lb=453.59237 oz=28.349523125",
        "m=1 km=1e3 cm=0.01 mm=1e-3 µm=1e-6 nm=1e-9 in=0.0254 ft=0.3048 yd=0.9144 mi=1609.344",
        "l=1 ml=1e-3 cl=0.01 µl=1e-6",
        "h=3600 min=60 s=1 ms=1e-3 day=86400 week=604800",
        "year=12 month=1",
        "w=1 kw=1e3 mW=1e-3 MW=1e6 gw=1e9",
        "wh=1 kwh=1e3 MWh=1e6 gwh=1e9",
        "pa=1 kpa=1e3 MPa=1e6 bar=1e5 mbar=100",
        "hz=1 khz=1e3 MHz=1e6 ghz=1e9",
        "MB=1e6 gb=1e9 kb=1e3 tb=1e12",
        "v=1 mV=1e-3 kv=1e3",
        "a=1 mA=1e-3",
    )
]


def split_unit(shape: str) -> tuple[str, str]:
    """Return the number and its canonical unit, or (shape, "") if it has no unit."""
    match = len(shape) <= LONGEST_VALUE and _MEASURE.fullmatch(shape)
    return (match["number"], unit_named(match["unit"])) if match else (shape, "")


def unit_named(spelling: str) -> str:
    """Return the canonical spelling of a unit or currency."""
    if spelling in _SPELLINGS:
        return _SPELLINGS[spelling]
    unit = re.sub(r"[\s.]", "", spelling).replace("²", "9")
    is_code = re.fullmatch("[A-Z]{3}|[A-Z]+[$]", unit) and unit.lower() not in {"lbs", *_SPELLINGS}
    # Keep the case of m and M, which distinguishes milli from mega.
    if not is_code and not re.fullmatch("[mM](?:[A-Z][a-z]?)?", unit):
        unit = _PLURAL.sub("", unit.lower())
    return _SPELLINGS.get(unit, unit)


def distinct_units(units: Collection[str]) -> list[str]:
    """Drop a symbol such as $ if `units` has exactly one currency code that it can mean."""
    return [u for u in units if sum(code in units for code in _SHARED_SIGNS.get(u, ())) != 1]


def unit_of(unit: str, label: str, target: str) -> str:
    """Return a cell's unit. Beside pounds or dollars, the suffix of "75p" or "75c" is a unit."""
    minor = MINOR_UNITS.get(label, "")
    return unit or (minor if target not in ("", ANY_UNIT) and factor(minor, target) else "")


def factor(unit: str, target: str) -> Fraction | None:
    """Return the exact factor from `unit` to `target`, or None if there is none."""
    shares_sign = unit in _SHARED_SIGNS.get(target, ()) or target in _SHARED_SIGNS.get(unit, ())
    if not unit or target in ("", ANY_UNIT, unit) or shares_sign:
        return Fraction(1)
    if unit == "m" and target in ("h", "min"):
        unit = "min"
    sizes = next((each for each in _SIZES if unit in each and target in each), None)
    return sizes[unit] / sizes[target] if sizes else None


def related_units(unit: str) -> list[str]:
    """Return the other units of the same quantity, most common first."""
    return [other for sizes in _SIZES if unit in sizes for other in sizes if other != unit]
