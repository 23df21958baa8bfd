"""The table editor, driven by keys and mouse."""

import random
from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QPoint, QRect, Qt
from PySide6.QtGui import QColor, QPainter
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QDialog, QLineEdit, QMenu, QMessageBox

from core.data.cells import parse_column
from core.data.display import Display
from core.data.table import Kind, RowUse, Table
from core.model.design.spec import HoldOut, Input, ModelSpec, Validation
from core.project.document import Document
from core.project.pinned import fit_pinned
from core.project.sources.samples import SAMPLES
from core.project.storage.integrity import flaws
from gui.views.table.delegate import cell_font
from gui.views.table.name_lines import name_lines, narrowest_width
from gui.widgets.dialogs import Answer
from tests.gui.views.test_fit_view import at as pixel_at
from tests.gui.views.test_fit_view import drag

FLATS = {"Floor": [0, 1, 2, 3, 4], "Price": [0.4, 0.7, 1.1, 1.4, 1.65]}
CTRL, SHIFT, NONE = Qt.ControlModifier, Qt.ShiftModifier, Qt.NoModifier


class Sheet:
    def __init__(self, app):
        self.app, self.session, self.grid = app, app.session, app.find("Data table")
        self.said = []
        app.session.announced.connect(self.said.append)
        app.open(FLATS)

    def centre(self, place, position):
        index = self.grid.model().index(place, position)
        self.grid.scrollTo(index)
        return self.grid.visualRect(index).center()

    def click(self, place, position, modifier=NONE):
        self.grid.setFocus()
        QTest.mouseClick(
            self.grid.viewport(), Qt.LeftButton, modifier, self.centre(place, position)
        )

    def press(self, *keys, modifier=NONE):
        for key in keys:
            QTest.keyClick(QApplication.focusWidget(), key, modifier)
            self.app.settle()

    def type(self, text):
        self.press(*({"\t": Qt.Key_Tab, "\n": Qt.Key_Return}.get(key, key) for key in text))

    def paste(self, text):
        QApplication.clipboard().setText(text)
        self.press(Qt.Key_V, modifier=CTRL)

    def pick(self, *texts):
        """Click through the menu that is open."""
        for text in texts:
            menu = QApplication.activePopupWidget()
            [action] = [a for a in menu.actions() if a.text().replace("&", "").startswith(text)]
            assert action.isEnabled()
            QTest.mouseClick(menu, Qt.LeftButton, pos=menu.actionGeometry(action).center())
            if action.menu():
                self.app.qtbot.waitUntil(action.menu().isVisible)
        self.app.settle()
        self.refocus()

    def refocus(self):
        window = self.dialog or self.app.window
        window.activateWindow()
        self.app.qtbot.waitUntil(window.isActiveWindow)

    def column_menu(self, position, *texts):
        header = self.grid.horizontalHeader()
        self.centre(0, position)
        QTest.mouseClick(header.viewport(), Qt.LeftButton, pos=header.chip(position).center())
        self.pick(*texts)

    def shown(self, position, role=Qt.DisplayRole):
        model = self.grid.model()
        return [model.index(at, position).data(role) for at in range(self.session.table.row_count)]

    def values(self, name):
        return self.session.table[name].values.tolist()

    def background(self, place, position):
        area = self.grid.visualRect(self.grid.model().index(place, position))
        return self.grid.viewport().grab().toImage().pixelColor(area.topLeft() + QPoint(12, 3))

    @property
    def dialog(self):
        return next((d for d in self.app.window.findChildren(QDialog) if d.isVisible()), None)

    @property
    def count(self):
        return " ".join(self.app.find("Rows used").text().split())


@pytest.fixture
def sheet(app):
    yield Sheet(app)
    QApplication.clipboard().clear()


def empty_document():
    table = Table((parse_column("x", []), parse_column("y", [])))
    return Document(table, ModelSpec("y", (Input("x"),)))


def test_typing_edits_a_cell_refits_and_moves_down(sheet, app):
    sheet.click(1, 1)
    sheet.type("0,9\n1.2\n")
    assert sheet.values("Price") == [0.4, 0.9, 1.2, 1.4, 1.65]
    expected = np.polyfit(FLATS["Floor"], sheet.values("Price"), 1)[::-1]
    np.testing.assert_allclose(app.coefficients, expected)
    assert app.session.selection.tolist() == [3]


def test_a_table_is_typed_from_nothing(sheet, app):
    app.session.open(empty_document())
    sheet.type("1\t3\n2\t5\t3\t7\n")
    assert (sheet.values("x"), sheet.values("y")) == ([1, 2, 3], [3, 5, 7])
    np.testing.assert_allclose(app.coefficients, [1, 2])
    assert sheet.count == "3 rows"


