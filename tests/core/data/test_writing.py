"""Exported tables read back the same, and a failed save leaves the old file whole."""

import csv
import errno
import io
import os
import sys

import numpy as np
import openpyxl
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from core.data.atomic import atomic_write
from core.data.cells.forms import form_of
from core.data.cells.marks import is_missing_word
from core.data.cells.shapes import shape_of
from core.data.reading import ColumnOptions, ReadOptions, read_table
from core.data.reading.options import ONE_COLUMN
from core.data.table import Column, Kind, Table, distinct_names
from core.data.writing import write_table, write_text
from core.errors import WriteError

DIALECTS = [
    ("a.csv", {}),
    ("a.csv", {"decimal": ","}),
    ("a.csv", {"separator": ",", "decimal": ","}),
    ("a.csv", {"separator": "|", "encoding": "cp1252"}),
    ("a.tsv", {"encoding": "utf-16"}),
    ("a.xlsx", {}),
]
AWKWARD = st.text("ab1 ,;|\t\n\"'=+-@é<#", max_size=6)
WORDS = st.builds("{}w{}".format, AWKWARD, AWKWARD).map(str.strip)


@st.composite
def tables(draw, words=WORDS):
    rows = draw(st.integers(1, 8))
    columns = []
    for name in distinct_names(draw(st.lists(WORDS, min_size=1, max_size=4))):
        kind = draw(st.sampled_from(Kind))
        filled = {
            Kind.TEXT: words,
            Kind.NUMBER: st.floats(allow_nan=False),
            Kind.DATE: st.integers(-(4 * 10**9), 4 * 10**9).map(lambda seconds: seconds / 86_400),
        }[kind]
        rest = st.lists(filled | st.none(), min_size=rows - 1, max_size=rows - 1)
        cells = draw(st.permutations([draw(filled), *draw(rest)]))
        is_text = kind is Kind.TEXT
        columns.append(
            Column.of_texts(name, cells) if is_text else Column(name, kind, np.array(cells, float))
        )
    return Table(tuple(columns))


def contents(table):
    return [
        (c.name, c.kind, list(c.texts if c.kind is Kind.TEXT else map(str, c.values + 0.0)))
        for c in table.columns
    ]


def is_mostly_labelled_numbers(column):
    """Files store no kinds, so a text column of "1 w" and "11 w" is read as numbers."""
    texts = [] if column.texts is None else list(filter(None, column.texts))
    return 2 * sum(form_of(shape_of(text)).is_annotated for text in texts) > len(texts)


def is_wrapped_csv(table):
    """A single column "a,b" of cells such as "w,1" is read as a CSV file, and split."""
    first, *others = table.columns
    if others or first.texts is None:
        return False
    return any(mark in first.name and any(mark in (t or "") for t in first.texts) for mark in ",;|")


@pytest.mark.parametrize(("name", "dialect"), DIALECTS)
@pytest.mark.parametrize("texts", [["w", "1=w"], ["1 w", "w"], ["a", "1 - b", "c", "2 - b"]])
def test_words_beside_as_many_labelled_numbers_stay_text(tmp_path, name, dialect, texts):
    table = Table((Column.of_texts("g", texts), Column.of_numbers("y", np.arange(len(texts)))))
    write_table(table, tmp_path / name, **dialect)
    assert contents(read_table(tmp_path / name).table) == contents(table)


@pytest.mark.parametrize(("name", "dialect"), DIALECTS)
@given(table=tables())
def test_any_table_survives_with_no_hint_but_the_decimal_mark(
    tmp_path_factory, name, dialect, table
):
    assume(not any(map(is_mostly_labelled_numbers, table.columns)) and not is_wrapped_csv(table))
    path = tmp_path_factory.getbasetemp() / name
    write_table(table, path, **dialect)
    options = ReadOptions(decimal=dialect.get("decimal"))
    assert contents(read_table(path, options).table) == contents(table)


