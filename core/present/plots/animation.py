"""The steps of a run that are worth a frame of an animation."""

import numpy as np

from core.solvers.descent import TrainingState


def animation_steps(training_state: TrainingState, most: int) -> list[int]:
    """At most `most` steps, first and last included, between which the motion can be seen.

    They are evenly spaced partly in how far the fit has moved and partly in the logarithm of the
    step, so that neither a fast start nor a long, slow end takes all the frames.
    """
    history = training_state.history
    if len(history.steps) <= most:
        return list(map(int, history.steps))
    moves = np.abs(np.diff(history.weights, axis=0) @ training_state.plan.space.root_gram.T)
    travelled = np.append(0, np.cumsum(np.linalg.norm(moves / (moves.max() or 1.0), axis=1)))
    progress = travelled / (travelled[-1] or 1.0) + np.log1p(history.steps) / np.log1p(
        training_state.step
    )
    places = [0]
    # One step may cover several frames' share; the frames that it saves go to the rest.
    for left in range(most - 1, 0, -1):
        here = progress[places[-1]]
        place = int(np.searchsorted(progress, here + (progress[-1] - here) / left))
        places.append(min(max(place, places[-1] + 1), len(progress) - left))
    return list(map(int, history.steps[[*places[:-1], -1]]))
