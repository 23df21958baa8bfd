"""What the Sampling tab shows: the fits to many samples, and a chart of how they vary."""

from core.present.plots.sampling.choices import SamplingChoices
from core.present.plots.sampling.study import SamplingPicture, Study

__all__ = ["SamplingChoices", "SamplingPicture", "Study"]