def test_a_column_learns_the_decimal_comma_from_what_is_typed(sheet):
    sheet.click(0, 1)
    sheet.type("1,125\n")
    assert sheet.said[-1] == "“1,125” was read as 1125."
    sheet.type("0,4\n1,125\n")
    assert sheet.values("Price")[:3] == [1125, 0.4, 1.125]


def test_clicking_elsewhere_keeps_what_was_typed(sheet, app):
    sheet.click(5, 0)
    sheet.type("9")
    QTest.mouseClick(sheet.grid.viewport(), Qt.LeftButton, pos=sheet.centre(1, 1))
    assert sheet.values("Floor") == [0, 1, 2, 3, 4, 9]
    assert app.session.selection.tolist() == [1]
    assert app.session.undo_stack.count() == 1


def test_row_numbers_select_rows_and_a_picked_point_is_copied(sheet, app):
    numbers = sheet.grid.verticalHeader().viewport()
    for place, modifier in ((0, NONE), (1, SHIFT), (3, CTRL)):
        QTest.mouseClick(numbers, Qt.LeftButton, modifier, QPoint(5, sheet.centre(place, 0).y()))
    assert app.session.selection.tolist() == [0, 1, 3]
    app.session.select([2, 4])
    sheet.press(Qt.Key_C, modifier=CTRL)
    assert [line[0] for line in QApplication.clipboard().text().splitlines()] == ["2", "4"]


@pytest.mark.parametrize(
    "times",
    [
        ["2026-03-02 08:10", "2026-03-03 00:00"],
        ["2026-03-02", "2026-03-03"],
        ["2026-03-02 08:10:30", "2026-03-03 09:00:00"],
    ],
)
def test_times_are_shown_to_the_minute_unless_one_has_seconds(times):
    display = Display(parse_column("When", times))
    assert [display.text(row) for row in range(2)] == times


def test_escape_keeps_the_old_value(sheet, app):
    sheet.click(0, 1)
    sheet.type("9")
    sheet.press(Qt.Key_Escape)
    assert sheet.values("Price") == FLATS["Price"]
    assert not app.session.undo_stack.count()


def test_typos_are_kept_and_flagged_and_later_entries_stay_in_their_columns(sheet, app):
    sheet.click(5, 0)
    sheet.type("5o\t2\n6\t2.3\n7k\t2.6\n")
    floor = app.session.table["Floor"]
    assert [floor.is_stray(row) for row in (5, 6, 7)] == [True, False, True]
    assert sheet.shown(0)[5:] == ["5o", "6", "7k"]
    assert sheet.values("Price")[5:] == [2, 2.3, 2.6]
    assert "“7k” is not a number" in sheet.said[-1]
    slope, intercept = np.polyfit([*FLATS["Floor"], 6], [*FLATS["Price"], 2.3], 1)
    assert app.coefficients == pytest.approx([intercept, slope])
    sheet.click(5, 0)
    sheet.type("5\n")
    assert sheet.shown(0)[5] == "5" and not app.session.table["Floor"].is_stray(5)


def test_words_typed_first_in_a_new_table_name_its_columns(sheet, app):
    app.context.commands["new"].trigger()
    app.settle()
    sheet.type("Height\tArm span\n150\t152\n170\t174\n")
    assert (sheet.values("Height"), sheet.values("Arm span")) == ([150, 170], [152, 174])
    assert app.coefficients == pytest.approx([-13, 1.1])


def test_pasted_rows_go_under_their_own_names_and_other_columns_are_added(sheet, app):
    sheet.click(5, 0)
    sheet.paste("Street\tPrice\tFloor\nElm\t2\t5\nOak\t2.3\t6\n")
    assert list(app.session.table.names) == ["Floor", "Price", "Street"]
    assert sheet.values("Floor")[5:] == [5, 6] and sheet.values("Price")[5:] == [2, 2.3]
    assert sheet.shown(2)[5:] == ["Elm", "Oak"]


def test_the_editor_has_full_precision_and_leaving_it_changes_nothing(sheet, app):
    app.open({"x": [1 / 3, 2, 30], "y": [1, 2, 4]})
    assert sheet.shown(0) == ["0.333", "2.000", "30.000"]
    sheet.click(0, 0)
    sheet.press(Qt.Key_F2)
    assert QApplication.focusWidget().text() == "0.3333333333333333"
    sheet.type("\n")
    assert not app.session.undo_stack.count()


def test_an_entry_under_way_does_not_land_in_another_document(sheet, app):
    sheet.click(0, 0)
    sheet.type("99")
    app.open({"a": [1, 2, 3], "b": [1, 2, 4]})
    assert sheet.values("a") == [1, 2, 3]


