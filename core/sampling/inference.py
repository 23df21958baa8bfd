"""What the fits to many samples say about intervals and about chance."""

import numpy as np

from core.arrays import Floats, Mask
from core.sampling.experiment import Draws, Outcome

# Values this close, relative to their size, are a tie that rounding has broken.
_TIED = 1e-9


def margins(draws: Draws, term: int, level: float) -> Floats:
    """Half the width of each sample's own confidence interval. NaN if it has none."""
    from scipy.special import stdtrit

    degrees, places = np.unique(draws.df_of_tests, return_inverse=True)
    errors = draws.std_errors[:, term]
    return np.asarray(
        stdtrit(degrees, (1 + level) / 2)[places] * np.where(errors > 0, errors, np.nan)
    )


def as_extreme(draws: Draws, strengths: Floats, observed: float) -> Mask:
    """Which shuffles show a relation as strong as `observed`. Separated classes do."""
    reaches = strengths >= observed - _TIED * abs(observed)
    return np.asarray(reaches | (draws.outcomes == Outcome.SEPARATED))


def shuffle_p_value(extreme: int, shuffles: int) -> float:
    """The rows as they are count as one more shuffle, so p is never 0."""
    return (extreme + 1) / (shuffles + 1)
