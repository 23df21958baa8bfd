import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.data.clipboard import split_rows
from core.data.excel_clipboard import ClipboardCells
from core.data.reading import ReadOptions, read_text

SPACE = "urn:schemas-microsoft-com:office:spreadsheet"


def sheet(*rows, before=""):
    body = "\n".join(
        row if row.startswith(("<Row", "<Col")) else f"<Row>{row}</Row>" for row in rows
    )
    return (
        f'<?xml version="1.0"?>\n<?mso-application progid="Excel.Sheet"?>{before}'
        f'<Workbook xmlns="{SPACE}" xmlns:ss="{SPACE}"><Worksheet ss:Name="Sheet1">'
        f"<Table>{body}</Table></Worksheet></Workbook>\r\n\0"
    ).encode()


def cell(value, kind="Number", attributes="", after=""):
    return f'<Cell {attributes}><Data ss:Type="{kind}">{value}</Data>{after}</Cell>'


def pasted(shown, xml):
    return split_rows(ClipboardCells(shown, xml).text)


@given(st.lists(st.floats(-1e15, 1e15), min_size=3, max_size=8))
def test_numbers_arrive_with_every_digit_whatever_the_locale(numbers):
    shown = "x\r\n" + "".join(f"{number:.1f} €\r\n".replace(".", ",") for number in numbers)
    cells = ClipboardCells(shown, sheet(cell("x", "String"), *(cell(f"{n:.17G}") for n in numbers)))
    table = read_text(cells.text, ReadOptions(decimal=cells.decimal)).table
    assert table.columns[0].values.tolist() == numbers


@pytest.mark.parametrize(
    ("shown", "stored", "kind", "expected"),
    [
        ("12%", "0.1234", "Number", "0.1234"),
        ("####", "123456789", "Number", "123456789"),
        ("03/04/24", "2024-04-03T00:00:00.000", "DateTime", "2024-04-03"),
        ("Apr-24", "2024-04-03T08:30:15.000", "DateTime", "2024-04-03 08:30:15"),
        ("36:00", "1900-01-01T12:00:00.000", "DateTime", "36:00"),
        ("TRUE", "1", "Boolean", "TRUE"),
        ("#DIV/0!", "#DIV/0!", "Error", "#DIV/0!"),
        ("007", "007", "String", "007"),
    ],
)
def test_each_kind_of_cell(shown, stored, kind, expected):
    xml = sheet(cell(stored, kind) + cell(1.25))
    assert pasted(f"{shown}\t1.3\r\n", xml) == [[expected, "1.25"]]


def test_gaps_merged_cells_and_comments_shift_nothing():
    note = '<Comment><ss:Data ss:Type="Number">9</ss:Data></Comment>'
    xml = sheet(
        cell("a&#10;b", "String", 'ss:MergeAcross="1"') + cell(1.25, after=note),
        '<Row ss:Span="1"/>',
        "<Row>" + cell(2.25, attributes='ss:Index="2"') + "</Row>",
        '<Row ss:Index="6">' + cell(3.25) + "</Row>",
    )
    rows = pasted('"a\nb"\t\t1\r\n\t\t\r\n\t\t\r\n\t2\t\r\n\t\t\r\n3\t\t\r\n', xml)
    assert ["|".join(row) for row in rows] == ["a\nb||1.25", "||", "||", "|2.25|", "||", "3.25||"]


def test_hidden_cells_are_pasted_only_if_the_text_has_them():
    xml = sheet(
        '<Column ss:Index="2" ss:Hidden="1"/>',
        cell(1.1) + cell(2.1) + cell(3.1),
        f'<Row ss:Hidden="1">{cell(4.1) + cell(5.1) + cell(6.1)}</Row>',
        cell(7.1) + cell(8.1) + cell(9.1),
    )
    assert pasted("1\t3\n7\t9\n", xml) == [["1.1", "3.1"], ["7.1", "9.1"]]
    assert pasted("1\t2\t3\n4\t5\t6\n7\t8\t9\n", xml)[1] == ["4.1", "5.1", "6.1"]


@pytest.mark.parametrize(
    "xml",
    [
        b"",
        b"\xff\xfe not XML",
        b'<?xml version="1.0" encoding="unknown"?><a/>',
        sheet(cell(1.25))[:-20],
        sheet(cell("&n;"), before='<!DOCTYPE Workbook [<!ENTITY n "1.25">]>'),
        sheet(cell("one")),
        sheet(cell("nan")),
        sheet(cell(1.25), cell(2.25)),
        sheet(cell(1.25, attributes='ss:Index="0"')),
        sheet('<Row ss:Hidden="1" ss:Span="99999999999"/>', cell(1.25)),
    ],
    ids=range(10),
)
def test_xml_that_is_broken_or_unlike_the_text_is_ignored(xml):
    cells = ClipboardCells("1,3\r\n", xml)
    assert (cells.text, cells.decimal) == ("1,3\r\n", None)
