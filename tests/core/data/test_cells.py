"""Numbers, dates and missing marks in single columns."""

from datetime import date, datetime

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.data.cells import parse_column, parse_entry, retype
from core.data.cells.shapes import Shapes, shape_of
from core.data.table import Column, Kind, spell
from core.errors import EditError

NAN = float("nan")


def texts(column):
    return [column.text_at(row) for row in range(len(column))]


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["0,435", "2,87"], [0.435, 2.87]),
        (["0,435", "1,250"], [0.435, 1.25]),
        (["1,250", "2,87"], [1.25, 2.87]),
        (["1,250", "287.5"], [1250, 287.5]),
        (["1.250", "1.234.567", "3,5"], [1250, 1234567, 3.5]),
        (["1 234,5", "1\u00a0234", "1\u202f000\u202f000"], [1234.5, 1234, 1e6]),
        (["1'234.5", "12’000", "12,34,567"], [1234.5, 12000, 1234567]),
        (["$1,200.50", "-$3", "$-4", "($5.00)", "$ (6)"], [1200.5, -3, -4, -5, -6]),
        (["1.200,50 €", "EUR 3", "€ 4,5"], [1200.5, 3, 4.5]),
        (["12%", "3.5 %", "−2", "–7", "+8"], [12, 3.5, -2, -7, 8]),
        (["1.5", "2,25", "4"], [1.5, 2.25, 4]),
        (["1e3", "2.5E−2", "1.5D+02", ".5", "5.", "7.5*"], [1000, 0.025, 150, 0.5, 5, 7.5]),
        (["１２．５", "3", "4.5-"], [12.5, 3, -4.5]),
        (["inf", "-Infinity", "1e999"], [np.inf, -np.inf, np.inf]),
        (["1", "NA", "?", "*", "--", "#N/A", "#DIV/0!", "..", ": c", "None", ""], [1] + [NAN] * 10),
        ([1, 2.5, "3", None, NAN], [1, 2.5, 3, NAN, NAN]),
        ([1.234, "2,5"], [1.234, 2.5]),
    ],
)
def test_numbers(cells, values):
    column = parse_column("x", cells)
    assert column.kind is Kind.NUMBER
    np.testing.assert_array_equal(column.values, values)
    assert not any(column.is_stray(row) for row in range(len(column)))
    np.testing.assert_array_equal([parse_entry(text, column) for text in texts(column)], values)
    np.testing.assert_array_equal(retype(retype(column, Kind.TEXT), Kind.NUMBER).values, values)


@pytest.mark.parametrize(
    "stray", ["absent", "1,23,4", "1-2", "2019-", "--5", "12 34", "1_0", "1O", "<5"]
)
def test_a_stray_keeps_its_text_and_gets_no_value(stray):
    column = parse_column("x", ["1.5", "2.25", stray, "4"])
    assert column.is_stray(2)
    assert column.text_at(2) == stray


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["2024-02-29", "2024/3/1", "2024-03-01T12:30:15Z"], "2024-02-29 2024-03-01 12:30:15"),
        (["01/02/2024", "13/02/2024"], "2024-02-01 2024-02-13"),
        (["01/02/2024", "2/13/24 1:05 PM"], "2024-01-02 2024-02-13 13:05:00"),
        (["5 Jan 2020", "March 3rd, 1999", "07-Dec-98"], "2020-01-05 1999-03-03 1998-12-07"),
        (["3. März 2021", "1 août 2020"], "2021-03-03 2020-08-01"),
        (
            ["2020-03", "Apr 2020", "2020M05", "2020Q3"],
            "2020-03-01 2020-04-01 2020-05-01 2020-07-01",
        ),
        (["2020-01-01 01:00+02:00"], "2019-12-31 23:00:00"),
        ([date(2020, 1, 2), datetime(2020, 1, 3, 6)], "2020-01-02 2020-01-03 06:00:00"),
    ],
)
def test_dates(cells, expected):
    column = parse_column("d", cells)
    assert column.kind is Kind.DATE
    parts = " ".join(spell(value, Kind.DATE) for value in column.values.tolist()).split()
    assert list(dict.fromkeys(parts)) == expected.split()
    assert [parse_entry(text, column) for text in texts(column)] == column.values.tolist()


def test_a_day_that_does_not_exist_is_a_stray():
    assert parse_column("d", ["2023-02-28", "2023-02-29", "2023-03-01"]).is_stray(1)


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["male", "NA", "?", "female"], ["male", "", "", "female"]),
        (["None", "Attached", "-", "Na"], ["None", "Attached", "-", "Na"]),
        (["ZA", "NA", "BW"], ["ZA", "NA", "BW"]),
        (["18.00.00", "19.00.00"], ["18.00.00", "19.00.00"]),
        ([True, False], ["True", "False"]),
        (["a", "b", 2.5], ["a", "b", "2.5"]),
        (["A/5", "PC 1", "C 2", "W 3", *"123456"], ["A/5", "PC 1", "C 2", "W 3", *"123456"]),
    ],
)
def test_text(cells, expected):
    column = parse_column("t", cells)
    assert column.kind is Kind.TEXT
    assert texts(column) == expected


def test_the_users_marks_match_by_value_or_by_text():
    column = parse_column("x", ["-200,0", "1,5", "off", "-200"], missing=["-200", "off"])
    assert texts(column) == ["", "1.5", "", ""]


@pytest.mark.parametrize(
    ("text", "decimal", "value"),
    [("2,5", ".", 2.5), ("2.5", ",", 2.5), ("1,250", ".", 1250), ("1,250", ",", 1.25)],
)
def test_entries_are_forgiven_where_they_are_clear(text, decimal, value):
    assert parse_entry(text, Column("x", Kind.NUMBER, np.zeros(1), decimal=decimal)) == value


@pytest.mark.parametrize(("text", "kind"), [("abc", Kind.NUMBER), ("31/31/2020", Kind.DATE)])
def test_other_entries_are_refused(text, kind):
    with pytest.raises(EditError, match=f"is not a {kind}"):
        parse_entry(text, Column("x", kind, np.zeros(1)))


@given(st.lists(st.floats(), min_size=1), st.sampled_from(".,"))
def test_any_number_survives_the_editor_and_a_change_of_kind(values, decimal):
    column = Column("x", Kind.NUMBER, np.array([*values, 1.234]), decimal=decimal)
    np.testing.assert_array_equal([parse_entry(t, column) for t in texts(column)], column.values)
    back = retype(retype(column, Kind.TEXT), Kind.NUMBER)
    np.testing.assert_array_equal(back.values, column.values)


@given(
    st.lists(st.text("0123456789.,-e/ab").filter(bool)), st.sampled_from([Kind.NUMBER, Kind.DATE])
)
def test_a_change_of_kind_loses_no_text(cells, kind):
    cells = [*cells, "1.50", "0.5", "007", "None", *["0.25"] * len(cells)]
    assert texts(retype(retype(Column.of_texts("t", cells), kind), Kind.TEXT)) == cells


@given(st.datetimes())
def test_any_moment_reads_as_numpy_reads_it(moment):
    text = moment.isoformat(" ", "milliseconds")
    expected = np.datetime64(text, "ms").astype(np.int64) / 86_400_000
    assert parse_column("d", [text]).values[0] == expected


@given(st.lists(st.text("0019.,é ０"), min_size=1))
def test_many_shapes_at_once_equal_one_at_a_time(cells):
    shapes = Shapes(cells)
    assert [shapes.names[each] for each in shapes.ids] == [shape_of(cell) for cell in cells]