def test_roles_are_chosen_from_the_header(sheet, app):
    app.open({"a": [1, 2, 3, 5], "b": [2, 1, 4, 4], "c": [1, 2, 4, 9]})
    sheet.column_menu(0, "Target")
    assert (app.session.document.spec.target, app.session.document.spec.features) == (
        "a",
        ("b", "c"),
    )
    sheet.column_menu(1, "Not used")
    sheet.column_menu(2, "Row weights")
    sheet.column_menu(1, "Input")
    model = sheet.grid.model()
    assert [model.headerData(at, Qt.Horizontal, Qt.AccessibleTextRole) for at in range(3)] == [
        "a, number, target",
        "b, number, input",
        "c, number, weights",
    ]


def test_a_wide_table_opens_on_its_target_with_no_column_cut_in_two(sheet, app):
    app.open({name: [1.25, 2, 4] for name in "abcdefghij"})
    grid = sheet.grid
    assert grid.columnViewportPosition(grid.columnAt(0)) == 0
    assert grid.columnAt(grid.viewport().width() - 1) == 9


def test_resizing_the_window_cuts_no_column_in_two(sheet, app):
    app.open({f"{name} in millimetres": [1.25, 2, 4] for name in "abcdefghij"})
    grid = sheet.grid
    grid.horizontalScrollBar().setValue(4)
    for width in (1024, 1150, 1400):
        app.window.resize(width, 720)
        app.settle()
        assert grid.columnViewportPosition(4) == 0


def visible_columns(grid):
    return [
        name
        for position, name in enumerate(grid.cells.table.names)
        if grid.columnViewportPosition(position) >= 0
        and grid.columnViewportPosition(position) + grid.columnWidth(position)
        <= grid.viewport().width()
    ]


def test_the_models_columns_are_in_view_and_a_new_one_comes_into_view(sheet, app):
    values = np.random.default_rng(0).normal(size=(200, 30)).round(1)
    columns = {f"c{at}": each for at, each in enumerate(values)}
    app.open(columns, target="c100", features=["c3", "c101", "c102"])
    for width in (1280, 1500):
        app.window.resize(width, 720)
        app.settle()
        assert {"c100", "c101", "c102"} <= set(visible_columns(sheet.grid))
    app.session.edit("Add", spec=app.session.document.spec.with_input(Input("c150")))
    assert "c150" in visible_columns(sheet.grid)


@pytest.mark.parametrize(
    ("name", "lines"),
    [
        ("flipper_length_mm", ["flipper_", "length_mm"]),
        ("Floor area (m²)", ["Floor", "area (m²)"]),
        ("SepalLength", ["Sepal", "Length"]),
        ("PM2.5", ["PM2.5"]),
    ],
)
def test_a_long_name_wraps_between_its_words(app, name, lines):
    metrics = app.window.fontMetrics()
    assert name_lines(name, metrics, narrowest_width(name, metrics)) == lines
    assert name_lines(name, metrics, 1000) == [name]


def test_a_text_column_becomes_the_target_of_a_logistic_model(sheet, app):
    app.open({"x": [1, 2, 3, 5], "y": [2, 1, 4, 4], "sold": ["no", "yes", "no", "yes"]})
    sheet.column_menu(2, "Target")
    assert (app.session.document.spec.target, app.session.document.spec.loss) == (
        "sold",
        "logistic",
    )


def test_a_change_of_kind_leaves_the_pinned_model_alone(sheet, app):
    app.session.edit("Pin", pinned_spec=app.session.document.spec)
    before = app.coefficients
    sheet.column_menu(0, "Column type", "Text")
    pinned = fit_pinned(app.session.table, app.session.document.pinned_spec)
    np.testing.assert_allclose(pinned.coefficients, before)


def corner_is_marked(sheet, place, position):
    area = sheet.grid.visualRect(sheet.grid.model().index(place, position))
    colour = sheet.grid.viewport().grab().toImage().pixelColor(area.topRight() + QPoint(-1, 1))
    return colour == QColor(sheet.app.context.look.theme.accent)


def test_a_changed_cell_is_marked_shows_its_original_and_is_put_back(sheet, app):
    sheet.column_menu(1, "Sort descending")
    sheet.click(0, 1)
    sheet.type("9\n")
    assert [corner_is_marked(sheet, place, 1) for place in (0, 2)] == [True, False]
    assert app.find("Changes to the file").text() == "1 cell changed"
    assert "Changed from “1.65”" in sheet.shown(1, Qt.ToolTipRole)[0]
    sheet.press(Qt.Key_J, modifier=CTRL)
    assert app.find("Changes to the file").text() == "Changed from “1.65”."
    app.click("Put back")
    assert sheet.values("Price") == FLATS["Price"] and not corner_is_marked(sheet, 0, 1)
    with pytest.raises(LookupError):
        app.find("Changes to the file")
    app.session.undo_stack.undo()
    assert corner_is_marked(sheet, 0, 1)


