"""Each way in which people lay out a table, on a few rows."""

import pytest

from core.data.reading import ColumnOptions, ReadOptions, read_text
from core.data.table import Kind, Reason, spell
from core.errors import ReadError


def shown(table):
    """ "x,y/1,2" for the rows of data: values where there are any, else the text."""
    table = table.data_only()

    def cell(column, row):
        return spell(float(column.values[row]), column.kind) or column.text_at(row)

    rows = [[cell(column, row) for column in table.columns] for row in range(table.row_count)]
    return "/".join(",".join(row) for row in [table.names, *rows])


XY = "x,y/1,2.5/3,4.5/5,7"
UNNAMED = "Column 1,Column 2/1,2.5/3,4.5/5,7"
BODY = "1,2.5\n3,4.5\n5,7\n"
PEOPLE = "name,x,y\nAnn,1,2\nBo,3,4\nCy,5,7\n"
NAMED = "name,x,y/Ann,1,2/Bo,3,4/Cy,5,7"

LAYOUTS = {
    "semicolons and decimal commas": ("x;y\n1;2,5\n3;4,5\n5;7", XY),
    "the same with no header": ("1;2,5\n3;4,5\n5;7", UNNAMED),
    "decimal commas in every column": ("1,5;2,5\n3,5;4,5", "Column 1,Column 2/1.5,2.5/3.5,4.5"),
    "tabs": ("x\ty\n1\t2.5\n3\t4.5\n5\t7", XY),
    "tabs that line up": ("x\ty\n1\t\t2.5\n3\t4.5\n5\t7", XY),
    "tabs and spaces in text": (
        "A 1\t2\t3\nA 2\t4\t5",
        "Column 1,Column 2,Column 3/A 1,2,3/A 2,4,5",
    ),
    "spaces": ("  x   y\n  1 2.5\n  3 4.5\n  5   7\n", XY),
    "spaces and decimal commas": ("x y\n1 2,5\n3 4,5\n5 7", XY),
    "spaces inside names": (
        "Floor area  Sale price\n10  2\n20  3",
        "Floor area,Sale price/10,2/20,3",
    ),
    "spaces inside cells": (
        "city x y\nNew York 1 2\nRome 3 4\nLa Paz 5 6\nSan Jose 7 8",
        "city,x,y/New York,1,2/Rome,3,4/La Paz,5,6/San Jose,7,8",
    ),
    "a gap in lined-up columns": (
        " a   b   c\n 1  20  30\n 2      31\n 3  22  32\n 4  23",
        "a,b,c/1,20,30/2,,31/3,22,32/4,23,",
    ),
    "a Markdown table": ("| x | y |\n|---|---|\n| 1 | 2.5 |\n| 3 | 4.5 |\n| 5 | 7 |", XY),
    "a code fence": (f"```csv\nx,y\n{BODY}```\n", XY),
    "a space after each comma": ('x, "y"\n1, 2.5\n3, "4.5"\n5, 7', XY),
    "a sep line": ("sep=~\nx~y\n1~2.5\n3~4.5\n5~7", XY),
    "quoted decimal commas": ('x,y\n1,"2,5"\n3,"4,5"\n5,7', XY),
    "CR line ends": ("x,y\r1,2.5\r3,4.5\r5,7\r", XY),
    "the DOS end mark": (f"x,y\r\n{BODY}\x1a", XY),
    "trailing separators": ("x,y,,\n1,2.5,,\n3,4.5,,\n5,7,,\n,,,\n,,,", XY),
    "trailing separators in the rows only": ("x,y\n1,2.5,\n3,4.5,\n5,7,", XY),
    "a trailing separator in the header only": (f"x,y,\n{BODY}", XY),
    "empty rows": ("\n\nx,y\n\n1,2.5\n,\n3,4.5\n   \n5,7\n\n", XY),
    "a title": (f"Growth\nx,y\n{BODY}", XY),
    "a title with a comma": (f"Growth, by year\nx,y\n{BODY}", XY),
    "a title as wide as the table": (f"Growth, by year, all sites\n{PEOPLE}", NAMED),
    "a padded title": (f"Growth,,\nYear:,2024,\n,,\n{PEOPLE}", NAMED),
    "a title and no header": (f"Growth of plants\n\n{BODY}", UNNAMED),
    "details above": (f"Site,North\nRows,3\n\nx,y\n{BODY}", XY),
    "details just above": (f"Exported,2024-01-05\nRows,3\n{PEOPLE}", NAMED),
    "comments": ("# a, b, c\n# 2024\nx,y\n1,2.5\n# moved\n3,4.5\n5,7\n# end", XY),
    "a header in a comment": ("# made today\n# x y\n1 2.5\n3 4.5\n5 7", XY),
    "the same with commas": (f"# x,y\n{BODY}", XY),
    "a column named #": ("#,y\n1,2\n2,3", "#,y/1,2/2,3"),
    "cells that start with #": ("c,y\n#f00,2\n#0f0,3\n#N/A,4", "c,y/#f00,2/#0f0,3/,4"),
    "prose above": (
        "Trial 7\n2 Variables\nSlope 0.25 0.01\n\nData:  x  y\n  1 2.5\n  3 4.5\n  5 7",
        XY,
    ),
    "units": (f"x,y\n(s),(m)\n{BODY}", XY),
    "bare units": (f"x,y\nkg,m/s\n{BODY}", XY),
    "dashes for units": (f"x,y\n-,-\n{BODY}", XY),
    "an error first and no header": ("#DIV/0!,3,9\n1,2,3", "Column 1,Column 2,Column 3/,3,9/1,2,3"),
    "units for some": ("name,x,y\n,kg,\nAnn,1,2\nBo,3,4\nCy,5,7", NAMED),
    "units between spaces": ("a x y\n  mm hours\n1 2 3\n4 5 6", "a,x,y/1,2,3/4,5,6"),
    "a ruled line": ("x   y\n--- ---\n1 2.5\n3 4.5\n5 7", XY),
    "group names": (f"Who,Scores,\n{PEOPLE}", NAMED),
    "group names over repeats": (
        "id,Men,,Women,\n,n,age,n,age\n7,1,2,3,4\n9,5,6,7,8",
        "id,Men n,Men age,Women n,Women age/7,1,2,3,4/9,5,6,7,8",
    ),
    "repeated and empty names": ("x,x,\n1,2,3\n4,5,6", "x,x (2),Column 3/1,2,3/4,5,6"),
    "years as names": ("Land,2019,2020\nA,1.5,2\nB,3,4", "Land,2019,2020/A,1.5,2/B,3,4"),
    "years under a title": (
        "Births,by land\n\nLand,2018,2019,2020\nA,1,2,2\nB,3,4,9",
        "Land,2018,2019,2020/A,1,2,2/B,3,4,9",
    ),
    "years as data": ("2001,2002\n1990,1995", "Column 1,Column 2/2001,2002/1990,1995"),
    "dates as names": (
        "Land,1/22/20,1/23/20\nA,1,2\nB,3,4",
        "Land,1/22/20,1/23/20/A,1,2/B,3,4",
    ),
    "numbers as names": ("dose,10,20\n1,5,3\n2,7,4\n3,8,1", "dose,10,20/1,5,3/2,7,4/3,8,1"),
    "row names from R": ('"x" "y"\n"1" 5 2\n"2" 3 4', "Column 1,x,y/1,5,2/2,3,4"),
    "the same with commas and words": ('"x","y"\n"a",5,2\n"b",3,4', "Column 1,x,y/a,5,2/b,3,4"),
    "a line break in quotes": ('t,y\n"a\nb, c",1\nd,2', "t,y/a\nb, c,1/d,2"),
    "a quote that never closes": ('t,y\n"a,1\nb,2\n"c",3', 't,y/"a,1/b,2/c,3'),
    "inches": ("t,y\n5'10\",1\n6'1\",2", "t,y/5'10\",1/6'1\",2"),
    "one column": ("x\n1\n2.5\n3", "x/1/2.5/3"),
    "one column of decimal commas": ("x\n1,5\n2,25\n3,5", "x/1.5/2.25/3.5"),
    "one column with a long name": ("Floor area\n10\n20", "Floor area/10/20"),
    "one column of dates": ("5 Jan 2020\n6 Jan 2020", "Column 1/2020-01-05/2020-01-06"),
    "a name that is also a mark": ("kind,Na\nA,1\nB,2", "kind,Na/A,1/B,2"),
    "one column of text with a number": ("t\nAnn\nRoom 12\nBo\nCy", "t/Ann/Room 12/Bo/Cy"),
    "a label that could start a note": (f"{PEOPLE}Note 1,,8", f"{NAMED}/Note 1,,8"),
    "a quoted sign is no comment": ('t,y\na,1\n"# b",\nc,2', "t,y/a,1/# b,/c,2"),
    "only text": ("city,land\nNew York,US\nLa Paz,BO", "city,land/New York,US/La Paz,BO"),
    "only a header": ("x,y\n", "x,y"),
    "one row": ("1,2", "Column 1,Column 2/1,2"),
    "a source line": (f"x,y\n{BODY}\nSource: a survey, 2024", XY),
    "a padded note": (f"{PEOPLE}Note: rounded,,\n,,", NAMED),
    "a total": (f"{PEOPLE}Total,9,13", NAMED),
    "a total with no label": (f"{PEOPLE},9,13", NAMED),
    "a last row that repeats a huge value": (
        "n,x\nA,1e+20\nB,1\nC,2\n,1e+20",
        "n,x/A,1e+20/B,1/C,2/,1e+20",
    ),
    "a last row with no label": (f"{PEOPLE},9,12", f"{NAMED}/,9,12"),
    "stray words under the header": (
        "n,x,y\n1,lo,hi\n2,3,4\n3,5,6\n4,7,8",
        "n,x,y/1,lo,hi/2,3,4/3,5,6/4,7,8",
    ),
    "several statistics": (f"{PEOPLE}\nMean,3,4.3\nMax,5,7\nEnd of report", NAMED),
    "Total as a category": ("g,y\nA,1\nTotal,1\nA,2\nTotal,2", "g,y/A,1/Total,1/A,2/Total,2"),
    "Max as a name": (f"{PEOPLE}Max,6,8", f"{NAMED}/Max,6,8"),
    "an empty last row of data": (f"{PEOPLE}Di,,", f"{NAMED}/Di,,"),
    "an empty first row of data": ("n,x,y\nA,,\nB,?,?\nC,1,2", "n,x,y/A,,/B,,/C,1,2"),
    "marks first and no header": ("?,?\n1,2\n3,4", "Column 1,Column 2/,/1,2/3,4"),
    "a stray word first": ("n,y\nA,absent\nB,1\nC,2\nD,3", "n,y/A,absent/B,1/C,2/D,3"),
    "a stray word last": ("n,y\nA,1\nB,2\nC,absent", "n,y/A,1/B,2/C,absent"),
    "a stray row": ("x,y\n1,2\nno,go\n3,4\n5,6\n7,8", "x,y/1,2/no,go/3,4/5,6/7,8"),
    "a repeated header": ("x,y\n1,2.5\n\nx,y\n3,4.5\n5,7", XY),
    "stars, dots and colons": ("a,b,c\n1,***,.\n2,-.5,:\n3,.25,4", "a,b,c/1,,/2,-0.5,/3,0.25,4"),
    "a short row": ("x,y,z\n1,2,3\n4,5\n6,7,8", "x,y,z/1,2,3/4,5,/6,7,8"),
    "a comma in bare text": (f"{PEOPLE}Li, Di,8,9\nEd,1,1", f"{NAMED}/Li, Di,8,9/Ed,1,1"),
    "a remark after a row": (
        "x y\n1 2.5\n3 4.5\n5 7 Provisional",
        "x,y,Column 3/1,2.5,/3,4.5,/5,7,Provisional",
    ),
    "a row with a number too many": (
        f"{PEOPLE}Di,1,200,5\nEd,1,1",
        "name,x,y,Column 4/Ann,1,2,/Bo,3,4,/Cy,5,7,/Ed,1,1,",
    ),
}


