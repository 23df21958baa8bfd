"""Everything that a project file holds. Immutable: a change makes a new document."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from core.data.notes import Note
from core.data.reading import Reading
from core.data.reading.reparse import current_messages
from core.data.reading.wording import sentences
from core.data.table import Table
from core.model.design.derived import with_current_formulas
from core.model.design.roles import choose_roles
from core.model.design.spec import ModelSpec
from core.model.selection.cross_validation import DEFAULT_FOLDS, FoldCount
from core.model.statistics.uncertainty import CONFIDENCE
from core.present.plots.figure import Figure
from core.project.lessons.model import Lesson, Progress
from core.sampling.truth import Truth
from core.solvers.settings import Settings

PASTED_TITLE = "Pasted table"
# Changing one of these fields needs no new fit, and does not count as unsaved work.
VIEW_FIELDS = ("prediction_inputs", "interval_level", "folds", "view")


@dataclass(frozen=True)
class ComparisonRun:
    """Another run on the same data, overlaid on the current one."""

    settings: Settings
    # The step at which it was pinned, or None to race it epoch by epoch.
    step: int | None = None


@dataclass(frozen=True, eq=False)
class Document:
    table: Table = field(default_factory=Table)
    spec: ModelSpec = field(default_factory=ModelSpec)
    settings: Settings = field(default_factory=Settings)
    title: str = "Untitled"
    # Guidance for whoever opens it: plain text.
    notes: str = ""
    # How the table was read, if it came from a file.
    reading: Reading | None = None
    # The table's cells, rows or columns have been changed since it was read.
    edited: bool = False
    # Which columns the default roles left out; empty once the user has chosen.
    role_notes: tuple[str, ...] = ()
    comparison_runs: tuple[ComparisonRun, ...] = ()
    # Coefficients placed by hand, in the user's units. While set, they replace the fit.
    guess: tuple[float, ...] | None = None
    # A model kept for comparison, refitted on the current table.
    pinned_spec: ModelSpec | None = None
    # The step of the descent that is displayed.
    step: int = 0
    # The table is only a sample of a file too large to edit.
    read_only: bool = False
    # That file's path. Every fit covers all of it.
    large_file: str = ""
    # The row typed into the Predict tab: a number or a category for each input.
    prediction_inputs: Mapping[str, float | str] = field(default_factory=dict)
    # The confidence level of bands and prediction intervals.
    interval_level: float = CONFIDENCE
    # For cross-validation.
    folds: FoldCount = DEFAULT_FOLDS
    # The window's state, as JSON values. The core saves it and never reads it.
    view: Mapping[str, Any] = field(default_factory=dict)
    # The title, labels and ranges of the fit's picture.
    figure: Figure = field(default_factory=Figure)
    # The function that generated data was made around.
    truth: Truth | None = None
    # In a lesson, the fields above are those of the step on show.
    lesson: Lesson | None = None
    progress: Progress = field(default_factory=Progress)

    def __post_init__(self) -> None:
        object.__setattr__(self, "table", with_current_formulas(self.table, self.spec))

    def with_view_of(self, other: "Document") -> "Document":
        """This document with `other`'s choices that do not affect the fit."""
        return replace(self, **{name: getattr(other, name) for name in VIEW_FIELDS})

    def with_default_roles(self) -> "Document":
        spec, notes = choose_roles(self.table)
        return replace(self, spec=spec, role_notes=notes)

    @property
    def hand_placed(self) -> tuple[tuple[float, ...], ...]:
        """The guess and the starting weights, where there are any."""
        runs = (self.settings, *(comparison.settings for comparison in self.comparison_runs))
        found = (self.guess, *(settings.start for settings in runs))
        return tuple(coefficients for coefficients in found if coefficients is not None)

    def without_hand_placed(self) -> "Document":
        comparison_runs = (
            replace(r, settings=replace(r.settings, start=None)) for r in self.comparison_runs
        )
        settings = replace(self.settings, start=None)
        return replace(self, guess=None, settings=settings, comparison_runs=tuple(comparison_runs))

    def has_terms_of(self, other: "Document") -> bool:
        """Whether a coefficient means the same in both models, allowing for renamed columns."""
        spec = other.spec
        if len(other.table.names) == len(self.table.names):
            for old, new in zip(other.table.names, self.table.names, strict=True):
                spec = spec if old in self.table else spec.renamed(old, new)
        return spec.shape == self.spec.shape

    @property
    def reading_messages(self) -> tuple[Note, ...]:
        """The reader's notes and questions, as they apply to the table now."""
        if self.reading is None:
            return ()
        return (
            self.reading.messages if self.read_only else current_messages(self.reading, self.table)
        )

    @property
    def reading_notes(self) -> tuple[str, ...]:
        return sentences(note for note in self.reading_messages if not note.is_question)

    @property
    def remarks(self) -> tuple[str, ...]:
        """What was assumed before fitting began."""
        return (*self.reading_notes, *self.role_notes)
