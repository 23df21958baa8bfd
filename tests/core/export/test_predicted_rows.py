import csv
import io
import json
from dataclasses import replace
from datetime import date, datetime

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.data.frames import table_from_frame
from core.data.reading import read_table, sources
from core.export.predictions import PredictedRows
from core.model.prediction.forecast import forecast
from core.project.analysis import fit_document
from core.project.choices import Choices
from core.project.document import Document
from core.project.sources.new_rows import rows_from_file, rows_from_text
from core.project.storage.project_file import save_project
from main import main

FRAME = pd.DataFrame({"Floor": [0, 1, 2, 3, 4], "Price": [0.4, 0.7, 1.1, 1.4, 1.65]})
FLATS = Choices().applied_to(Document(table_from_frame(FRAME)))
RESULT = fit_document(FLATS)
IDS = """\
zip,account,sold,due,fee,share,country,weight,change,kind,floor
02134,12345678901234567891,03/04/2021,2021-03-04,$1200.50,12%,NA,2.5 kg,-1.10,house,1.0
00501,12345678901234567892,05/06/2021,2021-05-06,-$30.00,-7%,Peru,-3 kg,+2e-3,House,2.50
10001,12345678901234567893,07/08/2021,2021-07-08,pending,n/a,null,4 kg,-,house ,NA
"""
GERMAN = "Tag;Preis;Stand;Text;Floor\n03.04.2021;1.200,50 €;-0,5;a, b;2,5\n4.5.21;3 €;k.A.;1.2;3\n"


def cells(text, separator=","):
    return list(csv.reader(io.StringIO(text, newline=""), delimiter=separator))


def predicted(rows):
    return PredictedRows(rows, forecast(RESULT, rows.table))


def sheet_rows(path):
    return [list(row) for row in openpyxl.load_workbook(path).active.values]


