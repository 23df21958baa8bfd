"""Clean files that only look like the untidy ones lose no row and keep their meaning."""

import numpy as np
import pytest

from core.data.reading import read_text
from core.data.table import Kind

ALL_DATA = {
    "a film": "film,n\nA,1\nB,2\nTotal Recall,3\nD,4\nThe Sum,9\nF,2",
    "a film at the end": "film,n\nA,1\nB,2\nC,4\nTotal Recall,7",
    "a group called All": "g,n\nA,1\nB,2\nC,4\nAll,7",
    "a boy called Max": "name,n\nAnn,1\nBob,2\nCy,4\nMax,7",
    "lump sums": "pay,x\nrent,1\nrent,2\nlump sum,3\nrent,5\nlump sum,9\nlump sum,4\nrent,2",
    "a kind of operation": "x,op\n1,total\n2,partial\n4,partial\n7,total",
    "doubling": "x,y\n1,3\n1,2\n2,5\n4,10\n8,20\n16,40\n32,80\n64,160\n128,320",
    "a calibration": "c,a\n0.1,0.11\n0.2,0.19\n0.3,0.32\n0.4,0.41\n1.0,1.03",
    "halves": "x,y\n0.5,1.5\n1,2\n1.5,4\n3,7.5",
}


@pytest.mark.parametrize("text", ALL_DATA.values(), ids=ALL_DATA)
def test_a_sum_by_chance_is_data(text):
    assert read_text(text).table.data_only().row_count == text.count("\n")


def test_a_category_called_total_keeps_its_rows():
    rng = np.random.default_rng(0)
    for _ in range(60):
        kinds, scores = rng.choice(["partial", "total"], 80), rng.integers(1, 6, 80)
        rows = "\n".join(f"{kind},{score}" for kind, score in zip(kinds, scores, strict=True))
        assert read_text(f"operation,pain\n{rows}").table.data_only().row_count == 80


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("g,n\nA,120\nB,233\nC,417\nAll,770", 3),
        ("g,n\nm,3\nf,4\nTotal,7\nm,2\nf,9\nTotal,11\nm,5\nf,1\nTotal,6", 6),
        ("g,n\na,12.5\nb,30.1\nTotal sales,42.6\nc,1.2\nd,7.7\nTotal costs,9.0\ne,1", 5),
        ("x,y\n1.31,20.5\n2.17,11.3\n1.92,17.4\n5.4,49.2", 3),
    ],
)
def test_a_sum_that_is_no_chance_is_still_a_total(text, rows):
    assert read_text(text).table.data_only().row_count == rows


def levels(words):
    table = read_text("g,y\n" + "\n".join(f"{word},1" for word in words.split())).table
    return set(table["g"].categories[1])


@pytest.mark.parametrize(
    "words",
    [
        "M m",
        "Y y R r",
        "M m F f K k D d",
        "A/A A/a a/a",
        "A/A a/a",
        "AB Ab aB ab",
        "CO Co Ni",
        "mW MW",
        "mPa MPa",
        "CM7 Cm7",
        "aB3x Ab3X",
        "#WIN! #WHY? ### plain words here",
    ],
)
def test_codes_that_differ_stay_apart(words):
    assert levels(words) == set(words.split())


@pytest.mark.parametrize(
    ("words", "usual"),
    [
        ("M m F f U", "M F U"),
        ("Y y N", "Y N"),
        ("No NO no Yes yes", "No Yes"),
        ("Mr Mr. MR Ms", "Mr Ms"),
    ],
)
def test_slips_of_case_are_one_category(words, usual):
    assert levels(words) == set(usual.split())


@pytest.mark.parametrize(
    ("title", "gaps"),
    [
        ("Sentiment (-1 to 1); missing rows removed", 0),
        ("Survey of 999 homes with no missing values", 0),
        ("Missing persons and 999 calls", 0),
        ("Missing: none. Readings from -99 to 999", 0),
        ("No missing values and a top score of 999", 0),
        ("Missing values are tagged with -99 value.", 1),
        ("Rainfall (-99 if missing)", 1),
        ("Missing: -99, 999 or -1", 3),
    ],
)
def test_a_title_names_a_code_only_where_it_says_so(title, gaps):
    table = read_text(f"# {title}\nx\ty\n-1\t1\n-99\t2\n999\t4\n5\t3").table
    assert np.isnan(table["x"].values).sum() == gaps


@pytest.mark.parametrize("name", ["id", "Candidate", "mandate_no"])
def test_an_id_is_no_date(name):
    assert read_text(f"{name},y\n20240131,1\n20240201,2").table[name].kind is Kind.NUMBER
