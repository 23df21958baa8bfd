"""The choices of the Sampling tab."""

from dataclasses import dataclass

FITS, INTERVALS, SHUFFLE, BIAS = "fits", "intervals", "shuffle", "bias"
TRUTH, ROWS = "truth", "rows"
DEGREE = "degree"
MOST_ROWS = 1_000_000

# Projects save the keys of these, so they must not be renamed. Each has a label and a tip.
SHOWS = {
    FITS: ("Spread of the fits", "How much the fit changes from one sample to the next."),
    INTERVALS: ("Confidence intervals", "How often a sample's interval contains the true value."),
    SHUFFLE: ("Shuffle test", "Could chance alone give a relation this strong?"),
    BIAS: (
        "Bias and variance",
        "A model that is too simple has high bias. One that is too flexible has high variance.",
    ),
}
SOURCES = {
    TRUTH: ("The true function", "Each sample has new inputs and new noise."),
    ROWS: ("The table's rows (bootstrap)", "Each sample draws rows at random, with replacement."),
}
VARIED = {DEGREE: "Degree", "ridge": "Ridge λ", "lasso": "Lasso λ"}


@dataclass(frozen=True)
class SamplingChoices:
    """A value that does not apply, as one from a file may not, counts as the default."""

    show: str = FITS
    source: str = TRUTH
    # The rows in a sample; 0 for as many as the table has.
    rows: int = 0
    seed: int = 0
    # The name of the term whose coefficient is charted; empty for the first slope.
    term: str = ""
    level: float = 0.95
    vary: str = DEGREE