@pytest.mark.parametrize(("name", "dialect"), DIALECTS)
@given(table=tables(AWKWARD.map(str.strip).filter(lambda text: not is_missing_word(text))))
def test_text_that_looks_like_numbers_survives_as_text(tmp_path_factory, name, dialect, table):
    path = tmp_path_factory.getbasetemp() / name
    write_table(table, path, **dialect)
    options = ReadOptions(
        separator=dialect.get("separator", ";" if "decimal" in dialect else None)
        # Any other separator would split the cells of a one-column sheet.
        or {".tsv": "\t", ".xlsx": ONE_COLUMN}.get(path.suffix, ","),
        header=True,
        skip_rows=0,
        skip_footer=0,
        decimal=dialect.get("decimal"),
        columns=tuple(ColumnOptions(column.name, column.kind) for column in table.columns),
    )
    assert contents(read_table(path, options).table) == contents(table)


def test_formulas_stay_text_in_a_spreadsheet(tmp_path):
    formulas = ["=1+1", "+a", "-b", "@c"]
    table = Table((Column.of_texts("=h", formulas), Column.of_numbers("y", [-1, 0.1 + 0.2, 1, 2])))
    write_table(table, tmp_path / "a.csv")
    with (tmp_path / "a.csv").open(encoding="utf-8-sig", newline="") as file:
        texts, numbers = zip(*csv.reader(file), strict=True)
    assert texts == ("'=h", "'=1+1", "'+a", "'-b", "'@c")
    assert numbers[1] == "-1"
    write_table(table, tmp_path / "a.xlsx")
    sheet = openpyxl.load_workbook(tmp_path / "a.xlsx").active
    assert [(c.value, c.data_type) for c in sheet["A"]] == [(t, "s") for t in ["=h", *formulas]]
    assert sheet["B3"].value == 0.1 + 0.2


@pytest.mark.parametrize(
    ("name", "column", "dialect", "cause"),
    [
        ("a.pdf", Column.of_numbers("x", [1]), {}, "must end in"),
        ("a.csv", Column.of_texts("x", ["Ж"]), {"encoding": "cp1252"}, "cannot store “Ж”"),
        ("a.xlsx", Column.of_numbers("x", np.zeros(1_048_576)), {}, "as CSV"),
        ("a.xlsx", Column.of_texts("x", ["a" * 40_000]), {}, "more text"),
        ("absent/a.csv", Column.of_numbers("x", [1]), {}, "folder does not exist"),
    ],
)
def test_refusals_leave_nothing(tmp_path, name, column, dialect, cause):
    with pytest.raises(WriteError, match=cause):
        write_table(Table((column,)), tmp_path / name, **dialect)
    assert not list(tmp_path.iterdir())


def test_a_full_disk_leaves_the_old_file(tmp_path):
    path = tmp_path / "a"
    path.write_bytes(b"old")
    with pytest.raises(WriteError, match="disk is full"), atomic_write(path) as file:
        file.write(b"new")
        file.flush()
        assert path.read_bytes() == b"old"
        raise OSError(errno.ENOSPC, "No space left on device")
    assert [each.read_bytes() for each in tmp_path.iterdir()] == [b"old"]


@pytest.mark.skipif(sys.platform == "win32", reason="needs links and permissions")
def test_a_save_follows_a_link_and_keeps_permissions(tmp_path):
    real, link = tmp_path / "real", tmp_path / "link"
    real.touch(0o600)
    link.symlink_to(real)
    with atomic_write(link) as file:
        file.write(b"new")
    assert (link.is_symlink(), real.read_bytes()) == (True, b"new")
    assert real.stat().st_mode & 0o777 == 0o600


def test_a_read_only_file_is_not_replaced(tmp_path):
    path = tmp_path / "a"
    path.touch(0o400)
    if os.access(path, os.W_OK):
        pytest.skip("an administrator may write anywhere")
    with pytest.raises(WriteError, match="read-only"), atomic_write(path):
        pass


def test_a_stream_keeps_each_row_whole():
    table = Table((Column.of_texts("t", ["a\r=1+1", "b"]), Column.of_numbers("y", [0.5, 2])))
    write_text(table, stream := io.StringIO(), "\t", ",")
    rows = csv.reader(io.StringIO(stream.getvalue(), newline=""), "excel-tab")
    assert list(rows) == [["t", "y"], ["a\r=1+1", "0,5"], ["b", "2"]]


def test_a_date_past_the_calendar_goes_to_a_workbook_as_its_number(tmp_path):
    write_table(Table((Column("d", Kind.DATE, np.array([4e6, 5e6])),)), tmp_path / "a.xlsx")
    assert read_table(tmp_path / "a.xlsx").table["d"].values.tolist() == [4e6, 5e6]