def test_a_selection_or_everything_is_put_back(sheet, app):
    sheet.click(3, 0)
    sheet.paste("30\t31\n40\t41\n50\t51")
    sheet.click(0, 0)
    sheet.press(Qt.Key_Delete)
    sheet.click(3, 0)
    sheet.click(4, 0, SHIFT)
    sheet.press(Qt.Key_B, modifier=CTRL)
    assert sheet.values("Floor")[3:] == [3, 4, 50]
    assert app.find("Changes to the file").text() == "3 cells changed, 1 row added"
    assert "Added" in sheet.shown(0, Qt.ToolTipRole)[5]
    for choice in ("Put back all", "Delete added"):
        app.click("Changes ▾")
        sheet.pick(choice)
    assert {name: sheet.values(name) for name in FLATS} == FLATS


def test_a_dragged_point_keeps_its_first_value(sheet, app):
    app.click("Move points")
    plot = app.window.fit_view.plot
    drag(plot, pixel_at(plot, 2, 1.1), pixel_at(plot, 2, 0.6))
    assert "Changed from “1.1”" in sheet.shown(1, Qt.ToolTipRole)[2]
    assert app.session.table.changed_count == 1
    app.click("Put back")
    assert sheet.values("Price") == FLATS["Price"]


def test_a_table_pasted_over_a_sample_is_the_users_own(sheet, app):
    app.open(SAMPLES[0].open())
    sheet.click(0, 0)
    sheet.paste("Load\tLength\n1\t2\n2\t4.5\n3\t6\n")
    plot = app.window.fit_view.plot
    drag(plot, pixel_at(plot, 2, 4.5), pixel_at(plot, 2, 3))
    assert sheet.values("Length") == [2, 4.5, 6] and app.find("Move points")
    assert (app.session.document.title, app.session.document.notes) == ("Pasted table", "")
    sheet.click(0, 0)
    sheet.type("7\n")
    assert corner_is_marked(sheet, 0, 0)
    app.session.undo_stack.setIndex(0)
    assert not app.session.is_own_data and app.session.document.notes == SAMPLES[0].hint


def test_changes_to_a_sample_or_a_new_table_are_not_marked(sheet, app):
    for document in (SAMPLES[1].open(), empty_document()):
        app.open(document)
        sheet.click(0, 0)
        sheet.type("77\n")
        assert app.session.table.columns[0].values[0] == 77 and not corner_is_marked(sheet, 0, 0)
        with pytest.raises(LookupError):
            app.find("Changes to the file")


def test_a_large_table_grows_before_the_entry_is_made(sheet, app, monkeypatch):
    x = np.arange(300_000.0)
    app.open({"x": x, "y": x % 7})
    sheet.click(len(x), 0)
    app.settle()
    with monkeypatch.context() as patch:
        patch.delattr("core.project.editing.changes.with_blank_row")
        sheet.type("0,5\t3\n7\t4\n")
    assert (sheet.values("x")[-3:], sheet.values("y")[-3:]) == ([299_999, 0.5, 7], [0, 3, 4])
    app.session.undo_stack.setIndex(0)
    assert sheet.values("x") == x.tolist()


def test_rows_are_skipped_excluded_and_held_out(sheet, app):
    cells = ["1", "2", "<b>oak", "4", "5", "7", "8"]
    app.open(Document(Table((parse_column("x", cells), parse_column("y", list("1234567"))))))
    sheet.click(0, 0)
    sheet.press(Qt.Key_K, modifier=CTRL)
    sheet.click(1, 0)
    sheet.press(Qt.Key_L, modifier=CTRL)
    assert sheet.count == "4 of 7 rows used"
    assert "1 held out, 1 skipped, 1 excluded" in app.find("Rows used").toolTip()
    tips = sheet.shown(0, Qt.ToolTipRole)
    assert "Excluded" in tips[0] and "Held out" in tips[1]
    assert "“&lt;b&gt;oak” is not a number" in tips[2] and "Skipped" in tips[2]
    sheet.press(Qt.Key_Escape)
    assert len({sheet.background(place, 0).name() for place in range(4)}) == 4
    sheet.press(Qt.Key_A, modifier=CTRL)
    sheet.press(Qt.Key_K, modifier=CTRL | SHIFT)
    assert sheet.count == "6 of 7 rows used"


