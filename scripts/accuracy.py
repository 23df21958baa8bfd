"""Print the table of correct digits on NIST's linear regression reference files."""

import argparse
import math
import re
import warnings
from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from typing import Any

import pandas as pd

import core

# NIST certifies this many digits.
MOST_DIGITS = 15.0


@dataclass(frozen=True)
class Reference:
    """A NIST file: its rows, the options of `core.fit` for its model, and the certified values."""

    frame: pd.DataFrame
    options: dict[str, Any]
    coefficients: tuple[str, ...]
    std_errors: tuple[str, ...]
    residual_std_error: str
    r2: str

    @classmethod
    def read(cls, path: Path) -> "Reference":
        head, _, data = path.read_text("ascii").rpartition("Data:")
        names, *rows = (line.split() for line in data.splitlines() if line.strip())
        frame = pd.DataFrame([list(map(float, row)) for row in rows], columns=names)
        indices, values, errors = zip(
            *re.findall(r"(?m)^ +B(\d+) +(\S+) +(\S+)", head), strict=True
        )
        degree = int(indices[-1]) if len(names) == 2 else 1
        options = {"features": names[1:], "degree": degree, "intercept": indices[0] == "0"}
        deviation, r2 = re.findall(r"(?:Standard Deviation|R-Squared) +(\d\S*)", head)
        return cls(frame, {"target": "y", **options}, values, errors, deviation, r2)


def correct_digits(found: Iterable[float | None], certified: Iterable[str]) -> float:
    """Return the minimum log relative error (absolute error if the certified value is 0)."""
    worst = MOST_DIGITS
    for value, text in zip(found, certified, strict=True):
        if value is None or not math.isfinite(value):
            return 0.0
        exact = Fraction(text)
        if error := abs(Fraction(value) - exact) / (abs(exact) or 1):
            worst = min(worst, -math.log10(error))
    return max(worst, 0.0)


def digits_reached(reference: Reference, found: dict[str, Any]) -> dict[str, float]:
    return {
        "Coefficients": correct_digits(found["coefficients"], reference.coefficients),
        "Standard errors": correct_digits(found["std_errors"], reference.std_errors),
        "Residual std. error": correct_digits(
            [found["residual_std_error"]], [reference.residual_std_error]
        ),
        "R²": correct_digits([found["r2"]], [reference.r2]),
    }


def digits_of_peers(reference: Reference) -> dict[str, float]:
    """Return the correct coefficient digits of statsmodels and scikit-learn, on raw powers."""
    import statsmodels.api as sm  # type: ignore[import-untyped]
    from sklearn.linear_model import LinearRegression  # type: ignore[import-untyped]

    options, y = reference.options, reference.frame["y"]
    powers = range(1, options["degree"] + 1)
    x = pd.concat([reference.frame[options["features"]] ** k for k in powers], axis=1).to_numpy()
    with warnings.catch_warnings(action="ignore"):
        ols = sm.OLS(y, sm.add_constant(x) if options["intercept"] else x).fit()
        linear = LinearRegression(fit_intercept=options["intercept"]).fit(x, y)
    learned = [linear.intercept_] * options["intercept"] + list(linear.coef_)
    return {
        "statsmodels": correct_digits(ols.params, reference.coefficients),
        "scikit-learn": correct_digits(learned, reference.coefficients),
    }


def main(argv: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser("python -m scripts.accuracy", description=__doc__)
    parser.add_argument("folder", type=Path, help="the folder that holds NIST's .dat files")
    parser.add_argument("--peers", action="store_true", help="add statsmodels and scikit-learn")
    args = parser.parse_args(argv)
    rows = {}
    for path in sorted(args.folder.glob("*.dat")):
        reference = Reference.read(path)
        found = core.fit(reference.frame, **reference.options).to_dict()
        peers = digits_of_peers(reference) if args.peers else {}
        rows[path.stem] = digits_reached(reference, found) | peers
    if not rows:
        parser.error(f"there are no .dat files in {args.folder}")
    table = pd.DataFrame(rows).T
    table.loc["**Worst**"] = table.min()
    print(f"| File | {' | '.join(table.columns)} |\n|---|{'--:|' * len(table.columns)}")
    for name, digits in table.iterrows():
        # Rounded down, so that the table never claims more than was reached.
        print(f"| {name} | {' | '.join(f'{math.floor(10 * d) / 10:.1f}' for d in digits)} |")


if __name__ == "__main__":
    main()
