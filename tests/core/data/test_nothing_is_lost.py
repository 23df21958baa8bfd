"""Every filled row under the header, and the text of every cell, outlasts reading and saving."""

import csv
import io
import json
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.data.order import RowOrder
from core.data.reading import ReadOptions, read_table, read_text, sources
from core.data.table import Kind, Reason, RowUse
from core.data.writing import write_table, write_text
from core.project.document import Document
from core.project.editing import changes
from core.project.editing.questions import open_questions, reread
from core.project.sources.opening import open_document
from core.project.storage.project_file import save_project
from main import main

CELLS = st.sampled_from(
    [
        *(
            "",
            "NA",
            "None",
            "?",
            "-",
            "3.10",
            "007",
            "1e-3",
            "+5",
            "1.050",
            "2,5",
            "USD 100",
            "15%",
        ),
        *(
            "7 (agree)",
            "125 b",
            "2-",
            "$ -",
            "west",
            "West",
            "WEST.",
            "Total",
            "Mean",
            "absent",
            "x",
        ),
        *("01/02/24", "2008-09", "Mar-25", "09:50", '"', 'pipe 3"', "a, b", "# note", "Source: me"),
    ]
) | st.integers(-99, 999).map(str)
ODD_ROWS = st.lists(CELLS, min_size=0, max_size=5)


def pieces(cells):
    """Surplus cells may be joined, so compare what lies between the separators."""
    return [part.strip() for cell in cells for part in str(cell).split(",") if part.strip()]


def rows_of(table):
    return [pieces(row) for row in zip(*(column.cells() for column in table.columns), strict=True)]


def saved_and_opened(document, path):
    save_project(document, path)
    return open_document(path)


@settings(max_examples=150)
@given(st.dictionaries(st.integers(0, 150), ODD_ROWS, max_size=10), st.sampled_from([12, 151]))
def test_no_filled_row_or_cell_text_is_lost(tmp_path_factory, odd, length):
    odd = {3 + place % (length - 3): row for place, row in odd.items()}
    rows = [odd.get(row, [f"k{row % 3}", str(row), f"{row / 8:.3f}"]) for row in range(length)]
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows([["name", "a", "b"], *rows])
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sources, "HEAD_LENGTH", 100)
        patch.setattr(sources, "BLOCK_LENGTH", 150)
        loaded = read_text(text.getvalue(), ReadOptions(separator=","))
        expected = [pieces(row) for row in rows if pieces(row)]
        assert rows_of(loaded.table) == expected
    path = tmp_path_factory.getbasetemp() / "kept.springline"
    table = saved_and_opened(Document(loaded.table, reading=loaded.reading), path).table
    assert rows_of(table) == expected
    assert all(table.reason_of(row) for row in range(len(expected)) if table.use_of(row))
    write_text(table, exported := io.StringIO())
    _, *back = csv.reader(io.StringIO(exported.getvalue()))
    assert [pieces(cell.removeprefix("'") for cell in row) for row in back] == expected


def test_lone_numbers_under_a_short_table_do_not_hide_its_header():
    table = read_text("name,a,b\nAl,3,0.5\nBo,1,0.75\nCy,2,0.25\n\n15\n27\n31\n").table
    assert (table.names, table.row_count) == (("name", "a", "b"), 6)


def applied(document, change):
    return replace(document, table=change.edit.apply(document.table)[0], **change.fields)


def opened(text):
    loaded = read_text(text)
    return Document(loaded.table, reading=loaded.reading).with_default_roles()


def test_a_version_number_far_down_a_file_keeps_its_zero_in_a_reopened_project(tmp_path):
    document = opened("v,y\n" + "3.1,1\n3.9,2\n" * 40_000 + "3.10,3\n" + "3.9,2\n" * 40_000)
    document = saved_and_opened(document, tmp_path / "a.springline")
    document = applied(document, changes.retype_column(document, 0, Kind.TEXT))
    assert set(document.table["v"].categories[1]) == {"3.1", "3.9", "3.10"}