@pytest.mark.parametrize(("text", "expected"), LAYOUTS.values(), ids=LAYOUTS)
def test_layout(text, expected):
    assert shown(read_text(text).table) == expected


@pytest.mark.parametrize(
    ("layout", "code", "rows", "reason"),
    [
        ("a title", "titles", (), None),
        ("units", "excluded_row", (0,), Reason.UNITS),
        ("a total", "excluded_row", (3,), Reason.SUM),
        ("comments", "excluded_rows", (1, 4), Reason.NOTE),
        ("a repeated header", "excluded_row", (1,), Reason.HEADER),
        ("a stray word last", "stray", (2,), None),
        ("a short row", "short_rows", (1,), None),
        ("a comma in bare text", "joined_rows", (3,), None),
        ("a remark after a row", "overflow", (2,), None),
        ("a row with a number too many", "excluded_row", (3,), Reason.UNPLACED),
    ],
)
def test_nothing_is_passed_over_in_silence(layout, code, rows, reason):
    [note] = (each for each in read_text(LAYOUTS[layout][0]).reading.messages if each.code == code)
    assert (note.rows, note.values.get("reason")) == (rows, reason)


def test_a_clean_table_has_no_notes():
    assert read_text("x,y\n1.125,2\n3.375,4").reading.notes == ()


