"""Files as people type them and as spreadsheets leave them: codes, units, totals and spellings."""

import json

import numpy as np
import openpyxl
import pytest

from core.data.cells import parse_column, retype
from core.data.reading import read_table, read_text, sources
from core.data.table import Kind, spell
from core.errors import ReadError
from main import main
from tests.core.data.test_reading_layouts import shown

GROUPS = "g,x,y\nA,1,2\nB,2,3\nC,3,9\nD,5,7\n"
KEPT = "g,x,y/A,1,2/B,2,3/C,3,9/D,5,7"
PAIRS = "x,y\n1,2\n2,3\n3,9\n5,7\n"
XY = "x,y/1,2/2,3/3,9/5,7"


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["12.-", "1'200.–", "13.50"], [12, 1200, 13.5]),
        (["12,-", "14,-- €", "13,50"], [12, 14, 13.5]),
        (["$1.2M", "$450K", "-$2bn", "$1.1 million", "$900"], [1.2e6, 45e4, -2e9, 1.1e6, 900]),
        (["12[1]", "1,300.5[a][23]", "14 [note 2]"], [12, 1300.5, 14]),
        (["12\u200b", "\u200e13", "\ufeff15", "7\0"], [12, 13, 15, 7]),
        (["12 kg", "13.5kg", "9 Kg", "11", "n/a"], [12, 13.5, 9, 11, np.nan]),
        (["120 m2", "85,5 m2", "1.200 m2"], [120, 85.5, 1200]),
        (["1 year", "2 years", "10 years"], [1, 2, 10]),
        (["-3 °C", "4°C"], [-3, 4]),
        (["1", "#ZAHL!", "#¡DIV/0!", "#N/D", "Err:502", "#####"], [1] + [np.nan] * 5),
    ],
)
def test_numbers(cells, values):
    column = parse_column("x", cells)
    assert column.kind is Kind.NUMBER
    np.testing.assert_array_equal(column.values, values)
    np.testing.assert_array_equal(retype(retype(column, Kind.TEXT), Kind.NUMBER).values, values)


@pytest.mark.parametrize(
    "cells",
    [
        ["2 years", "3 years", "10+ years", "2 years", "3 years"],
        ["5A", "6A", "7A"],
        ["5K", "10K", "5K", "10K"],
        ["AA", "Aa", "aa", "AaBb", "aabb", "b", "B"],
    ],
)
def test_what_only_looks_alike_stays_as_written(cells):
    column = parse_column("x", cells)
    assert (column.kind, column.texts.tolist()) == (Kind.TEXT, cells)


@pytest.mark.parametrize(
    "cell",
    ["02JAN2024:15:00:00", "1/2/2024 3 PM", "1/2/2024 3:00 p.m.", "Tue Jan  2 15:00:00 2024"],
)
def test_dates(cell):
    assert spell(parse_column("d", [cell]).values[0], Kind.DATE) == "2024-01-02 15:00:00"


LAYOUTS = {
    "a total in any words": (f"{GROUPS}E,6,1\nF,8,4\nAlle,25,26", f"{KEPT}/E,6,1/F,8,4"),
    "a total named on the right": (
        "x,y,\n1,2,\n2,3,\n3,9,\n5,7,\n11,21,Total",
        "x,y,Column 3/1,2,/2,3,/3,9,/5,7,",
    ),
    "a bare total": (f"{PAIRS}6,1\n8,4\n25,26", f"{XY}/6,1/8,4"),
    "a sigma": ("i,x\na,1\nb,5\nΣ,6", "i,x/a,1/b,5"),
    "two sums that are no chance": (f"{PAIRS}11,21", XY),
    "a bare total set apart": ("x\n11\n23\n46\n\n80", "x/11/23/46"),
    "a sum by chance": ("x,y\n1,2\n2,4\n3,6\n4,8\n10,20", "x,y/1,2/2,4/3,6/4,8/10,20"),
    "a total on top": (GROUPS.replace("A", "Total,11,21\nA"), KEPT),
    "a firm named Total": ("g,x\nTotal,5\nA,1\nB,2\nC,4", "g,x/Total,5/A,1/B,2/C,4"),
    "subtotals": (GROUPS.replace("C", "Subtotal,3,5\nC") + "Subtotal,8,16\nTotal,11,21", KEPT),
    "a spreadsheet's group totals": (
        "g,x\nA,1\nA,2\nA Total,3\nB,4\nB Total,4\nGrand Total,7",
        "g,x/A,1/A,2/B,4",
    ),
    "Total in a label": ("g,x\nLDL,1\nHDL,2\nTotal fat,4\nB,4", "g,x/LDL,1/HDL,2/Total fat,4/B,4"),
    "a second table": (f"{PAIRS}\nSummary\nstat,value\nslope,1.2\nn,4", XY),
    "a second table of numbers": (f"{PAIRS}\na,b\n100,200\n300,100", XY),
    "files joined with their marks": ("x,y\n1,2\n2,3\n\n\ufeffx,y\n3,9\n5,7", XY),
    "a header repeated in capitals": ("x,y\n1,2\n2,3\n\nX,Y\n3,9\n5,7", XY),
    "whole lines in quotes": ('"x,y"\n"1,2"\n"2,3"\n"3,9"\n"5,7"\n', XY),
    "the same with quotes inside": ('"g;x"\n"""a;b"";1,5"\n"c;2"', "g,x/a;b,1.5/c,2"),
    "one column in quotes": ('"x, m"\n"1,5"\n"2,25"', "x, m/1.5/2.25"),
    "types under the header": (PAIRS.replace("y\n", "y\nint,float\n"), XY),
    "two levels of names from pandas": (
        "Price,Close,High\nTicker,AB,AB\nDate,,\n2024-01-02,1,2\n2024-01-03,3,5",
        "Date,Close,High/2024-01-02,1,2/2024-01-03,3,5",
    ),
}


