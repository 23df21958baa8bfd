"""A preview of the file, with controls for all the reading options."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QPoint, QSignalBlocker, QSize, Qt, Signal
from PySide6.QtWidgets import (
    QComboBox,
    QGridLayout,
    QLineEdit,
    QMenu,
    QSpinBox,
    QWidget,
)

from core.data.cells.units import ANY_UNIT, related_units
from core.data.order import RowOrder
from core.data.reading import SEPARATORS, Loaded, Reading, ReadOptions
from core.data.reading.encodings import header_in, recoded
from core.data.reading.wording import label as choice_label
from core.data.reading.wording import sentence, sentences
from core.data.table import Kind, Table
from core.errors import ReadError, SpringlineError
from core.model.design.spec import ModelSpec
from core.wording import count, quoted
from gui.app.context import Context
from gui.views.table.dialogs.base import TableDialog
from gui.views.table.grid import Grid
from gui.widgets.basics import button, column, described, label, literal, row, scrolling
from gui.widgets.choices import choice

_PREVIEW_ROWS = 200
_MAX_ASSUMPTIONS = 20
_MAX_HEADER_LENGTH = 40
_ENCODINGS = {
    "ascii": "ASCII",
    "utf-8": "UTF-8",
    "utf-16": "UTF-16",
    "cp1252": "Windows-1252",
    "cp1250": "Central European",
    "cp1251": "Cyrillic",
    "cp1253": "Greek",
    "cp1254": "Turkish",
    "cp1255": "Hebrew",
    "cp1256": "Arabic",
    "mac_roman": "Mac Roman",
    "cp932": "Japanese (Shift JIS)",
    "gb18030": "Chinese (GB 18030)",
    "big5": "Chinese (Big5)",
    "cp949": "Korean",
}
_DECIMALS = {".": "Point", ",": "Comma"}
_DAY_ORDERS = {True: "Day first", False: "Month first"}
# Shown after a choice in the list, by option and value.
_EXAMPLES: dict[tuple[str, object], str] = {
    ("decimal", "."): "1,234.5",
    ("decimal", ","): "1.234,5",
    ("day_first", True): "31/01",
    ("day_first", False): "01/31",
}
_DOUBTFUL = {False: "Fit as data", True: "Exclude"}
_HEADERS = {True: "Column names", False: "Data"}


class PreviewDialog(TableDialog):
    chosen = Signal(object)

    def __init__(
        self,
        parent: QWidget,
        context: Context,
        reading: Reading,
        read: Callable[[ReadOptions], Loaded],
        path: Path | None,
    ) -> None:
        """`path` is the table's file, or None if `read` works from the table's own text."""
        super().__init__(parent, context.session, "How the table is read", "Apply")
        self._read, self._original, self._path = read, reading, path
        self._options = reading.options
        self._boxes: dict[str, tuple[QComboBox, dict[Any, str]]] = {}
        self._spins: dict[str, QSpinBox] = {}
        self._missing = described(
            QLineEdit(placeholderText="such as -200; 999"),
            "Missing codes",
            "Values that mean “no value”, besides NA, ? and the like. Separate them with "
            "semicolons.",
        )
        self._missing.setText("; ".join(reading.options.missing))
        self._missing.textEdited.connect(self._set_missing)
        self._grid = Grid(context.look, roles=False)
        self._grid.setAccessibleName("Preview")
        self._grid.header.menu_requested.connect(self._show_column_menu)
        self._grid.addAction("Column type", "Alt+Down", self._open_column_menu)
        self._notes = scrolling(column())
        self.lay_out(self._form(reading), self._notes, (self._grid, 1))
        available = self.screen().availableSize() * 0.9
        self.resize(available.boundedTo(QSize(context.look.px(780), context.look.px(560))))
        self._change(self._options)

    def accept(self) -> None:
        if self._options != self._original.options:
            self.chosen.emit(self._options)
        super().accept()

    def _form(self, reading: Reading) -> QGridLayout:
        fields: list[QWidget] = []
        if reading.sheets and self._path:
            fields.append(self._box("sheet", "Sheet", {name: name for name in reading.sheets}))
        if reading.encoding:
            tip = "The file's text encoding. Try another if accents look wrong."
            fields.append(self._box("encoding", "Encoding", _ENCODINGS, tip))
            self._show_headers(reading)
        if reading.separator is not None:
            names = {key: name.capitalize() for key, name in (SEPARATORS | {":": "colons"}).items()}
            fields.append(
                self._box(
                    "separator", "Separator", names, "The character that separates the cells."
                )
            )
        fields += [
            self._box("header", "First row", _HEADERS),
            self._spin(
                "skip_rows", "Skip at the top", "Rows above the column names, such as a title."
            ),
            self._spin("skip_footer", "Skip at the end", "Rows below the data, such as totals."),
            self._box("decimal", "Decimal mark", _DECIMALS),
            self._box("day_first", "Dates", _DAY_ORDERS),
            self._missing,
        ]
        if reading.options.exclude_doubtful is not None:
            tip = "Rows that may be a summary or another table."
            fields.append(self._box("exclude_doubtful", "Doubtful rows", _DOUBTFUL, tip))
        form = QGridLayout()
        for index, field in enumerate(fields):
            caption = label(field.accessibleName(), "muted")
            caption.setBuddy(field)
            form.addLayout(column(caption, field, spacing=1), *divmod(index, 4))
            form.setColumnStretch(index % 4, 1)
        return form

    def _box(self, key: str, name: str, texts: dict[Any, str], tip: str = "") -> QComboBox:
        if (given := getattr(self._options, key)) is not None:
            texts = {given: str(given)} | texts
        items = [("Automatic", None)]
        for value, text in texts.items():
            example = _EXAMPLES.get((key, value))
            items.append((f"{text}: {example}" if example else text, None))
        box = choice(name, items, tip)
        box.activated.connect(partial(self._set_choice, key))
        self._boxes[key] = box, texts
        return box

    def _show_headers(self, reading: Reading) -> None:
        """Show the decoded header beside each encoding, to help the user find the right one."""
        box, texts = self._boxes["encoding"]
        names = " ".join(self.table.names)
        if reading.encoding == "ascii" or not (self._path or not names.isascii()):
            return
        for index, (encoding, name) in enumerate(texts.items(), 1):
            header = None
            if self._path:
                header = header_in(self._path, encoding, reading.skip_rows)
            else:
                with suppress(ReadError):
                    header = recoded(names, reading.encoding or "", encoding)
            shown = " ".join((header or "(does not fit)")[:_MAX_HEADER_LENGTH].split())
            box.setItemText(index, f"{name}: {shown}")
        box.setSizeAdjustPolicy(box.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        box.view().setMinimumWidth(box.view().sizeHintForColumn(0) + self._grid.look.px(24))

    def _spin(self, key: str, name: str, tip: str) -> QSpinBox:
        spin = described(QSpinBox(minimum=-1, maximum=1_000_000), name, tip)
        spin.setSpecialValueText("Automatic")
        spin.valueChanged.connect(partial(self._set_count, key))
        self._spins[key] = spin
        return spin

    def _set_choice(self, key: str, index: int) -> None:
        self._set(key, [None, *self._boxes[key][1]][index])

    def _set_count(self, key: str, value: int) -> None:
        self._set(key, None if value < 0 else value)

    def _set_missing(self, text: str) -> None:
        self._set("missing", tuple(filter(None, map(str.strip, text.split(";")))))

    def _set(self, key: str, value: Any) -> None:
        options = replace(self._options, **{key: value})
        # These options change the column names, so per-column options no longer apply.
        if key in ("sheet", "encoding", "separator", "header", "skip_rows"):
            options = replace(options, columns=())
        self._change(options)

    def _change(self, options: ReadOptions) -> None:
        self._options, read = options, self._read
        for key, (box, texts) in self._boxes.items():
            box.setCurrentIndex([None, *texts].index(getattr(options, key)))
        for key, spin in self._spins.items():
            with QSignalBlocker(spin):
                spin.setValue(-1 if getattr(options, key) is None else getattr(options, key))
        self.set_status("Reading…")
        self.session.worker.submit(
            self.channel,
            lambda: read(replace(options, max_rows=_PREVIEW_ROWS)),
            self._show,
            self._show_error,
            task=None,
        )

    def _show(self, loaded: Loaded) -> None:
        table, reading = loaded.table, loaded.reading
        self._grid.widths.reset()
        self._grid.show_table(table, RowOrder(), ModelSpec())
        # The original reading covered every row, so its notes are the most complete.
        is_unchanged = self._options == self._original.options
        self._show_notes(self._original if is_unchanged else reading)
        for key, (box, texts) in self._boxes.items():
            found = (
                texts.get(getattr(reading, key, None))
                if getattr(self._options, key) is None
                else None
            )
            box.setItemText(0, f"Auto: {found}" if found else "Automatic")
        for key, spin in self._spins.items():
            if getattr(self._options, key) is None:
                spin.setSpecialValueText(f"Auto: {getattr(reading, key)}")
        rows = count(table.row_count, "row")
        shown = f"The first {rows}" if table.row_count == _PREVIEW_ROWS else rows
        since = ", as they were before your edits" * bool(
            self._path and self.session.document.edited
        )
        self.set_status(f"{shown} and {count(len(table.columns), 'column')}{since}.")
        self.confirm.setEnabled(True)

    def _show_error(self, error: SpringlineError) -> None:
        self._grid.show_table(Table(), RowOrder(), ModelSpec())
        self._notes.hide()
        self.set_status(str(error), "error")
        self.confirm.setEnabled(False)

    def _show_notes(self, reading: Reading) -> None:
        ambiguous = sorted(
            (n for n in reading.messages if n.choices), key=lambda n: not n.is_question
        )
        lines = []
        for note in ambiguous[:_MAX_ASSUMPTIONS]:
            buttons = (
                button(
                    choice_label(each.setting, as_action=not note.is_question),
                    partial(
                        self._use_options, reading.options.with_setting(note.column, each.setting)
                    ),
                    role="link",
                )
                for each in note.choices
            )
            lines.append(row((label(sentence(note), wrap=True), 1), *buttons))
        for given in reading.options.columns[:_MAX_ASSUMPTIONS]:
            others = tuple(each for each in reading.options.columns if each is not given)
            forget = partial(self._use_options, replace(reading.options, columns=others))
            text = label(f"{quoted(given.name)} is read as you chose.", wrap=True)
            lines.append(row((text, 1), button("Choose again", forget, role="link")))
        facts = sentences(note for note in reading.messages if not note.choices)
        lines += [row(label(text, wrap=True)) for text in facts]
        contents = QWidget()
        contents.setObjectName("contents")
        contents.setLayout(column(*lines, None, spacing=2))
        self._notes.setWidget(contents)
        self._notes.setFixedHeight(self._grid.look.px(min(88, 22 * len(lines))))
        self._notes.setVisible(bool(lines))

    def _use_options(self, options: ReadOptions) -> None:
        self._missing.setText("; ".join(options.missing))
        self._change(replace(options, max_rows=self._options.max_rows))

    def _open_column_menu(self) -> None:
        if self._grid.cells.table.columns:
            self._grid.header.open_menu(max(0, self._grid.currentIndex().column()))

    def _show_column_menu(self, position: int, point: QPoint) -> None:
        shown, menu = self._grid.cells.table.columns[position], QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)

        def add_actions(entries: Iterable[tuple[str, bool]]) -> None:
            menu.addSeparator()
            for setting, is_on in entries:
                options = self._options.with_setting(shown.name, setting)
                action = menu.addAction(
                    literal(choice_label(setting)), partial(self._change, options)
                )
                action.setCheckable(True)
                action.setChecked(is_on)

        add_actions((kind.value, kind is shown.kind) for kind in Kind)
        if shown.kind is Kind.NUMBER:
            add_actions(
                [("decimal-point", shown.decimal == "."), ("decimal-comma", shown.decimal == ",")]
            )
            units = [shown.unit, *related_units(shown.unit)[:3], ANY_UNIT] if shown.unit else []
            add_actions((f"unit:{unit}", unit == shown.unit) for unit in units if not shown.is_time)
        elif shown.kind is Kind.DATE:
            add_actions([("day-first", shown.day_first), ("month-first", not shown.day_first)])
        menu.popup(point)
