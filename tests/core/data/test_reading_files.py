"""Files on disk: encodings, long files in blocks, workbooks and limits."""

import argparse
import subprocess
import sys
import threading
import zipfile
from datetime import date, datetime
from pathlib import Path

import numpy as np
import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.cli.read_options import add_read_options, read_options_from
from core.data import limits
from core.data.reading import ColumnOptions, ReadOptions, read_table, read_text, sources
from core.data.table import Kind
from core.errors import ReadError
from core.progress import Cancelled, watching


def cells(table):
    return {c.name: [c.text_at(row) for row in range(len(c))] for c in table.columns}


def read_in_small_blocks(text, options=ReadOptions()):  # noqa: B008
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sources, "HEAD_LENGTH", 200)
        patch.setattr(sources, "BLOCK_LENGTH", 300)
        return read_text(text, options)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("rows", [1, 60_000])
def test_an_accent_in_the_last_row(tmp_path, encoding, rows):
    path = tmp_path / "data.xlsx"
    path.write_bytes(("town\ty\r\n" + "Rome\t1\r\n" * rows + "Zürich €\t2\r\n").encode(encoding))
    table = read_table(path).table
    assert (table.names, table.row_count) == (("town", "y"), rows + 1)
    assert table["town"].text_at(rows) == "Zürich €"


def test_the_user_can_name_the_encoding(tmp_path):
    path = tmp_path / "data.csv"
    path.write_bytes("Łódź,y\n1,2".encode("cp1250"))
    assert read_table(path, ReadOptions(encoding="cp1250")).table.names == ("Łódź", "y")
    with pytest.raises(ReadError, match="no encoding"):
        read_table(path, ReadOptions(encoding="klingon"))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "is empty"),
        (bytes(range(256)) * 9, "not text"),
        (b"PK\x03\x04 cut short", "damaged"),
        (b"\xd0\xcf\x11\xe0 cut short", "damaged"),
        (b"<!DOCTYPE html>\n<p>1,2", "web page"),
    ],
)
def test_what_is_no_table(tmp_path, content, cause):
    (tmp_path / "data.csv").write_bytes(content)
    with pytest.raises(ReadError, match=cause):
        read_table(tmp_path / "data.csv")


def test_a_folder_and_a_missing_file(tmp_path):
    with pytest.raises(ReadError, match="folder"):
        read_table(tmp_path)
    with pytest.raises(ReadError, match="no file"):
        read_table(tmp_path / "absent.csv")


ODD_LINES = [
    "",
    ",,",
    "# remark",
    "t,x,y",
    "a,1",
    "a,1,2,3",
    "a,1,2,",
    "a,,",
    '"a,1,2',
    '"a,b",1,',
    '"a\nb",1,2',
    "a,oops,NA",
    "a,True,--",
    " a , 1 , 2 ",
    "'=a,-200,inf",
    "a,$5,1e400",
    "a,0.1234567890123456789,1e-320",
]


@given(
    st.dictionaries(st.integers(100, 280), st.sampled_from(ODD_LINES), max_size=4),
    st.sampled_from([",", ";", "\t", " "]),
)
def test_blocks_give_the_same_table_as_the_whole(odd, separator):
    lines = [odd.get(row, f"k{row % 3},{row},{row / 8}") for row in range(300)]
    text = "\n".join(["Title", "t,x,y", *lines, "Total,1,2"]).replace(",", separator)
    text = text.replace(".", ",") if separator == ";" else text
    options = ReadOptions(missing=("-200",))
    whole, pieces = read_text(text, options), read_in_small_blocks(text, options)
    assert cells(pieces.table) == cells(whole.table)
    assert pieces.reading.messages == whole.reading.messages
    for one, other in zip(pieces.table.columns, whole.table.columns, strict=True):
        assert [*map(str.strip, one.cells())] == [*map(str.strip, other.cells())]