@pytest.mark.parametrize(("text", "expected"), LAYOUTS.values(), ids=LAYOUTS)
def test_layout(text, expected):
    assert shown(read_text(text).table) == expected


@pytest.mark.parametrize(
    ("text", "first", "flipped"),
    [
        ("Missing: -99\nx\n1\n-99.0\n-300", "x/1//-300", "x/1/-99/-300"),
        ("# 999.9 means no data\nx\n1\n999.9", "x/1/", "x/1/999.9"),
        ("x\n150\n-200\n900\n-200\n7", "x/150/-200/900/-200/7", "x/150//900//7"),
        ("x\n31\n999\n45\n28\n60", "x/31/999/45/28/60", "x/31//45/28/60"),
        (
            "g,y\nwest,1\nWest,2\nWest,3\nWest.,4\nＷｅｓｔ,5",
            "g,y/West,1/West,2/West,3/West,4/West,5",
            "g,y/west,1/West,2/West,3/West.,4/Ｗｅｓｔ,5",
        ),
        (
            "d,y\n5mg,1\n9mg,2\n5mg,4\n9mg,3",
            "d,y/5mg,1/9mg,2/5mg,4/9mg,3",
            "d,y/5,1/9,2/5,4/9,3",
        ),
        ("Date\n20240131\n20240201", "Date/2024-01-31/2024-02-01", "Date/20240131/20240201"),
        ("g,x\nA,1\nA,2\nA Total,3\nB,4", "g,x/A,1/A,2/B,4", "g,x/A,1/A,2/A Total,3/B,4"),
    ],
)
def test_an_assumption_is_stated_and_can_be_flipped(text, first, flipped):
    loaded = read_text(text)
    [assumption] = loaded.reading.assumptions
    assert shown(loaded.table) == first
    again = read_text(text, assumption.options)
    assert (shown(again.table), again.reading.assumptions) == (flipped, ())


@pytest.mark.parametrize(
    "text",
    [
        "x\n-1\n0\n1\n-1",
        "x\n97\n99\n42\n60\n71",
        "x\n-200\n-150\n30\n100",
        "x\n0\n99\n0\n99",
        "Missing: 12\nx\n12\n3",
        "Years missing: 1990-99\nx\n-99\n-98",
    ],
)
def test_an_ordinary_number_is_no_code(text):
    loaded = read_text(text)
    assert loaded.table["x"].is_finite
    assert loaded.reading.assumptions == ()


@pytest.mark.parametrize(
    ("text", "note"),
    [
        ("x,y\n5 kg,1\n6 kg,2", "In “x”, “5 kg” was read without its unit."),
        ("Date,y\n45300,1\n45307,2", "date codes"),
        ("x,1,2,3,4,5\ny,2,4,6,8,9", "each variable in a column"),
    ],
)
def test_the_user_is_told(text, note):
    assert note in " ".join(read_text(text).reading.notes)