def test_rows_are_excluded_by_a_condition(sheet, app):
    app.context.commands["table.condition"].trigger()
    dialog = sheet.dialog
    app.choose("Column", "Price", dialog)
    QTest.keyClicks(app.find("Value", QLineEdit, dialog), "1,2")
    assert app.find("Outcome", within=dialog).text() == "True for 2 of 5 rows."
    app.click("Exclude", dialog)
    assert app.session.table.marks.tolist() == [0, 0, 0, RowUse.EXCLUDED, RowUse.EXCLUDED]


def test_the_batch_is_lit(sheet, app):
    app.open({"x": [np.nan, 1, 2, 3], "y": [1, 2, 4, 5]}, solver="sgd", shuffle=False)
    app.session.adjust(step=2)
    app.settle()
    card = QColor(app.context.look.theme.card)
    assert [sheet.background(place, 0) != card for place in (1, 2, 3)] == [False, True, False]


def test_buttons_add_and_delete_rows(sheet, app):
    app.click("Add row")
    sheet.type("5\t2\n")
    assert sheet.values("Price")[5:] == [2]
    sheet.click(0, 0)
    sheet.click(1, 0, SHIFT)
    app.click("Delete rows")
    app.click("Delete rows")
    assert sheet.values("Floor") == [3, 4, 5]
    sheet.click(1, 0)
    sheet.press(Qt.Key_I, modifier=CTRL)
    assert sheet.shown(0) == ["3", "", "4", "5"]


def test_a_new_column_takes_the_kind_of_its_first_entry(sheet, app):
    app.click("Add column")
    sheet.type("oak\n12\n")
    assert app.session.table["Column 3"].kind is Kind.TEXT
    sheet.column_menu(2, "Column type", "Number")
    assert sheet.shown(2)[:2] == ["oak", "12"]
    assert sheet.values("Column 3")[1] == 12
    assert sheet.count == "5 rows"


def test_renaming_and_deleting_keep_both_models_in_step(sheet, app):
    app.session.edit("Pin", pinned_spec=app.session.document.spec)
    sheet.column_menu(0, "Sort descending")
    sheet.column_menu(0, "Rename")
    sheet.type("Price\n")
    assert "already a column" in app.find("Outcome", within=sheet.dialog).text()
    sheet.type(" R&D\n")
    document = app.session.document
    assert document.spec.features == document.pinned_spec.features == ("Price R&D",)
    assert sheet.shown(0) == list("43210")
    sheet.column_menu(0, "Delete column")
    assert app.session.document.spec.features == app.session.document.pinned_spec.features == ()
    assert app.session.table.names == ("Price",)


def test_edits_and_selection_go_through_the_sort(sheet, app):
    table = app.session.table
    sheet.column_menu(1, "Sort descending")
    assert app.session.table is table
    sheet.click(0, 0)
    assert app.session.selection.tolist() == [4]
    sheet.type("40\n")
    sheet.click(5, 0)
    sheet.type("7\t9\n")
    sheet.click(1, 0)
    sheet.press(Qt.Key_Delete, modifier=CTRL)
    assert sheet.shown(0) == ["40", "2", "1", "0", "7"]
    assert sheet.values("Floor") == [0, 1, 2, 40, 7]
    app.session.undo_stack.undo()
    assert sheet.shown(0) == ["7", "40", "3", "2", "1", "0"]
    sheet.column_menu(1, "Original order")
    assert sheet.shown(0) == ["0", "1", "2", "3", "40", "7"]


def test_copy_cut_and_paste(sheet, app):
    app.context.commands["table.commas"].setChecked(False)
    app.context.commands["table.commas"].trigger()
    sheet.click(3, 0)
    sheet.click(4, 1, SHIFT)
    sheet.press(Qt.Key_C, modifier=CTRL | SHIFT)
    assert QApplication.clipboard().text().splitlines() == ["Floor\tPrice", "3\t1,4", "4\t1,65"]
    sheet.press(Qt.Key_X, modifier=CTRL)
    assert sheet.count == "3 of 5 rows used"
    sheet.click(5, 0)
    sheet.press(Qt.Key_V, modifier=CTRL)
    assert sheet.shown(1) == ["0.40", "0.70", "1.10", "", "", "1.40", "1.65"]
    assert app.session.selection.tolist() == [5, 6]
    assert app.session.undo_stack.count() == 2


def test_a_copy_with_decimal_commas_comes_back_as_the_same_number(sheet, app):
    app.open({"x": [1.125, 2, 3], "y": [1, 2, 4]})
    app.context.commands["table.commas"].setChecked(False)
    app.context.commands["table.commas"].trigger()
    sheet.click(0, 0)
    sheet.press(Qt.Key_C, modifier=CTRL)
    sheet.click(0, 1)
    sheet.press(Qt.Key_V, modifier=CTRL)
    assert sheet.values("y") == [1.125, 2, 4]


