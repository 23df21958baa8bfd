"""Random numbers that are the same on every machine, however the samples are batched."""

import numpy as np

from core.arrays import Floats

# Keeps these numbers apart from those that hold rows out with the same seed.
_STREAM = 1


def uniforms(seed: int, samples: range, size: int) -> Floats:
    """`size` numbers in [0, 1) for each of these samples."""
    # NumPy guarantees the stream of PCG64 across versions, but not that of `Generator`.
    stream = np.random.PCG64([seed, _STREAM]).advance(samples.start * size)
    raw = stream.random_raw(len(samples) * size)
    raw >>= np.uint64(11)
    return np.asarray(raw.view(np.int64) * 2.0**-53).reshape(len(samples), size)


def normals(first: Floats, second: Floats) -> Floats:
    """Standard normal numbers from pairs of uniform ones, by the Box-Muller transform."""
    return np.asarray(np.sqrt(-2 * np.log1p(-first)) * np.cos(2 * np.pi * second))
