"""Judge a yes/no model: the threshold with its confusion matrix, the ROC curve and calibration."""

from collections.abc import Callable
from dataclasses import dataclass

from PySide6.QtCore import QSignalBlocker

from core.errors import FitError
from core.model.estimate import Status
from core.model.result import Result
from core.model.selection.classification import THRESHOLD, Classification, classification
from core.model.selection.cross_validation import FoldCount, cross_validate, folds_name
from core.present.tables.classification import classification_table, remarks
from core.project.remembered import fold_count
from core.wording import number
from gui.app.context import Context
from gui.app.view_keys import ANSWER_HIDDEN, FOLDS
from gui.views.common.extras import Extras
from gui.views.common.result import ResultView
from gui.views.validate.class_plots import CalibrationPlot, RocPlot
from gui.views.validate.confusion import ConfusionMatrix
from gui.widgets.basics import ElidedLabel, button, column, described, label, row
from gui.widgets.choices import choice, offer
from gui.widgets.report_table import copy_table
from gui.widgets.sliders import Slider

ROWS_KEY, THRESHOLD_KEY = "validate.rows", "validate.threshold"
_NOTCHES = 100


@dataclass(frozen=True)
class _Judged:
    found: Classification
    # Which rows, as in "held-out rows".
    rows: str
    notes: tuple[str, ...]


class ClassesPanel(ResultView[_Judged]):
    view_keys = (ROWS_KEY, THRESHOLD_KEY, FOLDS, ANSWER_HIDDEN)

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.roc, self.calibration = RocPlot(self.look), CalibrationPlot(self.look)
        self._notes = described(label(role="muted", wrap=True), "Notes on the classes")
        if context.bare and not context.on_stage:
            self.body.setLayout(column((row((self.roc, 1), (self.calibration, 1)), 1), self._notes))
            return
        tip = "A model usually scores better on its training rows than on new rows."
        self._rows = choice("Rows to evaluate", tip=tip)
        self._rows.setMinimumContentsLength(19)
        self._rows.activated.connect(
            lambda: self.session.set_view(ROWS_KEY, self._rows.currentData())
        )
        self._loss = ElidedLabel(role="heading")
        self.slider = described(
            Slider(),
            "Threshold",
            "A row is predicted positive if its probability is at least this value.",
        )
        self.slider.setRange(0, _NOTCHES)
        self.slider.valueChanged.connect(
            lambda notch: self.session.set_view(THRESHOLD_KEY, notch / _NOTCHES)
        )
        self._threshold_text, self._matrix = label(role="heading"), ConfusionMatrix()
        threshold = row(label("Threshold"), self._threshold_text, (self.slider, 1))
        if context.on_stage:
            # A projector has no height for the calibration plot as well.
            self.body.setLayout(column(threshold, self._matrix, (self.roc, 1), self._notes))
            return
        copy = button("Copy", self._copy, "Copy the confusion matrix and its rates.", "link")
        heading = row(self._rows, self._loss, None, self.updating, copy, spacing=10)
        self.body.setLayout(
            column(
                Extras(self.session, heading),
                threshold,
                self._matrix,
                (row((self.roc, 1), (Extras(self.session, self.calibration), 1)), 1),
                self._notes,
                spacing=7,
            )
        )

    @property
    def _threshold(self) -> float:
        threshold = self.session.view(THRESHOLD_KEY, THRESHOLD)
        return threshold if 0 <= threshold <= 1 else THRESHOLD

    def _sources(self, result: Result) -> dict[str, str]:
        """The rows that can be judged, the fairest first."""
        sources = {"validation": "held-out rows"} if result.problem.validation else {}
        # Cross-validation scores the exact fit, which a guess or a run under way is not.
        is_final = result.status in (Status.EXACT, Status.CONVERGED) and not result.is_guess
        if is_final and not self.session.answer_hidden:
            sources["folds"] = f"{folds_name(self._folds(result))} predictions"
        sources["training"] = "training rows" if result.problem.validation else "fitted rows"
        return sources

    def _source(self, result: Result) -> str:
        sources, wanted = self._sources(result), self.session.view(ROWS_KEY, "")
        return wanted if wanted in sources else next(iter(sources))

    def _folds(self, result: Result) -> FoldCount:
        return fold_count(self.session.document, result.problem.qr.rows)

    def depends_on(self) -> object:
        result = self.session.snapshot.result
        return result and (self._source(result), self._folds(result))

    def job(self, result: Result) -> Callable[[], _Judged]:
        source, folds, names = self._source(result), self._folds(result), self._sources(result)

        def judge() -> _Judged:
            rows, notes = source, [result.why_not_best]
            found = None
            if source == "folds" and result.problem.terms.classes and result.problem.has_all_rows:
                try:
                    crossed = cross_validate(result, folds, result.problem.spec.validation.seed)
                    found, notes = crossed.classification, [*crossed.notes]
                except FitError as error:
                    rows, notes = "training", [f"These are the {names['training']}. {error}"]
            found = found or classification(
                result, "validation" if rows == "validation" else "training"
            )
            # Computed here, so that drawing does not have to.
            _ = found.roc, found.calibration
            return _Judged(found, names[rows], tuple(filter(None, [*notes, *remarks(found)])))

        return judge

    def refresh(self) -> None:
        super().refresh()
        if self.content:
            self.present(self.content)

    def present(self, content: _Judged) -> None:
        found, threshold = content.found, self._threshold
        confusion = found.confusion(threshold)
        self.roc.show_curve(found, confusion)
        self.calibration.show_bins(found)
        if self.context.bare:
            self._notes.setText(f"On the {content.rows}. The dot is the threshold {threshold:g}.")
            if not self.context.on_stage:
                return
        else:
            self._notes.setText(" ".join(content.notes))
        if result := self.session.snapshot.result:
            entries = [(text.capitalize(), key) for key, text in self._sources(result).items()]
            offer(self._rows, entries, self._source(result))
            described(self._loss, "Log loss", result.loss.explanation)
        self._loss.setText(f"Log loss {number(found.log_loss, steady=True)}")
        with QSignalBlocker(self.slider):
            self.slider.setValue(round(threshold * _NOTCHES))
        self._threshold_text.setText(f"{threshold:.2f}")
        self._matrix.show_counts(found, confusion)

    def _copy(self) -> None:
        if content := self.content:
            copy_table(classification_table(content.found, content.rows, self._threshold))
            self.session.announced.emit("Copied the confusion matrix.")
