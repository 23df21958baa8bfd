"""Stata, SPSS and ARFF files."""

import struct
from datetime import date, datetime

import numpy as np
import pandas as pd
import pyreadstat
import pytest

from core.data import limits
from core.data.reading import ReadOptions, read_table
from core.data.reading.formats import open_source
from core.data.reading.spss import read_variables
from core.data.table import Kind
from core.errors import ReadError

SURVEY = pd.DataFrame(
    {
        "sex": [1, 2, 1, np.nan],
        "mood": [1.0, 3, 5, 2],
        "income": [1.5, np.nan, 0.1, 7],
        "town": ["Zürich", "", "007", "Total"],
        "day": [date(2024, 1, 31), None, date(1959, 5, 1), date(2024, 2, 1)],
    }
)
LABELS = {"sex": {1: "man", 2: "femme âgée"}, "mood": {1: "not at all", 5: "very"}}


def stata(version):
    def write(path, frame=SURVEY, labels=LABELS):
        dates = {"day": "td"} if "day" in frame else {}
        frame = frame.astype(dict.fromkeys(dates, "datetime64[s]"))
        frame.to_stata(
            path, version=version, write_index=False, value_labels=labels, convert_dates=dates
        )

    return write


def spss(**packing):
    def write(path, frame=SURVEY, labels=LABELS, **more):
        pyreadstat.write_sav(frame, path, variable_value_labels=labels, **packing, **more)

    return write


WRITERS = {
    "dta 114": stata(114),
    "dta 117": stata(117),
    "dta 118": stata(118),
    "dta 119": stata(119),
    "sav": spss(),
    "compressed sav": spss(row_compress=True),
    "zsav": spss(compress=True),
}
every_format = pytest.mark.parametrize("write", WRITERS.values(), ids=WRITERS)


@pytest.fixture
def path(tmp_path, monkeypatch):
    monkeypatch.setattr("core.data.reading.encodings.legacy_code_page", lambda: "cp1252")
    return tmp_path / "données.txt"


def columns(path, **options):
    source = open_source(path, ReadOptions(**options))
    names, *rows = (row for block, _ in source.blocks() for row in block.content)
    return dict(zip(names, map(list, zip(*rows, strict=True)), strict=True))


@pytest.mark.parametrize("write", [stata(118), spss()], ids=["dta", "sav"])
@pytest.mark.parametrize("repeats", [149, 150, 400])
@pytest.mark.parametrize("options", [ReadOptions(), ReadOptions(missing=("7",), skip_footer=2)])
def test_blocks_of_columns_give_the_same_table_as_one_block(
    path, write, repeats, options, monkeypatch
):
    frame = pd.concat([SURVEY] * repeats, ignore_index=True)
    frame.loc[len(frame) - 9] = [np.nan, np.nan, np.nan, "", None]
    write(path, frame)
    whole = read_table(path, options).table
    monkeypatch.setattr("core.data.reading.row_blocks._BLOCK_CELLS", 1)
    pieced = read_table(path, options).table
    assert pieced.row_count == len(frame) - 1
    np.testing.assert_array_equal(pieced.reasons, whole.reasons)
    for one, other in zip(pieced.columns, whole.columns, strict=True):
        assert (one.kind, one.cells().tolist()) == (other.kind, other.cells().tolist())
        np.testing.assert_array_equal(one.values, other.values)
        np.testing.assert_array_equal(one.texts, other.texts)


@every_format
def test_names_labels_dates_and_gaps(path, write):
    write(path)
    assert columns(path) == {
        "sex": ["man", "femme âgée", "man", ""],
        "mood": ["1 (not at all)", 3.0, "5 (very)", 2.0],
        "income": [1.5, "", 0.1, 7.0],
        "town": ["Zürich", "", "007", "Total"],
        "day": ["2024-01-31", "", "1959-05-01", "2024-02-01"],
    }
    source = open_source(path, ReadOptions())
    assert source.text_columns == ("sex", "town")
    assert (source.format_name in ("Stata", "SPSS"), source.encoding) == (True, None)
    table = read_table(path).table
    assert (table.names, table.row_count) == (tuple(SURVEY), 4)
    assert (table["income"].kind, table["day"].kind) == (Kind.NUMBER, Kind.DATE)


@every_format
def test_many_blocks(path, write):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(1000, 400))).add_prefix("x")
    write(path, frame, {})
    table = read_table(path).table
    assert np.array_equal(np.column_stack([c.values for c in table.columns]), frame)


