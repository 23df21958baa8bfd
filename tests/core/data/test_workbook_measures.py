"""Hidden rows, and workbooks whose text is far larger than their file."""

import re
import zipfile

import openpyxl
import pytest
import xlsxwriter
import xlwt

from core.data.reading import ReadOptions
from core.data.reading.formats import open_source
from core.data.reading.xls_records import measure_xls

LONG = "y" * 30_000


def write_ods(path, *sheets):
    space = "urn:oasis:names:tc:opendocument:xmlns"
    tables = (f'<table:table table:name="S{n}">{x}</table:table>' for n, x in enumerate(sheets))
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr(
            "content.xml",
            f'<office:document-content xmlns:office="{space}:office:1.0" '
            f'xmlns:table="{space}:table:1.0" xmlns:text="{space}:text:1.0">'
            f"<office:body><office:spreadsheet>{''.join(tables)}"
            "</office:spreadsheet></office:body></office:document-content>",
        )


def ods_row(*cells, repeats=1, columns=1, visibility="visible"):
    def cell(value):
        start = f'<table:table-cell table:number-columns-repeated="{columns}" office:value-type='
        if isinstance(value, str):
            return f'{start}"string"><text:p>{value}</text:p></table:table-cell>'
        return f'{start}"float" office:value="{value}"/>'

    return (
        f'<table:table-row table:number-rows-repeated="{repeats}" table:visibility="{visibility}">'
        f"{''.join(map(cell, cells)) or '<table:table-cell/>'}</table:table-row>"
    )


def rewrite(path, change):
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in members.items():
            archive.writestr(name, change(data))


# Two empty rows, a title, an empty row, the header, and rows whose x is their position.
ROWS = [[], [], ["Title"], [], ["x", "y"], *([x, x * x] for x in range(5, 12))]
HIDDEN = {"S0": (5,), "S1": (7, 8, 11), "S2": ()}


def hidden_xlsx(path):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, hidden in HIDDEN.items():
        sheet = book.create_sheet(name)
        for row in ROWS:
            sheet.append(row)
        sheet.column_dimensions["B"].hidden = True
        for row in (*hidden, 500):
            sheet.row_dimensions[row + 1].hidden = True
    book.save(path)


def reordered_xlsx(path):
    hidden_xlsx(path)
    rewrite(path, lambda xml: re.sub(rb"(<sheet [^>]*>)(<sheet [^>]*>)", rb"\2\1", xml))


def unnumbered_xlsx(path):
    hidden_xlsx(path)
    rewrite(path, lambda xml: re.sub(rb'<row r="([6-9]|1\d)"', b"<row", xml))


def hidden_ods(path):
    def sheet(hidden):
        shown = dict(zip(hidden, ("collapse", "filter", "filter"), strict=False))
        rows = (ods_row(*ROWS[n], visibility=shown.get(n, "visible")) for n in range(2, len(ROWS)))
        return ods_row(repeats=2) + "".join(rows) + ods_row(repeats=10**6, visibility="collapse")

    write_ods(path, *map(sheet, HIDDEN.values()))


def hidden_xls(path):
    book = xlwt.Workbook()
    for name, hidden in HIDDEN.items():
        sheet = book.add_sheet(name)
        for row, cells in enumerate(ROWS):
            sheet.row(row).hidden = row in hidden
            for column, cell in enumerate(cells):
                sheet.write(row, column, cell)
    book.save(path)


@pytest.mark.parametrize(
    "write", [hidden_xlsx, reordered_xlsx, unnumbered_xlsx, hidden_ods, hidden_xls]
)
def test_hidden_rows_of_the_chosen_sheet(tmp_path, write):
    write(tmp_path / "book")
    for name, hidden in HIDDEN.items():
        source = open_source(tmp_path / "book", ReadOptions(sheet=name))
        rows = [row for block, _ in source.blocks() for row in block.content]
        assert source.hidden_rows == hidden
        assert tuple(rows[place][0] for place in hidden) == hidden


def test_xls_strings_are_measured_across_records(tmp_path):
    texts = ["a" * 20_000, "ж" * 9000, *(f"word {n}" for n in range(3000)), "z" * 500]
    book = xlwt.Workbook()
    sheet = book.add_sheet("S")
    sheet.write_rich_text(0, 1, [("bold", xlwt.easyfont("bold on")), " plain"])
    for row, text in enumerate(texts * 2):
        sheet.write(row, 0, text)
    book.save(tmp_path / "book")
    stored = len("bold plain") + 2 * (sum(map(len, texts)) + 9000)
    assert measure_xls(tmp_path / "book")[0] == stored


def xlsx(path, texts, *, numbered=True):
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet()
        sheet.write_column(0, 0, ["remark", *texts])
        if numbered:
            sheet.write_column(0, 1, ["x", *range(len(texts))])


def xls(path, texts):
    book = xlwt.Workbook()
    sheet = book.add_sheet("S")
    for row, cells in enumerate([("x", "remark"), *enumerate(texts)]):
        for column, cell in enumerate(cells):
            sheet.write(row, column, cell)
    book.save(path)


def xlsx_with_one_huge_string(path):
    xlsx(path, ["short"] * 1000)
    rewrite(path, lambda xml: xml.replace(b"short", b"y" * 5_000_000))


HUGE = {
    "xlsx": lambda path: xlsx(path, [LONG] * 150_000),
    "xlsx, one huge string": xlsx_with_one_huge_string,
    "xls": lambda path: xls(path, [LONG] * 65_000),
    "ods rows": lambda path: write_ods(path, ods_row(1, LONG, repeats=150_000)),
    "ods columns": lambda path: write_ods(path, ods_row(LONG, columns=1000) * 150),
    "ods, one huge string": lambda path: write_ods(path, ods_row(LONG * 200, repeats=1000)),
    "ods spaces": lambda path: write_ods(path, ods_row('a<text:s text:c="2100000000"/>b')),
}


@pytest.mark.parametrize("write", HUGE.values(), ids=HUGE)
def test_too_much_repeated_text_is_refused(tmp_path, read_capped, write):
    write(tmp_path / "book")
    assert "MB of text" in read_capped(tmp_path / "book")


ONE_LONG = [LONG, *["short"] * 59_999]
WITHIN = {
    "xlsx, one long text": (60_000, lambda path: xlsx(path, ONE_LONG)),
    "xls, one long text": (60_000, lambda path: xls(path, ONE_LONG)),
    "ods, one long text": (
        60_000,
        lambda path: write_ods(
            path, ods_row("x", "remark") + ods_row(0, LONG) + ods_row(1, "short", repeats=59_999)
        ),
    ),
    "xlsx at the limit": (13_000, lambda path: xlsx(path, [LONG] * 13_000)),
    "xls at the limit": (13_000, lambda path: xls(path, [LONG] * 13_000)),
    # One such sign makes Python store each letter of the text in four bytes.
    "xlsx with emoji": (13_000, lambda path: xlsx(path, [LONG + "🙂"] * 13_000)),
    "xlsx, one column": (13_000, lambda path: xlsx(path, [LONG + "🙂"] * 13_000, numbered=False)),
}


@pytest.mark.parametrize(("rows", "write"), WITHIN.values(), ids=WITHIN)
def test_text_within_the_limit_opens(tmp_path, read_capped, rows, write):
    write(tmp_path / "book")
    assert read_capped(tmp_path / "book") == f"{rows} rows\n"