def test_summary():
    reading = read_text("Trial\nMarch\nx;y\n1;2,5\n3;4,5").reading
    assert reading.summary == "Semicolon-separated, decimal commas, 2 title rows skipped"
    assert (reading.separator, reading.decimal, reading.skip_rows) == (";", ",", 2)


@pytest.mark.parametrize(
    ("text", "first", "flipped"),
    [
        ('x,y\n"1,250",2\n"3,500",4', "x,y/1250,2/3500,4", "x,y/1.25,2/3.5,4"),
        ("x;y\n1,250;2\n3,500;4", "x,y/1.25,2/3.5,4", "x,y/1250,2/3500,4"),
        ("x;y\n1.250;2,5\n3.500;4", "x,y/1250,2.5/3500,4", "x,y/1.25,2.5/3.5,4"),
        ("x;y\n1,250;2.5\n3,500;4", "x,y/1250,2.5/3500,4", "x,y/1.25,2.5/3.5,4"),
        ("d,y\n01.02.2024,1", "d,y/2024-02-01,1", "d,y/2024-01-02,1"),
        (
            "d,e\n01/02/2024,31/01/2024",
            "d,e/2024-02-01,2024-01-31",
            "d,e/2024-01-02,2024-01-31",
        ),
        ("c,y\nZA,1\nNA,2\nBW,3", "c,y/ZA,1/NA,2/BW,3", "c,y/ZA,1/,2/BW,3"),
        (f"{PEOPLE}Total,9,13", NAMED, f"{NAMED}/Total,9,13"),
        ("x\n1,5\n2,5", "x/1.5/2.5", "Column 1,Column 2/1,5/2,5"),
        ("A,2019,2020\nB,1,5", "A,2019,2020/B,1,5", "Column 1,Column 2,Column 3/A,2019,2020/B,1,5"),
    ],
)
def test_an_assumption_is_stated_and_can_be_flipped(text, first, flipped):
    loaded = read_text(text)
    [assumption] = loaded.reading.assumptions
    assert shown(loaded.table) == first
    assert assumption.sentence in loaded.reading.notes
    again = read_text(text, assumption.options)
    assert shown(again.table) == flipped
    assert again.reading.assumptions == ()


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        (ReadOptions(header=False), "Column 1,Column 2/x,y/1,-200/3,4/5,6"),
        (ReadOptions(skip_rows=2, header=True), "3,4/5,6"),
        (ReadOptions(skip_rows=2), "Column 1,Column 2/3,4/5,6"),
        (ReadOptions(skip_footer=2), "x,y/1,-200"),
        (ReadOptions(max_rows=1), "x,y/1,-200"),
        (ReadOptions(missing=("-200",)), "x,y/1,/3,4/5,6"),
        (ReadOptions(columns=(ColumnOptions(" Y", Kind.TEXT),)), "x,y/1,-200.0/3,4/5,6"),
    ],
)
def test_overrides(options, expected):
    assert shown(read_text("x,y\n1,-200.0\n3,4\n5,6", options).table) == expected


@pytest.mark.parametrize(("text", "expected"), LAYOUTS.values(), ids=LAYOUTS)
def test_the_reported_choices_give_the_same_rows(text, expected):
    first = read_text(text)
    was = first.reading
    options = ReadOptions(
        separator=was.separator,
        header=was.header,
        skip_rows=was.skip_rows,
        skip_footer=was.skip_footer,
    )
    assert shown(read_text(text, options).table) == expected


@pytest.mark.parametrize(
    ("text", "options", "cause"),
    [
        (" \n\n", ReadOptions(), "no data"),
        ("x\n1", ReadOptions(skip_rows=5), "no data below row 5"),
        ("x,y\n1,5,2,5\n2,5,3,25\n4,7,1", ReadOptions(), "names 2 columns"),
        ("x,y\n1,2", ReadOptions(separator="ab"), "cannot separate"),
    ],
)
def test_refusals(text, options, cause):
    with pytest.raises(ReadError, match=cause):
        read_text(text, options)