@every_format
def test_two_codes_with_one_label_stay_apart(path, write):
    write(path, pd.DataFrame({"job": [1, 8, 9]}), {"job": {1: "cook", 8: "other", 9: "other"}})
    assert columns(path) == {"job": ["cook", "other (8)", "other (9)"]}


@every_format
def test_a_file_without_rows(path, write):
    write(path, pd.DataFrame({"x": np.empty(0)}), {})
    with pytest.raises(ReadError, match="no rows"):
        read_table(path)


def test_stata_floats_and_extended_missing_values(path):
    values = np.array([0.1, 1 / 3], np.float32)
    stata(118)(path, pd.DataFrame({"x": values}), {})
    assert read_table(path).table["x"].values.tolist() == values.tolist()
    pyreadstat.write_dta(
        pd.DataFrame({"x": [1.5, "a", 2.5]}),
        path,
        missing_user_values={"x": ["a"]},
        variable_value_labels={"x": {"a": "refused"}},
    )
    assert columns(path) == {"x": [1.5, "", 2.5]}


def test_stata_periods(path):
    days = pd.to_datetime(["2020-04-01", None])
    frame = pd.DataFrame({"year": days, "quarter": days, "x": [1, 2]})
    frame.to_stata(path, write_index=False, convert_dates={"year": "ty", "quarter": "tq"})
    assert columns(path) == {"year": [2020, ""], "quarter": ["2020-04-01", ""], "x": [1, 2]}


def test_an_old_stata_file_does_not_name_its_encoding(path):
    def write(encoding):
        stata(114)(path, pd.DataFrame({"town": ["Омск".encode(encoding).decode("latin-1")]}), {})

    write("utf-8")
    assert columns(path) == {"town": ["Омск"]}
    write("cp1251")
    source = open_source(path, ReadOptions())
    assert (source.cell_encoding, source.encoding_is_assumed) == ("cp1252", True)
    assert columns(path, encoding="cp1251") == {"town": ["Омск"]}
    with pytest.raises(ReadError, match=r"utf-8.*“town”.*another encoding"):
        columns(path, encoding="utf-8")


def test_spss_missing_values_durations_and_labelled_strings(path):
    spss()(
        path,
        pd.DataFrame({"age": [30, 98, 99], "sex": ["f", "x", "m"], "run": [61, 90_000, np.nan]}),
        {"age": {99: "refused"}, "sex": {"f": "female", "m": "male"}},
        missing_ranges={"age": [{"lo": 98, "hi": 99}], "sex": ["x"]},
        variable_format={"run": "TIME8"},
    )
    found = columns(path)
    assert (found["age"], found["sex"]) == ([30, "", ""], ["female", "", "male"])
    assert read_table(path).table["run"].text_at(1) == "25:00:00"


def test_spss_text_in_another_encoding(path):
    spss()(path, pd.DataFrame({"town": ["Omsk"]}), {})
    path.write_bytes(path.read_bytes().replace(b"Omsk", "Омск".encode("cp1251")))
    with pytest.raises(ReadError, match="another encoding"):
        columns(path)
    assert columns(path, encoding="cp1251") == {"town": ["Омск"]}


@pytest.mark.parametrize("name", ["sav", "compressed sav", "zsav"])
@pytest.mark.parametrize("states_rows", [True, False])
def test_spss_strings_that_are_mostly_padding(path, monkeypatch, name, states_rows):
    frame = pd.DataFrame({"x": np.arange(100.0), "remark": ["y" * 200, *["ok"] * 99]})
    WRITERS[name](path, frame, {})
    if not states_rows:
        data = path.read_bytes()
        path.write_bytes(data[:80] + struct.pack("<i", -1) + data[84:])
    monkeypatch.setattr(limits, "MAX_TEXT_BYTES", 2100)
    found = {each.name: each.values.tolist() for each in read_variables(path, None)}
    assert found == frame.to_dict("list")


