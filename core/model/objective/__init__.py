"""What a solver minimises: a loss over the training rows, plus a penalty; and its minimum."""

from core.model.objective.base import Objective
from core.model.objective.by_rows import RowObjective
from core.model.objective.quadratic import QuadraticObjective

__all__ = ["Objective", "QuadraticObjective", "RowObjective"]
