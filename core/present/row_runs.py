"""Row numbers in few words."""

import numpy as np

from core.arrays import Indices


def row_runs(rows: Indices, most: int) -> str:
    """Name ascending, zero-based rows, as in "rows 3, 15–21 and 40", in `most` runs or fewer."""
    starts = np.flatnonzero(np.diff(rows, prepend=-2) > 1)[: most + 1]
    runs = np.split(rows + 1, starts[1:])
    parts = [f"{run[0]}" + f"–{run[-1]}" * (len(run) > 1) for run in runs[:most]]
    parts += [f"{len(rest):,} more" for rest in runs[most:]]
    named = " and ".join(filter(None, [", ".join(parts[:-1]), parts[-1]]))
    return f"{'row' if len(rows) == 1 else 'rows'} {named}"