@every_format
def test_a_file_that_is_cut_short(path, write):
    write(path, pd.DataFrame({"x": np.random.default_rng(0).normal(size=2000)}), {})
    data = path.read_bytes()
    for length in (100, len(data) // 2, len(data) - 40):
        path.write_bytes(data[:length])
        with pytest.raises(ReadError, match="damaged"):
            read_table(path)


@pytest.mark.parametrize(("name", "copies"), [("dta 114", 60), ("dta 118", 60), ("zsav", 5)])
def test_damage_anywhere_never_crashes(tmp_path, read_capped, name, copies):
    rng, paths = np.random.default_rng(0), [tmp_path / str(n) for n in range(copies)]
    for path in paths:
        WRITERS[name](path)
        data = np.fromfile(path, np.uint8)
        data[rng.integers(12, len(data), 5)] = rng.integers(0, 256, 5)
        data.tofile(path)
    assert "damaged" in read_capped(*paths)


def test_damage_that_crashes_the_spss_library(path, read_capped):
    spss()(path)
    # A set of labels is given to a variable whose number is far out of range.
    right, wrong = (struct.pack("<3i", 4, 1, number) for number in (1, 0xA701))
    path.write_bytes(path.read_bytes().replace(right, wrong))
    assert "damaged SPSS" in read_capped(path)


@pytest.mark.parametrize(("name", "row_count_at"), [("dta 114", 6), ("sav", 80)])
def test_too_many_cells_are_refused_from_the_header(path, name, row_count_at):
    WRITERS[name](path)
    with path.open("r+b") as file:
        file.seek(row_count_at)
        file.write(struct.pack("<i", 20_000_000))
    with pytest.raises(ReadError, match="20,000,000 rows, and the limit"):
        read_table(path)


def long_label(path):
    stata(118)(path, pd.DataFrame({"x": [1] * 150_000}), {"x": {1: "y" * 30_000}})


def long_string(path):
    frame = pd.DataFrame({"x": ["y" * 30_000] * 15_000}, dtype=object)
    frame.to_stata(path, version=118, convert_strl=["x"])


def packed_strings(path):
    spss(compress=True)(path, pd.DataFrame({"x": ["y" * 5000] * 100_000}, dtype=object), {})


def sparse_rows(path):
    attributes = "".join(f"@attribute x{n} real\n" for n in range(10_000))
    path.write_text(f"@relation r\n{attributes}@data\n" + "{}\n" * 10**6)


def long_level(path):
    path.write_text(f"@relation r\n@attribute x {{{'y' * 30_000},n}}\n@data\n" + "{}\n" * 150_000)


@pytest.mark.parametrize("make", [long_label, long_string, packed_strings, sparse_rows, long_level])
def test_a_small_file_of_a_huge_table_is_refused(path, read_capped, make):
    make(path)
    assert ("50,000,000 cells" if make is sparse_rows else "MB of text") in read_capped(path)


ARFF = r"""% Größe, 1, 2

  % more
@Relation 'a b'
@ATTRIBUTE	'floor area'	REAL % in m²
@attribute class{1,2, 'three, 3'}
@attribute "remark" string
@attribute seen date "dd.MM.yyyy HH:mm"
@attribute sold DATE
@attribute rooms integer [1,10]
@DATA
1.250,2,plain,?,2024-01-31T06:00:00,3
% between
?, 'three, 3', 'it\'s 5% {ok}', "01.02.2024 13:05", ?, 4 % remark
2e3 1 '?' ? ? 5
{0 7, 2 "a b", 3 ?, 4 ?}
1, 1,, ?, soon, 6
"""


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_arff(path, encoding):
    path.write_text(ARFF, encoding)
    assert columns(path) == {
        "floor area": [1.25, "", 2000, 7, 1],
        "class": ["2", "three, 3", "1", "1", "1"],
        "remark": ["plain", "it's 5% {ok}", "?", "a b", ""],
        "seen": ["", datetime(2024, 2, 1, 13, 5), "", "", ""],
        "sold": [datetime(2024, 1, 31, 6), "", "", "", "soon"],
        "rooms": [3, 4, 5, 0, 6],
    }
    source = open_source(path, ReadOptions())
    assert (source.format_name, source.text_columns) == ("ARFF", ("class", "remark"))
    assert source.encoding_is_assumed == (encoding == "cp1252")
    assert read_table(path).table.row_count == 5


@pytest.mark.parametrize(
    ("rest", "cause"),
    [
        ("", "ends before"),
        ("@data\n", "no rows"),
        ("@attribute z\n", "Line 4 .* neither"),
        ("@attribute z relational\n", "Line 4 .*“relational”"),
        ("@data\n1,2\n3\n", "Line 6 .* 1 value for 2 attributes"),
        ("@data\n{2 1}\n", "Line 5 .* not declared"),
        ("@data\n{0 1, 1\n", "Line 5 .* in braces"),
        ("@data\n1,2,{5}\n", "Line 5 .* weight"),
    ],
)
def test_a_damaged_arff_file(path, rest, cause):
    path.write_text("@relation r\n@attribute x real\n@attribute y real\n" + rest)
    with pytest.raises(ReadError, match=cause):
        read_table(path)


def test_text_that_starts_like_another_format(path):
    for first in ("% share", "$FL2", "@relations", "r"):
        path.write_text(f"{first},y\n1,2\n3,4\n")
        assert not open_source(path, ReadOptions()).format_name
