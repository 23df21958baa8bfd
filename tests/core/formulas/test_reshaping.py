"""Stacking and transposing against pandas, and fitted columns against statsmodels."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm

from core.data.frames import table_from_frame
from core.data.order import RowOrder
from core.data.reading import ReadOptions
from core.data.reshaping import side_by_side, stack_names, stacked, transposed
from core.data.table import Kind, RowUse
from core.errors import EditError
from core.model.design.roles import choose_roles
from core.present.table_changes import ChangedCell, changed_cells
from core.project.analysis import fit_document
from core.project.choices import Choices
from core.project.document import Document
from core.project.editing import changes
from core.project.editing.pasting import pasted_document
from core.project.editing.reshaping import add_fitted_columns, stack_columns, transpose
from core.project.storage.project_file import load_project, save_project


def applied(document, change):
    return replace(document, table=change.edit.apply(document.table)[0], **change.fields)


def read(text):
    return pasted_document(text, ReadOptions())


def saved_and_opened(document, folder):
    save_project(document, folder / "p.springline")
    return load_project(folder / "p.springline")


@pytest.mark.parametrize("seed", range(5))
def test_stacking_agrees_with_melt_and_transposing_twice_changes_nothing(seed):
    rng = np.random.default_rng(seed)
    rows, years = rng.integers(1, 9), [str(2000 + i) for i in range(rng.integers(2, 6))]
    frame = pd.DataFrame(rng.normal(size=(rows, len(years))), columns=years)
    frame = frame.mask(rng.random(frame.shape) < 0.2)
    frame.insert(0, "Town", [f"town {i}" for i in range(rows)])
    table = table_from_frame(frame)
    assert (side_by_side(table), stack_names(table, years)) == (years, ("Year", "Value"))
    found = stacked(table, years, "Year", "Value")
    wanted = frame.melt("Town", ignore_index=False).sort_index(kind="stable")
    assert found["Town"].texts.tolist() == wanted.Town.tolist()
    assert found["Year"].values.tolist() == wanted.variable.astype(int).tolist()
    np.testing.assert_array_equal(found["Value"].values, wanted.value)
    back = transposed(transposed(table))
    assert back.names == table.names
    np.testing.assert_array_equal([back[year].values for year in years], frame[years].T)


def test_stacking_keeps_marks_changes_and_formulas(tmp_path):
    document = read("Dose,Rep 1,Rep 2\n1,2.0,2.2\n2,4.1,3.9\n4,8.3,7.9\n")
    derive = {"d": "Dose^2", "m": "[Rep 1] * 2"}
    document = Choices("Rep 2", ["Dose"], derive=derive).applied_to(document)
    document = applied(document, changes.enter(document, RowOrder(), 1, 2, "5"))
    document = applied(document, changes.mark_rows(np.array([2]), RowUse.EXCLUDED))
    new = applied(document, stack_columns(document, ["Rep 1", "Rep 2"], "Rep", "y"))
    new = saved_and_opened(new, tmp_path)
    assert (new.spec.target, new.spec.features) == ("y", ("Dose",))
    assert changed_cells(new.table, 9) == [ChangedCell(3, "y", "3.9", "5")]
    assert new.table.marks.tolist() == [0, 0, 0, 0, 1, 1]
    assert (new.table["d"].formula, new.table["m"].formula) == ("Dose^2", "")
    assert "The columns “Rep 1” and “Rep 2” were stacked into “y”." in new.reading_notes
    np.testing.assert_allclose(fit_document(new).coefficients, [-0.35, 2.45])


@pytest.mark.parametrize(
    ("names", "value", "message"),
    [
        ("a", "v", "two or more"),
        ("ag", "v", "the same type"),
        ("ab", "v", "the same unit"),
        ("ac", "g", "already"),
    ],
)
def test_unlike_columns_are_not_stacked(names, value, message):
    table = read("g,a,b,c\nu,1 kg,2 m,4\nv,3 kg,7 m,9\n").table
    with pytest.raises(EditError, match=message):
        stacked(table, list(names), "n", value)


@pytest.mark.parametrize(
    "text",
    [
        "Time,0,1,1,3\nSite,a,b,a,b\nTemp,20.5,22,,27\n",
        "Time\t0\t1\t1\t3\nSite\ta\tb\ta\tb\nTemp\t20,5\t22\t\t27\n",
        "Time;0;1;1;3\nSite;a;b;a;b\nTemp;20,5;22;;27\n",
    ],
)
@pytest.mark.parametrize("header", [True, False])
def test_a_sideways_file_is_read_again_upright(text, header, tmp_path):
    document = pasted_document(text, ReadOptions(header=header))
    document = applied(document, changes.enter(document, RowOrder(), 2 - header, 4, "28"))
    new = saved_and_opened(applied(document, transpose(document)), tmp_path)
    assert new.table.names == ("Time", "Site", "Temp")
    assert new.table["Time"].values.tolist() == [0, 1, 1, 3]
    assert new.table["Site"].kind is Kind.TEXT
    np.testing.assert_array_equal(new.table["Temp"].values, [20.5, 22, np.nan, 28])
    assert changed_cells(new.table, 9) == [ChangedCell(3, "Temp", "27", "28")]
    assert (new.spec.target, new.spec.features) == ("Temp", ("Time",))


def test_headings_that_can_be_read_two_ways_get_a_question():
    text = "Shop,03/02/2021,04/07/2021,11/09/2021\nA,1,2,4\nB,3,5,9\n"
    document = pasted_document(text, ReadOptions(header=True))
    stack = stack_columns(document, document.table.names[1:], "Day", "Sales")
    for change, name in ((stack, "Day"), (transpose(document), "Shop")):
        assert [note.column for note in applied(document, change).reading.questions] == [name]


@pytest.mark.parametrize("options", [{}, {"log": "y"}, {"loss": "logistic"}])
def test_fitted_values_and_residuals(options):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"x": rng.normal(size=40), "y": rng.integers(1, 3, 40)})
    frame.loc[3, "x"] = np.nan
    document = Document(table_from_frame(frame))
    document = Choices("y", ["x"], validation_last=0.25, **options).applied_to(document)
    table = applied(document, add_fitted_columns(document.table, fit_document(document))).table
    y = np.log(frame.y) if "log" in options else frame.y - ("loss" in options)
    model = sm.Logit if "loss" in options else sm.OLS
    x = sm.add_constant(frame.x)
    wanted = model(y[:30], x[:30], missing="drop").fit().predict(x)
    np.testing.assert_allclose([c.values for c in table.columns[2:]], [wanted, y - wanted], 1e-6)
    spec = choose_roles(table)[0]
    assert {spec.target, *spec.features} == {"x", "y"}


def test_an_excluded_row_gets_no_role_once_it_is_a_column():
    frame = pd.DataFrame(
        {"Name": ["x", "y", "spoilt"], "a": [1, 2.1, 9], "b": [2.5, 3.9, 1], "c": [3, 6.2, 5]}
    )
    marks = np.array([0, 0, RowUse.EXCLUDED], np.uint8)
    document = Document(replace(table_from_frame(frame), marks=marks)).with_default_roles()
    fields = transpose(document).fields
    assert (fields["spec"].target, fields["spec"].features) == ("y", ("x",))
    assert "“spoilt”" in fields["role_notes"][0]


@pytest.mark.parametrize("names", ["a,b,c", "03/02/2021,04/07/2021,11/09/2021", "1 kg,2 kg,NA"])
def test_the_first_labels_of_a_long_stack_are_read_as_all_would_be(names, monkeypatch):
    document = pasted_document(f"Shop,{names}\n" + "A,1,2,4\n" * 30, ReadOptions(header=True))

    def stack():
        new = applied(document, stack_columns(document, document.table.names[1:], "Day", "Sales"))
        day = new.table["Day"]
        return day.kind, day.cells().tolist(), str(day.values), new.reading.messages

    whole = stack()
    monkeypatch.setattr("core.project.editing.reshaping._LABELS_READ", 10)
    assert stack() == whole