def test_the_cell_editor_keeps_its_own_keys(sheet):
    sheet.click(0, 1)
    sheet.type("12")
    sheet.press(Qt.Key_Backspace)
    sheet.paste("5")
    sheet.type("\n")
    assert sheet.values("Price")[0] == 15


def test_a_pasted_table_is_fitted_and_its_assumption_changes_in_one_click(sheet, app):
    app.session.open(empty_document())
    sheet.paste("Size\tCost\n1\t1,200\n2\t2,400\n3\t3,600\n")
    np.testing.assert_allclose(app.coefficients, [0, 1200], atol=1e-9)
    app.click("Use a decimal comma")
    assert sheet.values("Cost") == [1.2, 2.4, 3.6]
    app.session.undo_stack.setIndex(0)
    assert app.session.table.names == ("x", "y")


def test_a_paste_that_no_control_takes_opens_a_new_table(sheet, app):
    app.find("Add row").setFocus()
    sheet.paste("a\tb\n1\t2\n2\t5\n")
    assert app.session.table.names == ("a", "b")
    assert app.session.document.spec.target == "b"


def test_the_preview_changes_how_a_file_is_read(sheet, app, tmp_path):
    path = tmp_path / "codes.csv"
    path.write_text("x;zone;y\n1;1;2,5\n2;2;-200\n3;1;4,5\n4;2;5\n")
    app.context.files.open_path(path)
    app.settle()
    assert "decimal commas" in app.find("Change how the table was read").toolTip()
    app.click("Change how the table was read")
    dialog = sheet.dialog
    preview = app.find("Preview", within=dialog)
    app.choose("First row", "Data", dialog)
    assert preview.model().rowCount() == 5
    app.choose("First row", "Column names", dialog)
    QTest.keyClicks(app.find("Missing codes", QLineEdit, dialog), "-200")
    app.settle()
    QTest.mouseClick(preview.header.viewport(), Qt.LeftButton, pos=preview.header.chip(1).center())
    sheet.pick("Categories, as written")
    assert preview.model().index(1, 2).data() == ""
    app.click("Apply", dialog)
    assert app.session.table["zone"].kind is Kind.TEXT
    assert sheet.shown(2) == ["2.5", "", "4.5", "5.0"]

    # A project has the table, but not the file.
    app.session.open(app.session.document)
    app.click("Change how the table was read")
    app.find("Missing codes", QLineEdit, sheet.dialog).selectAll()
    QTest.keyClick(app.find("Missing codes", QLineEdit, sheet.dialog), Qt.Key_Delete)
    app.settle()
    app.click("Apply", sheet.dialog)
    app.settle()
    assert sheet.values("y") == [2.5, -200, 4.5, 5]


def test_a_read_only_table_sorts_and_copies_but_does_not_change(sheet, app):
    table = app.session.table
    app.open(Document(table, read_only=True))
    sheet.column_menu(0, "Sort descending")
    sheet.click(0, 0)
    sheet.type("9\n")
    sheet.press(Qt.Key_Delete)
    sheet.paste("7")
    sheet.press(Qt.Key_C, modifier=CTRL)
    assert QApplication.clipboard().text().strip() == "3"
    assert app.session.table is table
    assert sheet.grid.model().rowCount() == 5
    assert not app.find("Add row").isEnabled()


def test_tab_passes_through_until_a_cell_is_selected(sheet):
    sheet.grid.setFocus()
    sheet.press(Qt.Key_Tab)
    assert not sheet.grid.hasFocus()
    sheet.click(0, 0)
    sheet.press(Qt.Key_Tab)
    assert sheet.grid.hasFocus() and sheet.grid.currentIndex().column() == 1
    sheet.press(Qt.Key_Down, modifier=Qt.AltModifier)
    assert isinstance(QApplication.activePopupWidget(), QMenu)
    sheet.pick("Not used")
    assert sheet.session.document.spec.target is None


def test_a_million_rows_cost_only_what_is_on_screen(sheet, app, monkeypatch):
    x = np.arange(1_000_000.0)
    app.open({"x": x, "y": x % 7})
    calls, model = [], type(sheet.grid.model())
    for owner, name in ((Display, "text"), (model, "flags")):
        real = getattr(owner, name)
        monkeypatch.setattr(owner, name, lambda *args, real=real: calls.append(1) or real(*args))
    sheet.column_menu(0, "Sort descending")
    sheet.click(0, 0)
    sheet.press(Qt.Key_A, modifier=CTRL)
    assert len(app.session.selection) == 1_000_000
    QTest.mouseClick(sheet.grid.header.viewport(), Qt.LeftButton, pos=QPoint(30, 5))
    app.settle()
    assert not len(app.session.selection)
    app.session.select(np.arange(0, 500_000, 2))
    app.settle()
    top = sheet.grid.rowAt(0)
    assert top <= 500_001 <= top + 20
    assert sheet.background(500_001, 0) != sheet.background(500_002, 0)
    assert len(calls) < 5000