def test_sentinel_codes_in_a_public_file(shared_data):
    path = shared_data / "real" / "AirQualityUCI_first200.csv"
    [doubt] = [each for each in read_table(path).reading.assumptions if "-200" in each.sentence]
    assert "“CO(GT)”, “NMHC(GT)”, “NOx(GT)” and “NO2(GT)”" in doubt.sentence
    assert np.nanmin(read_table(path, doubt.options).table["CO(GT)"].values) > 0


def fitted(capsys, *words):
    assert main(["fit", "--json", *map(str, words)]) == 0
    return json.loads(capsys.readouterr().out)


def test_working_beside_the_table_is_not_the_target(tmp_path, capsys):
    (tmp_path / "a.csv").write_text("x,y,,,\n1,2,,,\n2,3,,slope,1.2\n3,9,,b,0.4\n5,7,,,\n6,8,,,")
    answer = fitted(capsys, tmp_path / "a.csv")
    assert (answer["target"], answer["rows_used"]) == ("y", 5)


def test_blocks_streams_and_several_files_agree_with_a_clean_file(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr(sources, "HEAD_LENGTH", 200)
    monkeypatch.setattr(sources, "BLOCK_LENGTH", 300)
    rng = np.random.default_rng(0)
    clean, typed = [], []
    for group in range(100):
        name, rows = ("East", "West")[group % 2], rng.integers(1, 90, (4, 3))
        rows[0, 1] = -200 if group > 80 else rows[0, 1]
        clean += [f"{name},{w},{x},{y}" for w, x, y in rows]
        spelled = name.upper() if group > 70 else name
        typed += [f"{spelled},{w} kg,{x},{y}" for w, x, y in rows]
        typed += [f"{name} Total,,{rows[:, 1].sum()},{rows[:, 2].sum()}"]
    for name, lines in {"clean": clean, "typed": typed, "a": typed[:375], "b": typed[375:]}.items():
        (tmp_path / name).write_text("\n".join(["g,w,x,y", *lines]))
    roles = ["--features", "g", "w", "x"]
    expected = fitted(capsys, tmp_path / "clean", *roles)
    whole = tmp_path / "typed"
    for files in ([whole], [whole, "--stream"], [tmp_path / "a", tmp_path / "b"]):
        answer = fitted(capsys, *files, *roles)
        assert answer["terms"] == expected["terms"]
        assert answer["coefficients"] == pytest.approx(expected["coefficients"], rel=1e-9)
        assert "-200" in " ".join(answer["notes"])


@pytest.mark.parametrize("is_total", [True, False])
def test_a_bare_total_under_a_long_table(is_total):
    rows = np.random.default_rng(0).integers([1, -50], [900, 50], (30_000, 2))
    last = rows.sum(axis=0) if is_total else (5000, 70)
    text = "".join(f"a,{x},{y}\n" for x, y in rows) + ",{},{}".format(*last)
    assert read_text(f"g,x,y\n{text}").table.data_only().row_count == len(rows) + (not is_total)


@pytest.mark.parametrize("rows", [3, 30_000])
def test_joined_files_whose_columns_swap_places_are_refused(rows):
    with pytest.raises(ReadError, match=r"“y x” .* another order"):
        read_text("x,y\n" + "1,20\n" * rows + "y,x\n" + "20,1\n" * rows)


def read_sheet(path, rows, *merged):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    for cells in merged:
        book.active.merge_cells(cells)
    book.save(path / "book.xlsx")
    return read_table(path / "book.xlsx")


def test_a_merged_cell_counts_in_each_of_its_rows(tmp_path):
    rows = [["g", "x"], ["A", 1], [None, 2], [None, 4], ["B", 5], [None, 7], [None, 8]]
    loaded = read_sheet(tmp_path, [[], *([None, *row] for row in rows)], "B3:B5", "B6:B7")
    assert shown(loaded.table) == "g,x/A,1/A,2/A,4/B,5/B,7/,8"


def test_a_csv_file_that_landed_in_one_column_of_a_sheet(tmp_path):
    assert shown(read_sheet(tmp_path, [[line] for line in PAIRS.split()]).table) == XY


def test_formulas_that_were_never_worked_out_are_named(tmp_path):
    loaded = read_sheet(tmp_path, [["x", "y"], [1, "=2*A2"], [2, "=2*A3"]])
    assert "“y”. If the cells are formulas" in loaded.reading.notes[0]


def test_a_giant_with_a_name_of_its_own_is_data():
    text = "".join(f"town {n},{n % 7 + 1},{n % 5 + 1}\n" for n in range(30_000))
    assert read_text(f"g,x,y\n{text}capital,900000,800000").table.data_only().row_count == 30_001