@pytest.mark.parametrize(
    ("early", "late", "kind", "first"),
    [
        ("1.250", "920,5", Kind.NUMBER, 1250),
        ("1,250", "1,234,567", Kind.NUMBER, 1250),
        ("01/02/1970", "02/13/1970", Kind.DATE, 1),
        ("7", "word", Kind.TEXT, np.nan),
        ("", "word", Kind.TEXT, np.nan),
    ],
)
def test_a_late_cell_overturns_the_first_guess(early, late, kind, first):
    column = read_in_small_blocks("x;y\n" + f"{early};1\n" * 200 + f"{late};1\n" * 300).table["x"]
    assert column.kind is kind
    np.testing.assert_equal(column.values[0], first)
    assert kind is not Kind.TEXT or column.text_at(199) == early


@pytest.mark.parametrize("decimal", ".,")
def test_seventeen_digits_are_rounded_correctly(decimal):
    rng = np.random.default_rng(1)
    values = rng.normal(size=2000) * 10.0 ** rng.integers(-300, 300, 2000)
    text = "x;y\n" + "".join(f"{value!r};1\n" for value in values.tolist())
    found = read_in_small_blocks(text.replace(".", decimal)).table["x"].values
    assert np.array_equal(found, values)


def test_reading_can_be_cancelled_and_leaves_no_thread():
    fractions, threads = [], threading.active_count()

    def listener(task, fraction):
        fractions.append(fraction)
        if len(fractions) == 5:
            raise Cancelled

    with watching(listener), pytest.raises(Cancelled):
        read_in_small_blocks("x,y\n" + "1,2\n" * 20_000)
    assert fractions == sorted(fractions)
    assert threading.active_count() == threads


@pytest.fixture
def workbook(tmp_path):
    book = openpyxl.Workbook()
    book.active.title = "Empty"
    book.create_sheet("About").append(["Measured in", 2024])
    sheet = book.create_sheet("Data")
    for row in (
        [],
        [None, "Growth"],
        [],
        [None, "day", "x", "as text", "ok"],
        [None, date(2024, 1, 2), 1.234, "2,5", True],
        [None, datetime(2024, 1, 3, 6), "#DIV/0!", 3, False],
        [None, date(2024, 1, 4), 5, "4", True],
        [None, "Total", 6.234, 9.5],
    ):
        sheet.append(row)
    book.save(tmp_path / "book.bin")
    return tmp_path / "book.bin"


def test_a_workbook_opens_on_its_table(workbook):
    loaded = read_table(workbook)
    assert cells(loaded.table.data_only()) == {
        "day": ["2024-01-02", "2024-01-03 06:00:00", "2024-01-04"],
        "x": ["1.234", "", "5"],
        "as text": ["2.5", "3", "4"],
        "ok": ["True", "False", "True"],
    }
    assert (loaded.reading.sheets, loaded.reading.skip_rows) == (("Empty", "About", "Data"), 3)


def test_choosing_a_sheet(workbook):
    for name in ("About", " about", "2"):
        assert read_table(workbook, ReadOptions(sheet=name)).reading.sheet == "About"
    for name, cause in (("Empty", "is empty"), ("Other", "The sheets are")):
        with pytest.raises(ReadError, match=cause):
            read_table(workbook, ReadOptions(sheet=name))


def write_ods(path, rows):
    space = "urn:oasis:names:tc:opendocument:xmlns"
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr(
            "content.xml",
            f'<office:document-content xmlns:office="{space}:office:1.0" '
            f'xmlns:table="{space}:table:1.0"><office:body><office:spreadsheet>'
            f'<table:table table:name="S">{rows}</table:table>'
            "</office:spreadsheet></office:body></office:document-content>",
        )


def ods_row(value, rows, columns):
    content = "" if value is None else f'office:value-type="float" office:value="{value}"'
    return (
        f'<table:table-row table:number-rows-repeated="{rows}"><table:table-cell {content} '
        f'table:number-columns-repeated="{columns}"/></table:table-row>'
    )


def test_ods_with_the_usual_empty_rows_to_the_end_of_the_sheet(tmp_path):
    write_ods(tmp_path / "a.ods", ods_row(1.5, 2, 2) + ods_row(None, 1_048_000, 1024))
    assert list(cells(read_table(tmp_path / "a.ods").table).values()) == [["1.5", "1.5"]] * 2