@pytest.mark.parametrize("seed", range(4))
def test_any_run_of_commands_undoes_to_the_start(sheet, app, seed):
    def state():
        document = app.session.document
        columns = document.table.columns
        cells = [(c.name, c.kind, [c.text_at(row) for row in range(len(c))]) for c in columns]
        return (
            cells,
            document.spec,
            list(map(document.table.use_of, range(document.table.row_count))),
        )

    chance, start, model = random.Random(seed), state(), sheet.grid.model()
    asks = ("rename", "roles", "condition", "reading", "column_menu", "paste_new")
    asks += ("add_formula", "edit_formula", "usual_other", "stack")
    actions = [
        action
        for key, action in app.context.commands.actions.items()
        if key.startswith("table.") and key.removeprefix("table.") not in asks
    ]
    for _ in range(60):
        if model.rowCount():
            cell = chance.randrange(model.rowCount()), chance.randrange(model.columnCount())
            sheet.click(*cell, chance.choice([NONE, NONE, SHIFT, CTRL]))
        sheet.grid.setFocus()
        roll = chance.random()
        if roll < 0.2:
            sheet.type(chance.choice(["1\n", "2,5\t", "oak\n"]))
        elif roll < 0.35:
            sheet.paste(chance.choice(["7", "1\t2\n3\t4", "a\tb\n1\tx\n2\ty", "\n", "y\n1\n2"]))
        elif roll < 0.45:
            app.session.undo_stack.undo()
        else:
            chance.choice([action for action in actions if action.isEnabled()]).trigger()
        app.settle()
        # A change may be refused, as when it clears a formula column.
        for refusal in [box for box in app.window.findChildren(QMessageBox) if box.isVisible()]:
            refusal.accept()
            app.window.activateWindow()
            app.settle()
        assert not list(flaws(app.session.document))
        assert model.table is app.session.table
        assert sorted(model.order.rows_at(0, model.table.row_count)) == [
            *range(model.table.row_count)
        ]
    sheet.press(Qt.Key_Escape)
    end, steps = state(), app.session.undo_stack.index()
    app.session.undo_stack.setIndex(0)
    assert state() == start
    app.session.undo_stack.setIndex(steps)
    assert state() == end


def test_the_row_count_leads_to_the_rows_that_take_no_part(app):
    app.open({"x": [1, 2, None, 4, 5, 6], "y": [1, 3, 2, 5, 4, 7]})
    app.session.select([1, 4])
    app.session.toggle_exclusion()
    for entry, rows in ((2, [2]), (0, [1, 4]), (1, [])):
        QTest.mouseClick(app.find("Rows used"), Qt.LeftButton)
        menu = QApplication.activePopupWidget()
        QTest.mouseClick(
            menu, Qt.LeftButton, pos=menu.actionGeometry(menu.actions()[entry]).center()
        )
        assert app.session.selection.tolist() == rows


def test_the_edge_of_the_grid_never_cuts_a_number(app, monkeypatch):
    app.open({f"column {place}": [307.25 + place, 1.5] for place in range(12)})
    grid, ends, slivers = app.find("Data table"), [], []
    draw = QPainter.drawText

    def record(painter, *args):
        if (
            isinstance(args[0], QRect)
            and args[-1] == "…"
            and painter.font() == cell_font(grid.look)
        ):
            slivers.append(args[0])
        if isinstance(args[0], QRect) and args[-1].startswith("3"):
            ends.append(args[0].right())
        draw(painter, *args)

    grid.horizontalScrollBar().setValue(0)
    monkeypatch.setattr(QPainter, "drawText", record)
    for width in range(200, 300, 7):
        grid.setFixedWidth(width)
        grid.viewport().grab()
        assert max(ends) < grid.viewport().width()
        ends.clear()
    assert not slivers


