"""The Validate tab's choice of rows that training must not see."""

from dataclasses import replace
from pathlib import Path

import numpy as np
from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QSpinBox, QWidget

from core.arrays import Indices
from core.data.edits import MarkRows
from core.data.table import RowUse
from core.model.design.spec import HoldOut, Validation
from core.project.sources.new_rows import validation_from_file
from core.wording import count
from gui.app.context import Context
from gui.widgets.basics import ElidedLabel, button, column, described, label, row
from gui.widgets.choices import choice, offer

_CHANNEL = "validation file"
_USUAL_SEEDS = 999


class HoldOutBar(QWidget):
    def __init__(self, context: Context) -> None:
        super().__init__()
        self._session, self._files = context.session, context.files
        self._method = choice(
            "Hold out",
            tip="Held-out rows are kept out of training, to test the fit on unseen data.",
        )
        self._method.setMinimumContentsLength(12)
        self._method.activated.connect(self._set_method)
        self._share = described(
            QSpinBox(minimum=1, maximum=99, suffix="%"), "Share", "The share of rows to hold out."
        )
        self._seed = described(
            QSpinBox(minimum=0, maximum=_USUAL_SEEDS, prefix="Seed "),
            "Seed",
            "The same seed always picks the same rows. Change it to pick other rows.",
        )
        for box, changed in ((self._share, self._set_share), (self._seed, self._set_seed)):
            box.setKeyboardTracking(False)
            box.valueChanged.connect(changed)
        for control in (self._method, self._share, self._seed):
            # At a high zoom they shrink rather than run out of sight.
            control.setMinimumWidth(1)
        self._source = ElidedLabel(role="muted")
        tip = "Keep the selected rows out of training, and validate on them."
        self._hold = button("Hold out selected rows", self._hold_selection, tip, "link")
        self._hint = ElidedLabel("or select rows in the table", "muted")
        self._release = button(
            "Release chosen rows",
            self._release_chosen,
            "Use these rows for training again.",
            "link",
        )
        controls = (self._method, self._share, self._seed, self._source, self._hint)
        self._lines = row(label("Hold out", "heading"), *controls, None), row(self._hold, None)
        self.setLayout(column(*self._lines, spacing=3))
        self._session.document_changed.connect(self._show)
        self._session.selection_changed.connect(self._show)
        self._session.opened.connect(self._stop_reading)
        self._show()

    @property
    def _validation(self) -> Validation:
        return self._session.document.spec.validation

    def _chosen(self) -> Indices:
        marks = self._session.table.marks
        return np.arange(0) if marks is None else np.flatnonzero(marks == RowUse.HELD_OUT)

    def _show(self) -> None:
        validation, chosen = self._validation, len(self._chosen())
        texts = {
            HoldOut.NONE: "Chosen rows only" if chosen else "No rows",
            HoldOut.RANDOM: "Random rows",
            HoldOut.LAST: "The last rows",
            HoldOut.FILE: "A second file…",
        }
        by_share = validation.method in (HoldOut.RANDOM, HoldOut.LAST)
        method = HoldOut.NONE if by_share and not validation.fraction else validation.method
        offer(self._method, [(text, key.value) for key, text in texts.items()], method)
        self._share.setVisible(method in (HoldOut.RANDOM, HoldOut.LAST))
        self._seed.setVisible(method is HoldOut.RANDOM)
        with QSignalBlocker(self._share), QSignalBlocker(self._seed):
            self._share.setValue(round(100 * min(max(0, validation.fraction), 1)))
            self._seed.setMaximum(min(max(_USUAL_SEEDS, validation.seed), 2**31 - 1))
            self._seed.setValue(min(validation.seed, self._seed.maximum()))
        self._source.setVisible(method is HoldOut.FILE)
        self._source.setText(validation.source)
        # A second file takes the place of every other validation row.
        can_mark = method is not HoldOut.FILE and not self._session.is_read_only
        selected = len(self._session.selection)
        self._hint.setVisible(can_mark and not (selected or chosen) and method is HoldOut.NONE)
        # The first line has room for it unless it has a method's controls.
        self._lines[method is not HoldOut.NONE].addWidget(self._release)
        self._hold.setVisible(can_mark and bool(selected))
        self._hold.setText(f"Hold out {count(selected, 'selected row')}")
        self._release.setVisible(bool(chosen) and not self._session.is_read_only)
        self._release.setText(f"Release {count(chosen, 'chosen row')}")

    def _use(self, validation: Validation) -> None:
        if validation != self._validation:
            spec = replace(self._session.document.spec, validation=validation)
            self._session.edit("Change validation", spec=spec)

    def _set_method(self) -> None:
        method, old = HoldOut(self._method.currentData()), self._validation
        self._stop_reading()
        if method is not HoldOut.FILE:
            self._use(
                Validation(method, old.fraction or Validation.fraction, old.seed, rows=old.rows)
            )
        elif path := self._files.choose_data_file("Validate on a second file"):
            self._read(path)
        self._show()

    def _read(self, path: Path) -> None:
        document = self._session.document
        self._session.worker.submit(
            _CHANNEL, lambda: validation_from_file(path, document), self._use_file, task="Reading"
        )

    def _use_file(self, answer: tuple[Validation, tuple[str, ...]]) -> None:
        validation, notes = answer
        self._use(validation)
        if notes:
            self._session.announced.emit(" ".join(notes))

    def _stop_reading(self) -> None:
        self._session.worker.cancel(_CHANNEL)

    def _set_share(self, percent: int) -> None:
        self._use(replace(self._validation, fraction=percent / 100))

    def _set_seed(self, seed: int) -> None:
        self._use(replace(self._validation, seed=seed))

    def _hold_selection(self) -> None:
        self._session.edit("Hold out rows", MarkRows(self._session.selection, RowUse.HELD_OUT))

    def _release_chosen(self) -> None:
        self._session.edit("Release rows", MarkRows(self._chosen(), RowUse.INCLUDED))