def huge_file(path):
    with path.open("wb") as file:
        file.write(b"x,y\n1,2\n")
        file.truncate(limits.MAX_FILE_BYTES + 1)


def short_rows(path):
    path.write_text(",".join(f"x{n}" for n in range(9000)) + "\n" + "1,2\n" * 10**6)


def far_cell(path):
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["XFD1048576"] = 1
    book.save(path)


def packed_tightly(path):
    archive = zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1)
    with archive, archive.open("xl/sharedStrings.xml", "w") as member:
        for _ in range(limits.MAX_UNPACKED_BYTES // 10**7 + 1):
            member.write(bytes(10**7))


CAPPED = """
import resource, sys
from pathlib import Path
from core.data.reading import read_table
from core.errors import ReadError
resource.setrlimit(resource.RLIMIT_DATA, (10**9, 10**9))
resource.setrlimit(resource.RLIMIT_CPU, (20, 20))
try:
    read_table(Path(sys.argv[1]))
except ReadError as error:
    print(type(error).__name__, error)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="needs a cap on memory")
@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (huge_file, "TooLargeError “big” is 2.0 GB"),
        (lambda path: path.write_text(("1," * 20_000 + "\n") * 3), "16,384 columns"),
        (lambda path: path.write_text("1," * 5_000_000), "line is longer"),
        (short_rows, "9,000 columns"),
        (far_cell, "spans 1,048,576 rows and 16,384 columns"),
        (lambda path: write_ods(path, ods_row(1, 10**6, 10**4)), "spans 1,000,000 rows"),
        (packed_tightly, "unpacks to"),
    ],
)
def test_limits_under_a_cap_on_memory_and_time(tmp_path, make, cause):
    make(tmp_path / "big")
    command = [sys.executable, "-X", "utf8", "-c", CAPPED, tmp_path / "big"]
    done = subprocess.run(command, cwd=Path(__file__).parents[3], capture_output=True, check=True)
    assert cause in done.stdout.decode()


def test_command_line_overrides():
    parser = argparse.ArgumentParser()
    add_read_options(parser)
    assert read_options_from(parser.parse_args([])) == ReadOptions()
    words = (
        "--separator tab --no-header --skip-rows 2 --decimal comma --month-first "
        "--missing -200 off --column a=b=text --column d=day-first"
    )
    assert read_options_from(parser.parse_args(words.split())) == ReadOptions(
        separator="\t",
        header=False,
        skip_rows=2,
        decimal=",",
        day_first=False,
        missing=("-200", "off"),
        columns=(ColumnOptions("a=b", Kind.TEXT), ColumnOptions("d", Kind.DATE, day_first=True)),
    )


@pytest.mark.parametrize("suffix", ["xls", "xlsx", "ods"])
def test_a_workbook_saved_by_libreoffice(suffix):
    """It has a title, dates, an empty cell, and the formulas =40*3 and =1/0."""
    table = read_table(Path(__file__).parent / "workbooks" / f"stand.{suffix}").table
    assert [c.kind for c in table.columns] == [Kind.DATE, Kind.TEXT, Kind.NUMBER, Kind.NUMBER]
    assert cells(table) == {
        "Day": ["2024-06-01", "2024-06-02", "2024-06-03", "2024-06-04"],
        "Town": ["Zürich", "Malmö", "Zürich", "Malmö"],
        "Temperature": ["18.5", "21.25", "", "27"],
        "Sales": ["120", "151", "", "214.5"],
    }


def test_plain_ascii_is_not_called_windows_1252(tmp_path):
    (tmp_path / "data.csv").write_text("1,2\n3,4\n")
    reading = read_table(tmp_path / "data.csv").reading
    assert (reading.encoding, reading.summary) == ("ascii", "Comma-separated, no header")


def test_a_name_matches_however_its_accents_and_spaces_are_typed():
    table = read_text("Cafe\u0301  size,y\n1,2\n3,4").table
    assert table.find("café  SIZE") is table.columns[0]
