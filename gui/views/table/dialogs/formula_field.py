"""The field in which a formula is typed. It completes names, and underlines an error."""

import re
from collections.abc import Sequence

from PySide6.QtCore import QModelIndex, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QKeyEvent,
    QStandardItem,
    QStandardItemModel,
    QTextCharFormat,
    QTextCursor,
)
from PySide6.QtWidgets import QAbstractItemView, QCompleter, QPlainTextEdit, QTextEdit

from core.data.formulas.completion import Suggestion, suggestions, unfinished_name
from gui.widgets.look import Look, blend
from gui.widgets.system_keys import is_pressed

_KEY = Qt.Key
_ENTER = (_KEY.Key_Return, _KEY.Key_Enter)
_INSERTED = Qt.ItemDataRole.UserRole
_LINES = 2


class FormulaField(QPlainTextEdit):
    # Enter was pressed while no suggestion was on show.
    submitted = Signal()

    def __init__(self, look: Look, names: Sequence[str]) -> None:
        super().__init__(tabChangesFocus=True)
        self._look, self._names = look, names
        self.setAccessibleName("Formula")
        self.setFont(look.font(14))
        self.setStyleSheet(
            f"QPlainTextEdit {{ border: 1px solid {look.theme.border}; border-radius: 6px; }}"
            f"QPlainTextEdit:focus {{ border-color: {look.theme.accent}; }}"
        )
        self.setFixedHeight(_LINES * self.fontMetrics().lineSpacing() + look.px(14))
        self._model = QStandardItemModel(self)
        self.completer = QCompleter(self._model, self)
        self.completer.setWidget(self)
        self.completer.setMaxVisibleItems(10)
        self.completer.setCompletionMode(QCompleter.CompletionMode.UnfilteredPopupCompletion)
        self.completer.activated[QModelIndex].connect(self._insert)  # type: ignore[index]
        self._popup.setAccessibleName("Suggestions")
        # How many characters before the cursor a suggestion replaces.
        self._replaced = 0

    @property
    def _popup(self) -> QAbstractItemView:
        popup = self.completer.popup()
        assert popup is not None
        return popup

    def set_formula(self, text: str) -> None:
        self.setPlainText(text)
        self.moveCursor(QTextCursor.MoveOperation.End)

    def underline(self, span: tuple[int, int] | None) -> None:
        """Mark these characters. An empty span marks the character before it."""
        selections = []
        if span:
            text, style = self.toPlainText(), QTextCharFormat()
            theme, cursor = self._look.theme, QTextCursor(self.document())
            style.setUnderlineStyle(QTextCharFormat.UnderlineStyle.WaveUnderline)
            style.setUnderlineColor(QColor(theme.error))
            style.setBackground(blend(theme.card, theme.error, 0.18))
            cursor.setPosition(_qt_length(text[: max(0, min(span[0], span[1] - 1))]))
            cursor.setPosition(_qt_length(text[: span[1]]), QTextCursor.MoveMode.KeepAnchor)
            selection = QTextEdit.ExtraSelection()
            selection.cursor, selection.format = cursor, style
            selections.append(selection)
        self.setExtraSelections(selections)

    def list_columns(self) -> None:
        self._offer(suggestions("", self._names, functions=False), "")

    def list_functions(self) -> None:
        self._offer(suggestions("", ()), "")

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key = event.key()
        if self._popup.isVisible() and key in (*_ENTER, _KEY.Key_Tab, _KEY.Key_Escape):
            # The completer acts on these.
            event.ignore()
        elif key in _ENTER:
            self.submitted.emit()
        elif is_pressed(event, "Ctrl+Space"):
            self._complete(is_asked=True)
        else:
            before = self.toPlainText()
            super().keyPressEvent(event)
            if self.toPlainText() != before:
                self._complete(is_asked=False)
            elif key in (_KEY.Key_Left, _KEY.Key_Right, _KEY.Key_Home, _KEY.Key_End):
                self._popup.hide()

    def focusNextPrevChild(self, forwards: bool) -> bool:
        return not self._popup.isVisible() and super().focusNextPrevChild(forwards)

    def _complete(self, *, is_asked: bool) -> None:
        cursor = self.textCursor()
        cursor.setPosition(0, QTextCursor.MoveMode.KeepAnchor)
        typed = unfinished_name(cursor.selection().toPlainText())
        found = suggestions(typed, self._names) if typed or is_asked else []
        # After a whole name, Enter should confirm the formula.
        is_whole = any(each.inserted.casefold() == typed.casefold() for each in found)
        self._offer([] if is_whole and not is_asked else found, typed)

    def _offer(self, found: Sequence[Suggestion], typed: str) -> None:
        popup, self._replaced = self._popup, _qt_length(typed)
        if not found:
            popup.hide()
            return
        self._model.clear()
        for each in found:
            item = QStandardItem(re.sub(r"\s+", " ", each.shown))
            item.setData(each.inserted, _INSERTED)
            self._model.appendRow(item)
        self.setFocus()
        place = self.cursorRect()
        wanted = popup.sizeHintForColumn(0) + self._look.px(28)
        place.setWidth(min(max(wanted, self._look.px(160)), self.width()))
        place.translate(0, self._look.px(4))
        self.completer.complete(place)
        popup.setCurrentIndex(self.completer.completionModel().index(0, 0))

    def _insert(self, index: QModelIndex) -> None:
        cursor = self.textCursor()
        if self._replaced:
            cursor.setPosition(cursor.position() - self._replaced, QTextCursor.MoveMode.KeepAnchor)
        cursor.insertText(index.data(_INSERTED))
        self.setTextCursor(cursor)


def _qt_length(text: str) -> int:
    """Qt counts UTF-16 units."""
    return len(text.encode("utf-16-le", "surrogatepass")) // 2
