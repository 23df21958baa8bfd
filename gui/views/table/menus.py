"""The table's actions, with their shortcuts, Edit menu items and context menus."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject, QPoint, Qt
from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QApplication, QLineEdit, QMenu

from core.data.table import Kind, RowUse
from core.model.design.rows import RowState
from core.present.table_changes import changes_line
from core.present.table_use import ROLE_MEANINGS, Role
from core.project.editing.formulas import USUAL_FORMULAS
from gui.app.commands import Commands, Keys, Menu
from gui.views.table.actions import Actions
from gui.views.table.clipboard import Clipboard
from gui.views.table.editor import Editor

_STANDARD = QKeySequence.StandardKey
_ROLES = {
    Role.TARGET: "&Target y: the column to predict",
    Role.INPUT: "&Input x: predict from it",
    Role.WEIGHTS: "Row &weights",
    Role.UNUSED: "&Not used",
}
_KINDS = {Kind.NUMBER: "&Number", Kind.DATE: "&Date", Kind.TEXT: "&Text (categories)"}
# The context menus, as action keys. An empty key is a separator.
_COPYING = ("cut", "copy", "copy_names", "paste", "clear")
CHANGES_MENU = ("next_change", "", "put_back", "put_back_all", "delete_added", "", "accept")
_CHANGES, _USUAL = "Changes", "Common formulas"
_ROW_MENU = ("insert_rows", "delete_rows", "", "exclude", "hold_out", "include", "condition")
_COLUMN_MENU = (
    *(f"role_{role.name.lower()}" for role in Role),
    *("roles", "", "sort_up", "sort_down", "unsort", ""),
    *("usual", "edit_formula", "replace_formula", "fitted", ""),
    *("rename", "type", "insert_column", "delete_columns", "", "stack", "transpose"),
)


class Menus(QObject):
    def __init__(self, commands: Commands, editor: Editor, clipboard: Clipboard) -> None:
        super().__init__(editor)
        self._commands, self._editor, self._clipboard = commands, editor, clipboard
        self._grid, self._handlers = editor.grid, Actions(editor)
        self.actions: dict[str, QAction] = {}
        # The conditions under which each action is enabled.
        self._needs: dict[str, set[str]] = {}
        self._add_cell_commands()
        self._add_row_commands()
        self._add_column_commands()
        self._add_formula_commands()
        self._add_change_commands()
        grid = self._grid
        for widget, show in (
            (grid, self._show_cell_menu),
            (grid.row_header, self._show_row_menu),
            (grid.header, self._show_header_menu),
        ):
            widget.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
            widget.customContextMenuRequested.connect(show)
        grid.header.menu_requested.connect(self._show_column_menu)
        grid.header.rename_requested.connect(self.actions["rename"].trigger)
        grid.formula_requested.connect(self._handlers.write_formula)
        # Queued, so that the cell's editor has closed by then.
        editor.formula_typed.connect(self._write_formula, Qt.ConnectionType.QueuedConnection)
        grid.selectionModel().currentChanged.connect(self._update)
        editor.changed.connect(self._update)
        self._update()

    def _add(
        self,
        menu: str,
        group: int,
        key: str,
        text: str,
        run: Callable[[], object],
        needs: str = "",
        *keys: Keys,
        tip: str = "",
    ) -> QAction:
        def commit_and_run() -> None:
            # What is being typed may add a row. The Edit menu's own commands act on that text.
            if menu == Menu.EDIT or self._grid.close_cell_editor():
                run()

        action = self._commands.add(
            f"table.{key}", text, commit_and_run, menu=menu, group=group, keys=keys, tip=tip
        )
        # The shortcuts apply only while the grid has the focus, since other widgets use them too.
        action.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        self._grid.addAction(action)
        self.actions[key], self._needs[key] = action, set(needs.split())
        return action

    def _add_cell_commands(self) -> None:
        add, clipboard = partial(self._add, Menu.EDIT, 1), self._clipboard
        cut = _line_edit_or_table(QLineEdit.cut, partial(clipboard.copy, cut=True))
        add("cut", "Cu&t", cut, "write", _STANDARD.Cut)
        add(
            "copy", "&Copy", _line_edit_or_table(QLineEdit.copy, clipboard.copy), "", _STANDARD.Copy
        )
        with_names = partial(clipboard.copy, names=True)
        add("copy_names", "Copy with column &names", with_names, "cells", "Ctrl+Shift+C")
        tip = "Copy 2,5 rather than 2.5, for a spreadsheet that expects it"
        commas = add("commas", "Copy decimal co&mmas", self._choose_decimal, tip=tip)
        commas.setCheckable(True)
        commas.setChecked(clipboard.decimal == ",")
        add(
            "paste",
            "&Paste",
            _line_edit_or_table(QLineEdit.paste, clipboard.paste),
            "write",
            _STANDARD.Paste,
        )
        new = add("paste_new", "Paste as ne&w table", clipboard.paste_as_new, "", "Ctrl+Shift+V")
        new.setShortcutContext(Qt.ShortcutContext.WindowShortcut)
        add("clear", "C&lear cells", self._handlers.clear, "write cells", "Del", "Backspace")
        select_all = _line_edit_or_table(QLineEdit.selectAll, self._grid.selectAll)
        add("select_all", "Select &all", select_all, "", _STANDARD.SelectAll)

    def _add_row_commands(self) -> None:
        self._commands.submenu(Menu.ROWS, "R&ows", menu=Menu.EDIT, group=2)
        add, handlers = partial(self._add, Menu.ROWS), self._handlers
        add(
            0,
            "add_row",
            "&Add row",
            handlers.add_row,
            "write table",
            tip="Type a new row at the end",
        )
        add(0, "insert_rows", "&Insert rows above", handlers.insert_rows, "write table", "Ctrl+I")
        tip = "Delete the selected rows"
        add(
            0,
            "delete_rows",
            "&Delete rows",
            handlers.delete_rows,
            "write rows",
            "Ctrl+Del",
            tip=tip,
        )
        for key, text, use, keys, tip in (
            (
                "exclude",
                "&Exclude from the fit",
                RowUse.EXCLUDED,
                "Ctrl+K",
                "Keep the rows in the table, but leave them out of the fit",
            ),
            (
                "hold_out",
                "&Hold out for validation",
                RowUse.HELD_OUT,
                "Ctrl+L",
                "Use the rows to test the model, not to train it",
            ),
            (
                "include",
                "I&nclude in the fit",
                RowUse.INCLUDED,
                "Ctrl+Shift+K",
                "Use the rows to train the model",
            ),
        ):
            add(1, key, text, partial(handlers.mark_rows, use), "write rows", keys, tip=tip)
        add(1, "condition", "Exclude or select by &condition…", handlers.choose_rows, "write table")
        for key, text, state in (
            ("excluded", "Select e&xcluded rows", RowState.EXCLUDED),
            ("held_out", "Select held-&out rows", RowState.VALIDATION),
            ("skipped", "Select &skipped rows", RowState.SKIPPED),
        ):
            add(2, key, text, partial(handlers.select_rows, state), "table")

    def _add_column_commands(self) -> None:
        self._commands.submenu(Menu.COLUMNS, "Column&s", menu=Menu.EDIT, group=2)
        add, handlers = partial(self._add, Menu.COLUMNS), self._handlers
        roles, kinds = QActionGroup(self), QActionGroup(self)
        for role, text in _ROLES.items():
            needs = "column" + " numbers" * (role is Role.WEIGHTS)
            run = partial(handlers.set_role, role)
            action = add(0, f"role_{role.name.lower()}", text, run, needs, tip=ROLE_MEANINGS[role])
            roles.addAction(action).setCheckable(True)
        tip = "Choose the target and tick the inputs in a list of all columns"
        show_model = self._commands["model"].trigger
        add(0, "roles", "&Choose target and inputs…", show_model, "table", tip=tip)
        add(1, "sort_up", "Sort &ascending", partial(handlers.sort, descending=False), "column")
        add(1, "sort_down", "Sort d&escending", partial(handlers.sort, descending=True), "column")
        add(1, "unsort", "&Original order", partial(self._editor.sort, None), "sorted")
        add(2, "rename", "&Rename column…", handlers.rename_column, "write column")
        self.actions["type"] = self._commands.submenu(
            Menu.COLUMN_TYPE, "Column t&ype", menu=Menu.COLUMNS, group=2
        ).menuAction()
        self._needs["type"] = {"write", "column"}
        for kind, text in _KINDS.items():
            run = partial(handlers.retype_column, kind)
            action = self._add(Menu.COLUMN_TYPE, 0, f"type_{kind}", text, run, "write column")
            kinds.addAction(action).setCheckable(True)
        add(2, "add_column", "Add col&umn", handlers.add_column, "write", tip="Add an empty column")
        add(
            2, "insert_column", "Insert column to the &left", handlers.insert_column, "write column"
        )
        add(2, "delete_columns", "&Delete column", handlers.delete_columns, "write column")
        add(5, "column_menu", "Column &menu", self._open_column_menu, "column", "Alt+Down")

    def _add_formula_commands(self) -> None:
        add, handlers = partial(self._add, Menu.COLUMNS), self._handlers
        tip = "Add a column that is computed from others"
        add(3, "add_formula", "Add &formula…", handlers.add_formula, "write table", tip=tip)
        self.actions["usual"] = self._commands.submenu(
            _USUAL, "New column from t&his one", menu=Menu.COLUMNS, group=3
        ).menuAction()
        self._needs["usual"] = {"write", "numbers"}
        for key, usual in USUAL_FORMULAS.items():
            run = partial(handlers.add_usual_formula, key)
            tip = usual.formula.format("x")
            self._add(_USUAL, 0, f"usual_{key}", usual.label, run, f"write {usual.kind}", tip=tip)
        self._add(_USUAL, 1, "usual_other", "Other formula…", handlers.add_formula, "write table")
        add(3, "edit_formula", "Edit formula…", handlers.edit_formula, "write formula")
        text = "Re&place formula by values"
        add(3, "replace_formula", text, handlers.replace_formula, "write formula")
        text, tip = "Add fitted &values and residuals", "Add two columns from the current fit"
        add(3, "fitted", text, handlers.add_fitted_columns, "write table", tip=tip)
        tip = "Combine several columns, such as replicates or years, into one"
        add(4, "stack", "Stac&k columns…", handlers.stack_columns, "write table", tip=tip)
        tip = "Swap the rows and columns"
        add(4, "transpose", "Transpose ta&ble", handlers.transpose, "write table", tip=tip)

    def _write_formula(self, position: int, text: str) -> None:
        self._handlers.write_formula(position, text)

    def _add_change_commands(self) -> None:
        self._commands.submenu(_CHANGES, "Chan&ges", menu=Menu.EDIT, group=2)
        add, handlers = partial(self._add, _CHANGES), self._handlers
        add(
            0,
            "next_change",
            "Go to the &next change",
            handlers.go_to_next_change,
            "marks",
            "Ctrl+J",
        )
        tip = "Restore the file's values in the selected cells"
        add(1, "put_back", "Put &back", handlers.put_back, "changed_selection", "Ctrl+B", tip=tip)
        add(1, "put_back_all", "Put back &all cells", handlers.put_back_all, "changed")
        add(1, "delete_added", "&Delete added rows", handlers.delete_added_rows, "added")
        tip = (
            "Keep the changes and discard the original values, so they are not saved in the project"
        )
        add(2, "accept", "A&ccept all changes", handlers.accept_changes, "differs", tip=tip)

    def _update(self) -> None:
        session, cells = self._editor.session, self._grid.cells
        position = self._grid.currentIndex().column()
        column = cells.table.columns[position] if 0 <= position < len(cells.table.columns) else None
        conditions = {
            "write": not session.is_read_only,
            "table": cells.table.columns,
            "rows": len(session.selection),
            "cells": len(session.selection) or self._grid.ranges(),
            "column": column is not None,
            "numbers": column is not None and column.kind is not Kind.TEXT,
            **{str(kind): column is not None and column.kind is kind for kind in Kind},
            "formula": column is not None and column.formula,
            "sorted": cells.order.column is not None,
            "changed": (changed := cells.marks_changes and cells.table.changed_count),
            "added": (added := cells.marks_changes and len(cells.table.added_rows)),
            "marks": changed or added,
            "differs": cells.marks_changes and changes_line(cells.table),
            "changed_selection": self._editor.has_changed_selection(),
        }
        for key, action in self.actions.items():
            is_possible = all(conditions[need] for need in self._needs[key])
            # These are not even listed for a column that they do not suit.
            if not self._needs[key].isdisjoint({"formula", *Kind}):
                action.setVisible(is_possible)
            action.setEnabled(is_possible)
        if column is not None:
            self.actions[f"role_{cells.role(position).name.lower()}"].setChecked(True)
            self.actions[f"type_{column.kind}"].setChecked(True)
        several = len(self._editor.selected_positions()) > 1
        self.actions["delete_columns"].setText("&Delete columns" if several else "&Delete column")

    def _choose_decimal(self) -> None:
        self._clipboard.decimal = "," if self.actions["commas"].isChecked() else "."

    def _show_cell_menu(self, point: QPoint) -> None:
        columns = self._commands.menus[Menu.COLUMNS]
        menu = self.popup((*self._cell_keys(), "", *_ROW_MENU, ""))
        menu.addMenu(columns)
        menu.popup(self._grid.viewport().mapToGlobal(point))

    def _show_row_menu(self, point: QPoint) -> None:
        grid = self._grid
        view_row = grid.row_header.logicalIndexAt(point)
        row = grid.cells.row_at(view_row)
        if row is None or not grid.cells.is_row_selected(row):
            grid.row_header.section_selected.emit(view_row, False)
        self.popup((*self._cell_keys(), "", *_ROW_MENU)).popup(grid.row_header.mapToGlobal(point))

    def _cell_keys(self) -> tuple[str, ...]:
        return (*_COPYING, "put_back") if self.actions["put_back"].isEnabled() else _COPYING

    def _show_header_menu(self, point: QPoint) -> None:
        header = self._grid.header
        if (position := header.logicalIndexAt(point)) >= 0:
            self._show_column_menu(position, header.mapToGlobal(point))

    def _open_column_menu(self) -> None:
        self._grid.header.open_menu(self._grid.currentIndex().column())

    def _show_column_menu(self, position: int, point: QPoint) -> None:
        self._grid.set_current_column(position)
        self._update()
        self.popup(_COLUMN_MENU).popup(point)

    def popup(self, keys: tuple[str, ...]) -> QMenu:
        menu = QMenu(self._grid)
        menu.setToolTipsVisible(True)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        for key in keys:
            if key:
                menu.addAction(self.actions[key])
            else:
                menu.addSeparator()
        return menu


def _line_edit_or_table(
    in_field: Callable[[QLineEdit], object], in_table: Callable[[], object]
) -> Callable[[], object]:
    """An action for the focused line edit if there is one, and otherwise for the table."""

    def run() -> object:
        focus = QApplication.focusWidget()
        return in_field(focus) if isinstance(focus, QLineEdit) else in_table()

    return run
