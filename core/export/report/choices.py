"""What a user chooses about a report, and the defaults."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from core.present.asked import Asked
from core.present.natural_form import logged_target
from core.present.working.school import why_no_school_working
from core.project.analysis import FitSnapshot
from core.project.document import Document

PAPERS = {"a4": "A4", "letter": "Letter"}
_MOST_MEANINGS, _MOST_INPUTS_IN_TITLE = 3, 3


def _always(_: FitSnapshot) -> bool:
    return True


def _never(_: FitSnapshot) -> bool:
    return False


def _wants_meanings(snapshot: FitSnapshot) -> bool:
    """A log fit's natural form already says what its coefficients mean."""
    result = snapshot.result
    return result is not None and len(result.terms) <= _MOST_MEANINGS and not logged_target(result)


def _holds_rows_out(snapshot: FitSnapshot) -> bool:
    return bool(snapshot.problem and snapshot.problem.validation)


def _has_school_working(snapshot: FitSnapshot) -> bool:
    return snapshot.problem is not None and not why_no_school_working(snapshot.problem)


def _has_predictions(snapshot: FitSnapshot) -> bool:
    asked = Asked.of(snapshot.document.view)
    is_typed = bool(snapshot.document.prediction_inputs)
    return is_typed or asked.wants_periods or asked.has_samples(snapshot.problem)


@dataclass(frozen=True)
class Section:
    label: str
    tip: str
    is_default: Callable[[FitSnapshot], bool] = _always
    applies: Callable[[FitSnapshot], bool] = _always


# In the report's order. Projects and the `report` command use these keys.
SECTIONS = {
    "figure": Section("Figure", "The picture on the Fit tab, as you set it up."),
    "notes": Section("Notes", "The project's notes.", applies=lambda s: bool(s.document.notes)),
    "coefficients": Section("Coefficients", "Each estimate, with its uncertainty."),
    "meanings": Section("What they mean", "A sentence for each coefficient.", _wants_meanings),
    "fit": Section("Fit", "The main measures of how well the model fits."),
    "checks": Section("Checks", "Two plots of the residuals, the tests and any outliers."),
    "predictions": Section(
        "Predictions", "What you set up on the Predict tab.", applies=_has_predictions
    ),
    "validation": Section(
        "Validation", "Errors on rows that were not used for training.", _holds_rows_out
    ),
    "data": Section("Data and changes", "The source, formulas, excluded rows and changed cells."),
    "statistics": Section("All statistics", "Every measure, ANOVA and collinearity.", _never),
    "influence": Section(
        "Influential rows", "More plots, and the rows that affect the fit most.", _never
    ),
    "method": Section(
        "Method",
        "How the file was read, the columns, every option and any descent.",
        lambda snapshot: snapshot.training_state is not None,
    ),
    "school": Section(
        "Working with no matrices", "Means, Sxx, Sxy and r.", _never, _has_school_working
    ),
    "working": Section("Working", "The steps of the calculation, as on the Working tab.", _never),
}


@dataclass(frozen=True)
class ReportChoices:
    """An empty value stands for the default."""

    title: str = ""
    author: str = ""
    # The sections that the user has switched on or off. The others follow the model.
    sections: Mapping[str, bool] = field(default_factory=dict)
    # A key of `PAPERS`.
    paper: str = ""

    def included(self, snapshot: FitSnapshot) -> list[str]:
        return [
            key
            for key, section in SECTIONS.items()
            if section.applies(snapshot) and self.sections.get(key, section.is_default(snapshot))
        ]


def default_title(document: Document) -> str:
    """Says what was fitted, as in "Price against Floor"."""
    *others, last = names = document.spec.features or ("a constant",)
    inputs = " and ".join(filter(None, [", ".join(others), last]))
    if len(names) > _MOST_INPUTS_IN_TITLE or (others and len(inputs) > 45):
        inputs = f"{len(names):,} inputs"
    return f"{document.spec.target} against {inputs}"
