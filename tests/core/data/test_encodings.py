"""The computer's own code page, bytes that do not decode, and the preview of an encoding."""

import locale
import plistlib
import sys
from pathlib import Path

import pytest

from core.data.reading import ReadOptions, read_table, sources
from core.data.reading.encodings import header_in, legacy_code_page
from core.data.reading.formats import open_source
from core.data.reading.sources import Bookmark
from core.errors import ReadError

# The first three have bytes that Windows-1252 leaves unassigned.
NAMES = {
    "cp1251": "Город Ѓ",
    "cp1250": "Město, šťáva",
    "cp932": "都市、①",
    "gbk": "城市",
    "cp949": "도시",
    "cp950": "價格",
    "koi8-r": "Город",
    "euc_jp": "都市",
    "iso8859-2": "Město",
}


@pytest.fixture
def computer(monkeypatch):
    def set_up(encoding="UTF-8", language="en_US.UTF-8"):
        monkeypatch.setattr(locale, "getencoding", lambda: encoding)
        monkeypatch.delenv("LC_ALL", raising=False)
        monkeypatch.setenv("LANG", language)

    set_up()
    return set_up


@pytest.fixture
def path(tmp_path, computer):
    return tmp_path / "data.csv"


def write(path, page, rows=2):
    name = NAMES[page]
    path.write_bytes((f"{name};y\r\n" + f"{name} a;1\r\n" * rows).encode(page))


@pytest.mark.parametrize("page", NAMES)
def test_a_file_opens_right_on_its_own_computer(path, computer, page):
    computer(page)
    write(path, page)
    source = open_source(path, ReadOptions())
    assert (source.encoding, source.encoding_is_assumed) == (page, True)
    assert read_table(path).table.names == (NAMES[page], "y")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_unicode_is_no_assumption_on_any_computer(path, computer, encoding):
    computer("cp932")
    path.write_bytes("Größe,y\n1,2\n".encode(encoding))
    source = open_source(path, ReadOptions())
    assert (source.layout.names, source.encoding_is_assumed) == (("Größe", "y"), False)


@pytest.mark.parametrize(
    ("encoding", "language", "page"),
    [
        ("UTF-8", "ru_RU.UTF-8", "cp1251"),
        ("UTF-8", "cs_CZ.UTF-8", "cp1250"),
        ("ANSI_X3.4-1968", "ja_JP.UTF-8", "cp932"),
        ("UTF-8", "sr_RS@latin", "cp1250"),
        ("UTF-8", "zh_TW.UTF-8", "cp950"),
        ("UTF-8", "kok_IN", "cp1252"),
        ("ISO-8859-1", "de_DE", "cp1252"),
        ("cp65001", "C", "cp1252"),
        ("cp1252", "ru_RU.UTF-8", "cp1252"),
    ],
)
def test_the_code_page_of_a_computer(computer, encoding, language, page):
    computer(encoding, language)
    assert legacy_code_page() == page


def test_a_mac_keeps_its_language_in_its_preferences(tmp_path, computer, monkeypatch):
    computer(language="")
    monkeypatch.setattr(sys, "platform", "darwin")
    monkeypatch.setattr(Path, "home", lambda: tmp_path)
    assert legacy_code_page() == "cp1252"
    settings = tmp_path / "Library/Preferences/.GlobalPreferences.plist"
    settings.parent.mkdir(parents=True)
    settings.write_bytes(plistlib.dumps({"AppleLocale": "cs_CZ"}, fmt=plistlib.FMT_BINARY))
    assert legacy_code_page() == "cp1250"


@pytest.mark.parametrize("page", ["cp1251", "cp1250", "cp932"])
def test_a_foreign_file_opens_on_a_western_computer_with_every_byte(path, page, monkeypatch):
    monkeypatch.setattr(sources, "HEAD_LENGTH", 200)
    monkeypatch.setattr(sources, "BLOCK_LENGTH", 300)
    write(path, page, rows=400)
    source = open_source(path, ReadOptions())
    assert (source.encoding, source.encoding_is_assumed) == ("cp1252", True)
    blocks = [block for block, _ in source.blocks()]
    text = "".join(block.content for block in blocks)
    data = b"".join(c.encode("cp1252", "ignore") or c.encode("latin-1") for c in text)
    assert data == path.read_bytes().replace(b"\r", b"")
    assert [Bookmark.of(block, path, "cp1252").read() for block in blocks] == blocks
    assert not open_source(path, ReadOptions(encoding=page)).encoding_is_assumed


@pytest.mark.parametrize("rows", [0, 50_000])
@pytest.mark.parametrize("end", [b"\n", b"\r\n", b"\r"])
@pytest.mark.parametrize(
    ("encoding", "bad"), [("utf-8", b"\xe9"), ("ascii", b"\xe9"), ("cp1252", b"\x81")]
)
def test_a_bad_byte_is_named_and_placed(path, encoding, bad, end, rows):
    before = b"town,y" + end + (b"Rome,1" + end) * rows + b"Caf"
    path.write_bytes(before + bad + b",2" + end)
    place = rf"byte {len(before) + 1:,} \(0x{bad.hex().upper()}\), on line {rows + 2:,},"
    with pytest.raises(ReadError, match=f"{encoding}: {place}.*another encoding"):
        read_table(path, ReadOptions(encoding=encoding))


def test_a_file_that_ends_inside_a_letter(path):
    path.write_bytes("y,town\n1,Zürich\n2,Malmö".encode()[:-1])
    with pytest.raises(ReadError, match=r"utf-8: .*0xC3.*line 3,.*another encoding"):
        read_table(path)


def test_a_western_file_that_a_japanese_computer_cannot_decode(path, computer):
    computer("cp932")
    path.write_bytes("Café,y\n1,2\n".encode("cp1252"))
    with pytest.raises(ReadError, match=r"cp932: byte 4 .*another encoding"):
        read_table(path)


def test_a_bookmark_replaces_no_byte(path):
    path.write_bytes("é,y\n1,2\n".encode())
    block, _ = next(open_source(path, ReadOptions()).blocks())
    path.write_bytes(b"\xe9 ,y\n1,2\n")
    with pytest.raises(ReadError, match="0xE9"):
        Bookmark.of(block, path, "utf-8").read()


def test_the_header_under_each_encoding(path):
    path.write_bytes("Отчёт\r\nГород;y\r\nОмск;1\r\n".encode("cp1251") + b"\x98")
    assert header_in(path, "cp1251", 1) == "Город;y"
    assert header_in(path, "cp1252", 1) == "Ãîðîä;y"
    assert [header_in(path, name, 1) for name in ("utf-8", "utf-16", "klingon")] == [None] * 3


def test_a_plain_header_gives_way_to_a_line_that_differs(path):
    path.write_bytes("town;y\nBrno;1\nPlzeň;2\n".encode("cp1250"))
    assert (header_in(path, "cp1250", 0), header_in(path, "utf-8", 0)) == ("Plzeň;2", None)
    path.write_bytes("town;y\nBrno;1\n".encode("utf-8-sig"))
    assert header_in(path, "utf-8", 0) == "town;y"