def test_a_mended_typo_is_no_longer_noted_and_outlasts_another_reading(sheet, app, monkeypatch):
    rows = "".join(f"{x}\t{x},5\n" for x in range(8))
    QApplication.clipboard().setText(f"x\ty\n{rows}8\t6l,9\n9\t7o,1\n")
    app.context.commands["table.paste_new"].trigger()
    app.settle()
    assert "2 cells that are not numbers" in " ".join(app.session.document.remarks)
    for row, text, left in ((8, "61,9", "“7o,1” in row 10"), (9, "70,1", None)):
        sheet.click(row, 1)
        sheet.type(text)
        sheet.press(Qt.Key_Return)
        notes = app.session.document.remarks
        assert [left in note for note in notes] == [True] if left else not notes
    assert app.find("Change how the table was read").text() == "File format…"
    asked = []
    monkeypatch.setattr(
        "gui.views.table.rereading.ask", lambda *_, **__: asked.append(1) or Answer.REJECT
    )
    app.click("Change how the table was read")
    app.choose("Decimal mark", "Comma: 1.234,5", sheet.dialog)
    app.click("Apply", sheet.dialog)
    app.settle()
    assert not asked and app.session.table["y"].values[8] == 61.9


def test_the_table_keeps_the_focus_after_a_row_is_deleted(sheet, app):
    sheet.click(1, 0)
    app.click("Delete rows")
    assert QApplication.focusWidget() is sheet.grid


def open_spread_out(app):
    """A model whose two columns have eight unused ones between them, in a small window."""
    app.window.resize(1024, 768)
    rng = np.random.default_rng(0)
    app.open({name: rng.normal(size=9).round(2) for name in "abcdefghij"}, target="j", features="a")
    return app.find("Data table")


def whole_columns(grid):
    """The columns that can be read without scrolling."""
    return [
        name
        for at, name in enumerate(grid.cells.table.names)
        if grid.columnWidth(at) > 20
        if 0 <= grid.columnViewportPosition(at) <= grid.viewport().width() - grid.columnWidth(at)
    ]


def test_unused_columns_make_way_for_the_models_during_a_descent(app):
    grid = open_spread_out(app)
    app.choose("Solver", "Batch gradient descent")
    assert whole_columns(grid) == ["a", "j"]
    app.session.adjust(settings=replace(app.session.document.settings, solver="qr"))
    app.settle()
    assert all(grid.columnWidth(at) > 20 for at in range(10))


def test_a_click_opens_the_folded_columns(app):
    grid = open_spread_out(app)
    app.choose("Solver", "Batch gradient descent")
    spot = QPoint(grid.columnViewportPosition(4), 5)
    QTest.mouseClick(grid.viewport(), Qt.LeftButton, pos=spot)
    assert all(grid.columnWidth(at) > 20 for at in range(10))


def test_the_table_follows_a_target_that_was_chosen_in_explore(app):
    grid = open_spread_out(app)
    app.window.show_tab("explore")
    app.pick("Target", "e")
    app.window.show_tab("fit")
    app.settle()
    assert {"a", "e"} <= set(whole_columns(grid))


@pytest.mark.parametrize("width", [1024, 1920])
def test_no_link_under_the_table_is_cut(app, tmp_path, width):
    app.window.resize(width, 768)
    (path := tmp_path / "flats.csv").write_text("Floor,Price\n1,2\n2,3\n3,5\n")
    app.context.files.open_path(path)
    app.settle()
    app.choose("Solver", "Batch gradient descent")
    app.find("Data table").select_range(range(1), range(2))
    app.settle()
    names = "Add row", "Add column", "Add formula", "Delete rows", "Change how the table was read"
    for link in map(app.find, names):
        assert link.width() >= link.sizeHint().width(), link.text()


def test_rows_selected_in_a_plot_leave_the_table_following_the_model(app):
    grid = open_spread_out(app)
    app.session.select([2, 3])
    app.choose("Solver", "Batch gradient descent")
    assert whole_columns(grid) == ["a", "j"]


def test_a_narrow_table_shortens_the_count_before_the_name(app, tmp_path):
    (path := tmp_path / "measurements.csv").write_text("Floor,Price\n1,2\n2,3\n3,5\n4,\n")
    app.context.files.open_path(path)
    app.window.resize(1024, 768)
    app.settle()
    app.choose("Solver", "Batch gradient descent")
    name = app.find("Name of the data")
    assert app.find("Rows used").text() == "3 of 4"
    assert name.width() >= name.sizeHint().width()


def test_including_a_row_of_the_validation_split_says_why_it_stays_out(sheet):
    spec = replace(sheet.session.document.spec, validation=Validation(HoldOut.LAST))
    sheet.session.edit("Hold out", spec=spec)
    sheet.click(0, 0)
    sheet.press(Qt.Key_L, modifier=CTRL)
    sheet.press(Qt.Key_K, modifier=CTRL | SHIFT)
    assert not any("Validate tab" in text for text in sheet.said)
    sheet.click(4, 0)
    sheet.press(Qt.Key_K, modifier=CTRL | SHIFT)
    assert "Validate tab" in sheet.said[-1]
    assert sheet.count.startswith("4 of 5")