@pytest.fixture
def run(tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(content, *options, document=FLATS):
        save_project(document, tmp_path / "flats.springline")
        if isinstance(content, str):
            (tmp_path / "new").write_text(content, "utf-8")
        else:
            content.save(tmp_path / "new")
        main(["predict", "flats.springline", "new", *options])
        return capsys.readouterr()

    return run


def test_every_cell_comes_out_as_it_was_written(run, tmp_path):
    out, err = run(IDS)
    assert [row[:11] for row in cells(out)] == cells(IDS)
    assert float(cells(out)[2][11]) == pytest.approx(0.41 + 0.32 * 2.5)
    assert not any(name in err for name in ("sold", "fee", "share", "weight", "kind"))
    run(IDS, "-o", "out.tsv")
    assert cells((tmp_path / "out.tsv").read_text("utf-8-sig"), "\t") == cells(out)


def test_notes_on_an_input_stay(run):
    assert "In “floor”, 5% is read as 5." in run("share,floor\n1%,2%\n3%,4%\n").err


def test_pasted_rows_and_their_preview_are_as_written():
    whole = predicted(rows_from_text(IDS.replace(",", "\t"), FLATS))
    assert [row[:11] for row in cells(whole.for_clipboard("."), "\t")] == cells(IDS)
    preview = whole.preview(["Floor"])
    assert [list(line.cells[2:]) for line in preview.lines] == cells(IDS)[1:]
    assert preview.headings[2].text == "95% prediction interval"
    assert preview.cell(0, 2) == "0.5677 to 0.8923"


def test_decimal_commas_become_points_unless_the_marks_are_kept(run):
    _, first, second = cells(run(GERMAN).out)
    assert first[:5] == ["03.04.2021", "1200.50 €", "-0.5", "a, b", "2.5"]
    assert second[:5] == ["4.5.21", "3 €", "k.A.", "1.2", "3"]
    kept = cells(run(GERMAN, "--same-marks").out, ";")
    assert [row[:5] for row in kept] == cells(GERMAN, ";")
    assert kept[1][5:10] == [number.replace(".", ",") for number in first[5:10]]


def test_a_missing_code_follows_the_decimal_mark(run):
    out, _ = run("a;Floor\n-200,0;1,5\n3,5;2\n", "--missing", "-200")
    assert [row[0] for row in cells(out)] == ["a", "-200.0", "3.5"]


@pytest.mark.parametrize(("floor", "mark"), [("2", ","), ("2.0", "."), ("2,5", ",")])
def test_semicolons_go_with_commas_unless_the_file_shows_points(run, floor, mark):
    _, row = cells(run(f"a;Floor\nx;{floor}\n", "--same-marks").out, ";")
    assert (row[1], row[2][1]) == (floor, mark)


def test_formulas_stay_harmless_and_read_back(run, tmp_path):
    formulas = ["=1+1", "-1+A1", "@SUM(A1)", " +cmd|x", "-2*3", "-1/A1", "-5 EXEC(1)"]
    text = "=name,floor\n" + "".join(f"{each},1\n" for each in [*formulas, "'=2"])
    run(text, "-o", "out.csv")
    written = [row[0] for row in cells((tmp_path / "out.csv").read_text("utf-8-sig"))]
    assert written == [f"'{each}" for each in ["=name", *formulas, "=2"]]
    assert read_table(tmp_path / "out.csv").table["=name"].text_at(0) == "=1+1"
    run(text, "-o", "out.xlsx")
    column = openpyxl.load_workbook("out.xlsx").active["A"]
    assert [(c.value, c.data_type) for c in column[1:]] == [(f, "s") for f in [*formulas, "=2"]]


def test_text_into_a_workbook(run):
    run(IDS, "-o", "out.xlsx")
    _, first, _, last = sheet_rows("out.xlsx")
    assert first[:4] == ["02134", "12345678901234567891", "03/04/2021", datetime(2021, 3, 4)]
    assert first[4:12] == ["$1200.50", "12%", "NA", "2.5 kg", -1.1, "house", 1, pytest.approx(0.73)]
    assert (last[0], *last[8:12]) == ("10001", "-", "house ", "NA", None)
    run(GERMAN, "-o", "out.xlsx")
    assert sheet_rows("out.xlsx")[1][:5] == ["03.04.2021", "1.200,50 €", -0.5, "a, b", 2.5]


def test_a_workbook_keeps_its_numbers_dates_and_text(run):
    rows = [
        ["code", "date", "when", "note", "floor"],
        ["007", 20240131, date(2021, 4, 3), "NA", 1.5],
        ["12", 20240201, datetime(2021, 4, 5, 6, 30), -0.1, 2],
        [13, 20240202, "soon", "-", 3],
    ]
    book = openpyxl.Workbook()
    for row in [["Flats for sale"], [], *rows]:
        book.active.append([None, *row])
    run(book, "-o", "out.xlsx")
    assert [row[:5] for row in cells(run(book).out)[1:3]] == [
        ["007", "20240131", "2021-04-03", "NA", "1.5"],
        ["12", "20240201", "2021-04-05 06:30:00", "-0.1", "2"],
    ]
    rows[1][2] = datetime(2021, 4, 3)
    assert [row[:5] for row in sheet_rows("out.xlsx")] == rows


def test_rows_stay_beside_their_predictions_across_blocks_and_skipped_lines(run, monkeypatch):
    monkeypatch.setattr(sources, "HEAD_LENGTH", 500)
    monkeypatch.setattr(sources, "BLOCK_LENGTH", 2000)
    monkeypatch.setattr("core.data.reading.originals._PIECE_LENGTH", 300)
    lines = [f"{i:05},,{i % 7}" for i in range(3000)]
    for place, line in {2900: "", 2000: "# a remark", 1000: "id,,floor", 400: ",,"}.items():
        lines.insert(place, line)
    out, _ = run("\n".join(["Flats", "", "id,,floor", *lines, "", "Source: a survey"]))
    table = pd.read_csv(io.StringIO(out), dtype={"id": str})
    assert table.id.tolist() == [f"{i:05}" for i in range(3000)]
    assert table["Predicted Price"].values == pytest.approx(0.41 + 0.32 * (np.arange(3000) % 7))


def test_the_rows_outlast_their_file(tmp_path):
    (path := tmp_path / "new.csv").write_text(IDS)
    rows = rows_from_file(path, FLATS)
    path.unlink()
    assert "$1200.50" in predicted(rows).for_clipboard(".")


@settings(max_examples=60)
@given(
    st.lists(st.text('ab0.,;"\n\t#%é', max_size=6).map("x{}x".format), min_size=3, max_size=3),
    st.floats(-1e100, 1e100),
    st.sampled_from([(",", "."), (";", ","), ("\t", ".")]),
)
def test_any_text_and_every_digit_survive(texts, floor, marks):
    source = io.StringIO()
    rows = [["name", "Floor"], *([f"#{text}", floor] for text in texts)]
    csv.writer(source, quoting=csv.QUOTE_ALL).writerows(rows)
    whole, out = predicted(rows_from_text(source.getvalue(), FLATS)), io.StringIO()
    whole.write(out, *marks)
    _, *written = cells(out.getvalue(), marks[0])
    assert [row[0] for row in written] == [row[0] for row in rows[1:]]
    numbers = [float(cell.replace(marks[1], ".")) for cell in written[0][1:7]]
    assert numbers == [floor, *(each[0] for each in whole.found.numbers.values())]


@pytest.mark.parametrize(
    ("changes", "caveat"),
    [
        ({"step": 0}, "From an unfinished descent (step 0)."),
        ({"guess": (0.0, 1.0)}, "From a guess, not a fit."),
    ],
)
def test_every_row_carries_the_caveat(run, changes, caveat):
    document = replace(Choices(solver="batch").applied_to(FLATS), **changes)
    _, inside, outside = cells(run("Floor\n1\n9\n", document=document).out)
    assert inside[-1] == caveat
    assert outside[-1].startswith(f"{caveat} Extrapolates")
    assert json.loads(run("Floor\n1\n", "--json", document=document).out)["row_notes"] == [None]


@pytest.mark.parametrize(
    ("known", "typed", "expected"),
    [
        (["Apple", "apple"], ["apple", "apple", "Apple"], [5, 5, 1]),
        (["East", "West"], ["West.", "WEST", "West.", "east"], [5, 5, 5, 1]),
        (["Mr.", "Mrs."], ["Mrs", "Mr"], [5, 1]),
        ([20240101, 20240105], [20240102, 20240103], [2, 3]),
    ],
)
def test_new_rows_take_the_levels_and_kinds_of_the_model(known, typed, expected):
    table = table_from_frame(pd.DataFrame({"day": known * 2, "y": [0, 4, 2, 6]}))
    document = Choices(features=["day"]).applied_to(Document(table))
    rows = rows_from_text("day,n\n" + "\n".join(f"{each},1" for each in typed), document)
    found = forecast(fit_document(document), rows.table)
    assert found.numbers["prediction"] == pytest.approx(expected)