def test_export_has_unedited_cells_as_they_were_and_edited_ones_in_full(tmp_path):
    document = opened(
        "g;price;day\nwest;1.200,50 €;31.01.24\nWest;NA;01.02.24\nWest;3,10 €;02.02.24"
    )
    document = applied(document, changes.insert_rows(RowOrder(), 1, 1))
    document = applied(document, changes.enter(document, RowOrder(), 1, 1, "0.125"))
    document = applied(document, changes.enter(document, RowOrder(), 3, 2, "2024-03-05"))
    write_table(document.table, tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_text("utf-8-sig").split() == [
        *("g;price;day", "west;1.200,50", "€;31.01.24", ";0,125;", "West;NA;01.02.24"),
        *("West;3,10", "€;2024-03-05"),
    ]


def test_a_quoted_na_stays_a_level_through_an_export(tmp_path):
    table = read_text('"r","y"\n"NA",1\nNA,2\n"EU",NA\n').table
    write_table(table, tmp_path / "out.csv")
    for each in (table, read_table(tmp_path / "out.csv").table):
        assert each["r"].texts.tolist() == ["NA", None, "EU"]


@given(st.lists(st.tuples(st.integers(0, 2), st.integers(0, 20)), max_size=6))
def test_undoing_edits_brings_back_each_text_and_reason(steps):
    table = first = opened("g,x\na,1.0\nb,2.50\nc,4.00\nd,8.5\nTotal,16.0\nSource: me").table
    undo = []
    for kind, place in steps:
        rows = np.array([place % table.row_count])
        change = [
            changes.insert_rows(RowOrder(), int(rows[0]), 2),
            changes.delete_rows(RowOrder(), rows[: table.row_count - 1]),
            changes.clear({1: rows}),
        ][kind]
        table, inverse = change.edit.apply(table)
        undo.append(inverse)
    for inverse in reversed(undo):
        table = inverse.apply(table)[0]
    assert rows_of(table) == rows_of(first)
    assert table.reasons.tolist() == [0, 0, 0, 0, Reason.SUM, Reason.NOTE]


def test_a_project_keeps_no_deleted_row_and_no_cleared_cell_once_that_is_accepted(tmp_path):
    def kept():
        save_project(document, tmp_path / "a.springline")
        content = (tmp_path / "a.springline").read_bytes()
        return [text for text in (b"Anneliese", b"Hospital", b"3.75") if text in content]

    document = opened("who,x,y\nAnneliese,1,2.50\nBo,2,3.75\nCy,4,9\nSource: Hospital")
    document = applied(document, changes.clear({0: np.array([0])}))
    document = applied(document, changes.delete_rows(RowOrder(), np.array([0, 3])))
    document = applied(document, changes.clear({2: np.array([0])}))
    assert kept() == [b"3.75"]
    document = applied(document, changes.accept_changes(document.table))
    assert kept() == []


def test_a_question_is_saved_and_can_be_answered_and_changed_later(tmp_path, capsys):
    path = tmp_path / "a.springline"
    document = saved_and_opened(opened("x,y\n1,50¢\n2,$1.00\n4,$2.00\n6,$3.00"), path)
    assert main(["fit", str(path)]) == 1 and "unit:$" in capsys.readouterr().err
    assert main(["fit", str(path), "--json", "--column", "Y=unit:$"]) == 0
    assert json.loads(capsys.readouterr().out)["coefficients"] == pytest.approx([0, 0.5], abs=1e-12)
    for setting, values in (("unit:$", [0.5, 1, 2, 3]), ("unit:¢", [50, 100, 200, 300])):
        document = reread(document, document.reading.options.with_setting("y", setting))
        document = saved_and_opened(document, path)
        assert document.table["y"].values.tolist() == values and not open_questions(document)


def test_a_question_follows_a_rename_and_ends_with_its_cause():
    document = opened("x,y\n1,$1\n2,$2\n3,€3\n4,$5")
    document = applied(document, changes.rename_column(document, 1, "cost"))
    assert [note.column for note in open_questions(document)] == ["cost"]
    assert not open_questions(applied(document, changes.mark_rows(np.array([2]), RowUse.EXCLUDED)))
    mended = applied(document, changes.enter(document, RowOrder(), 2, 1, "3.3"))
    assert not open_questions(replace(mended, edited=True))


def test_a_reopened_project_can_take_another_header_and_encoding(tmp_path):
    (tmp_path / "a.csv").write_bytes("Вес;Рост\n1;2\n3;5\n".encode("cp1251"))
    document = open_document(tmp_path / "a.csv", ReadOptions(encoding="cp1252"))
    document = saved_and_opened(document, tmp_path / "a.springline")
    document = reread(document, ReadOptions(encoding="cp1251"))
    assert document.table.names == ("Вес", "Рост")
    table = reread(document, replace(document.reading.options, header=False)).table
    assert rows_of(table) == [["Вес", "Рост"], ["1", "2"], ["3", "5"]]


def test_a_missing_column_of_a_misread_file_mentions_the_encoding(tmp_path, capsys):
    (tmp_path / "a.csv").write_bytes("Вес;Рост\n1;2\n3;5\n4;9\n".encode("cp1251"))
    for options in (
        ["--target", "Рост"],
        ["--target", "Рост", "--stream"],
        ["--column", "Вес=text"],
    ):
        assert main(["fit", str(tmp_path / "a.csv"), *options]) == 1
        assert "--encoding" in capsys.readouterr().err


@pytest.mark.parametrize(
    "options", [[], ["--stream"], ["--validation", "0.3"], ["--validation", "0.3", "--stream"]]
)
def test_oddities_anywhere_in_a_long_file_give_the_fit_of_the_clean_one(
    tmp_path, capsys, monkeypatch, options
):
    monkeypatch.setattr(sources, "HEAD_LENGTH", 200)
    monkeypatch.setattr(sources, "BLOCK_LENGTH", 700)
    data = np.random.default_rng(0).integers(1, 900, (1200, 2))
    clean, typed = ["g,x,y"], ["g,x,y", ",kg,m"]
    for number, group in enumerate(np.split(data, 8)):
        clean += [f"g{number},{x},{y}" for x, y in group]
        typed += [f"{chr(34) if row else f'g{number}'},{x},{y}" for row, (x, y) in enumerate(group)]
        typed += ["Subtotal,{},{}".format(*group.sum(axis=0))]
    typed += ["Mean,{:.2f},{:.2f}".format(*data.mean(axis=0)), "", "year,staff,cost"]
    typed += [f"{2000 + n},{50_000 + n},{90_000 - n}" for n in range(300)]
    found = []
    for lines in (clean, typed):
        (tmp_path / "a.csv").write_text("\n".join(lines))
        assert (
            main(["fit", str(tmp_path / "a.csv"), "--json", "--features", "g", "x", *options]) == 0
        )
        found.append(json.loads(capsys.readouterr().out))
    assert found[1]["coefficients"] == pytest.approx(found[0]["coefficients"], rel=1e-9)
    assert (found[0]["rows_excluded"], found[1]["rows_excluded"]) == (0, 311)


@pytest.mark.parametrize("rows", range(200, 230))
def test_a_second_table_is_noticed_wherever_a_block_ends(monkeypatch, rows):
    monkeypatch.setattr(sources, "HEAD_LENGTH", 200)
    monkeypatch.setattr(sources, "BLOCK_LENGTH", 200)
    data = np.random.default_rng(0).integers(100, 900, (rows, 2))
    lines = ["g,x,y", *(f"a,{x},{y}" for x, y in data), "", "year,staff,cost"]
    lines += [f"{2000 + n},{50_000 + n},{90_000 - n}" for n in range(60)]
    table = read_text("\n".join(lines)).table
    reasons = [table.reason_of(row) for row in range(table.row_count)]
    assert set(reasons[:rows]) == {Reason.NONE}
    assert set(reasons[rows:]) <= {Reason.OTHER_TABLE, Reason.POSSIBLE_TABLE}


def test_cells_are_read_again_as_written_if_the_text_was_not_kept(tmp_path, monkeypatch):
    monkeypatch.setattr(sources, "HEAD_LENGTH", 200)
    monkeypatch.setattr(sources, "BLOCK_LENGTH", 200)
    cells = [f"{row}.50" for row in range(400)]
    (path := tmp_path / "a.csv").write_text("x,y\n" + "".join(f"1,{cell}\n" for cell in cells))
    assert read_table(path, keeps_text=False).table["y"].cells().tolist() == cells


def test_blocks_with_more_columns_than_rows_keep_every_number(monkeypatch):
    monkeypatch.setattr(sources, "HEAD_LENGTH", 8000)
    monkeypatch.setattr(sources, "BLOCK_LENGTH", 8000)
    monkeypatch.setattr(sources, "_LONG_LINE", 500)
    numbers = np.random.default_rng(0).normal(size=(150, 60))
    numbers[:, 3], numbers[90, 7] = 2**53 + 2 * np.arange(150) ** 2, np.nan
    rows = ([repr(value).removesuffix(".0") for value in row] for row in numbers.tolist())
    table = read_text("\n".join(map(",".join, [[f"x{n}" for n in range(60)], *rows]))).table
    np.testing.assert_array_equal([column.values for column in table.columns], numbers.T)


@pytest.mark.parametrize(
    "odd",
    [
        ['7,"late,\nno answer",8'],
        ['7,"one\n\n# two\n""three""",8', '1,5" pipe,2'],
        ['7,"open,8', '9,shut",10'],
        ['7,",8', '9,",10'],
        ['7,"a\nb",8', "", '9,"c\nd"'],
    ],
    ids=["comment", "paragraphs", "stray quotes", "ditto marks", "blank and short rows"],
)
def test_quotes_across_lines_give_the_same_table_in_any_block(monkeypatch, odd):
    rows = [f"{row * 7 % 53},fine,{row * 11 % 47}" for row in range(300)]
    text = "\n".join(["x,remark,y", *rows[:150], *odd, *rows[150:], ""])
    whole = read_text(text).table
    monkeypatch.setattr(sources, "HEAD_LENGTH", 200)
    monkeypatch.setattr(sources, "BLOCK_LENGTH", 900)
    pieced = read_text(text).table
    for one, other in zip(pieced.columns, whole.columns, strict=True):
        np.testing.assert_array_equal(one.values, other.values)
        np.testing.assert_array_equal(one.texts, other.texts)
        assert one.cells().tolist() == other.cells().tolist()
