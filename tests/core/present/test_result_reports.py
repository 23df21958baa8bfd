import argparse
import csv
import io
import json
import math
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import core
import main
from core.cli import checks, compare
from core.data.edits import MarkRows
from core.data.formulas.columns import with_formulas
from core.data.frames import table_from_frame
from core.data.table import RowUse
from core.export.report import Report
from core.export.report.choices import SECTIONS, ReportChoices
from core.model.diagnostics import Diagnostics, extremes_with_ties
from core.model.selection.comparison import Comparison
from core.present.plots.checks import check_plots
from core.present.svg import data_address
from core.present.tables.base import Heading, Line, PValue, ReportTable, as_html, as_tsv, shown
from core.present.tables.comparison import comparison_tables
from core.present.tables.results import fit_table, result_tables
from core.present.working.typeset import Style
from core.project.analysis import Analysis
from core.project.choices import Choices
from core.project.document import Document
from core.project.pinned import fit_pinned
from core.project.sources.opening import open_document
from core.project.storage.project_file import load_project, save_project

FILE = Path(__file__).parents[1] / "model" / "r_reference" / "rows.csv"
ROWS = pd.read_csv(FILE)
R = json.loads(FILE.with_name("values.json").read_text())
PLAIN = [str(FILE), "--target", "y", "--features", "x", "z"]
OVERLAPPING = ROWS.assign(u=ROWS.x + ROWS.z / 20)
AWKWARD = ["=1+1", "<b>R&D</b>", 'a"b\tc', "-x"]
TABLE = ReportTable(
    "Odd",
    (Heading("Term"), Heading("@value"), Heading("df")),
    (*(Line(name, (-1 / 3, 1200)) for name in AWKWARD), Line("gap", (math.nan, None))),
    ("=note",),
)


def run(command, *words):
    parser = argparse.ArgumentParser()
    command.add_arguments(parser)
    return command.run(parser.parse_args(words))


def test_cells_as_people_read_them():
    cells = [1200, -1 / 3, PValue(0.012345), PValue(0), PValue(math.nan), math.nan, None]
    assert list(map(shown, cells)) == ["1,200", "−0.3333", "0.0123", "<1e−16", "–", "–", ""]


def test_a_spreadsheet_gets_every_digit_and_no_formula():
    head, *rows = csv.reader(io.StringIO(as_tsv(TABLE)), delimiter="\t")
    assert head == ["Term", "'@value", "df"]
    assert [row[0] for row in rows] == ["'=1+1", "<b>R&D</b>", 'a"b\tc', "'-x", "gap"]
    assert (float(rows[0][1]), rows[0][2], rows[-1][1:]) == (-1 / 3, "1200", ["", ""])
    assert "\t-0,3333333333333333\t" in as_tsv(TABLE, ",")


def test_html_keeps_text_as_text():
    page, pasted = as_html(TABLE), as_html(TABLE, paste_decimal=".")
    assert "&lt;b&gt;R&amp;D&lt;/b&gt;" in page
    assert "<b>" not in page + pasted
    assert ">=1+1<" in page
    assert ">=" not in pasted
    assert 'x:num="-0.3333333333333333"' in pasted


def test_every_column_and_measure_has_a_tip():
    coefficients, fit, collinearity, anova = result_tables(core.fit(OVERLAPPING, "y", ["x", "u"]))
    assert all(heading.tip for heading in coefficients.headings + anova.headings)
    assert all(line.tip for line in coefficients.lines + fit.lines + collinearity.lines)


def test_the_text_report(capsys):
    assert main.main(["fit", *PLAIN, "--robust-errors"]) == 0
    text = capsys.readouterr().out
    slope = next(line.split() for line in text.splitlines() if line.startswith("  x "))
    expected = R["plain"]["coefficients"][1], R["plain"]["hc3"][1]
    assert_allclose([float(cell) for cell in slope[1:3]], expected, rtol=1e-6)
    for part in (
        "Robust SE",
        "F tests assume equal spread",
        "Sequential ANOVA",
        "Std. coef.",
        "When “x”",
    ):
        assert part in text
    assert "Validation" not in text


def test_held_out_rows_are_scored_beside_the_training_rows(capsys):
    main.main(["fit", *PLAIN, "--validation-last", "0.25", "--json"])
    found = json.loads(capsys.readouterr().out)
    held = ROWS.tail(6)
    misses = held.y - np.column_stack([np.ones(6), held.x, held.z]) @ found["coefficients"]
    mse = (misses**2).mean()
    expected = [6, mse, mse**0.5, misses.abs().mean(), 1 - mse / held.y.var(ddof=0)]
    assert found["validation"] == pytest.approx(
        dict(zip(("rows", "mse", "rmse", "mae", "r2", "loss"), [*expected, mse], strict=True))
    )
    main.main(["fit", *PLAIN, "--validation-last", "0.25"])
    assert ["Rows", "18", "6"] in map(str.split, capsys.readouterr().out.splitlines())


def test_slow_imports_wait_until_they_are_needed():
    script = (
        "import sys, core, main, pandas\n"
        f"core.fit(pandas.read_csv({str(FILE)!r})).coefficients\n"
        "assert 'scipy.special' not in sys.modules\n"
        f"assert main.main(['fit', {str(FILE)!r}]) == 0 and 'scipy.stats' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script], cwd=Path(main.__file__).parent, check=True)


def test_the_plots_label_the_extremes_and_draw_true_contours():
    found = Diagnostics.of(core.fit(ROWS, "y", ["x", "z"]))
    residuals, quantiles, _, leverage = check_plots(found)
    for plot, key in ((residuals, "residuals"), (leverage, "cooks_distance")):
        assert plot.labelled.tolist() == np.argsort(-np.abs(R["plain"][key]))[:3].tolist()
    for curve in leverage.curves[1:]:
        assert_allclose(
            curve.y**2 * curve.x / (3 * (1 - curve.x)), float(curve.label.removeprefix("D = "))
        )
    line = quantiles.curves[0]
    quartiles = np.interp([-0.6744897502, 0.6744897502], line.x, line.y)
    assert_allclose(quartiles, np.quantile(R["plain"]["standardised"], [0.25, 0.75]))


def test_diagnostics_agree_across_blocks_of_rows():
    random = np.random.default_rng(0)
    x = random.normal(size=(100_000, 2))
    frame = pd.DataFrame({"a": x[:, 0], "b": x[:, 1], "y": x[:, 0] * random.normal(size=len(x))})
    result = core.fit(frame, robust_errors=True)
    q, r = np.linalg.qr(np.column_stack([np.ones(len(x)), x]))
    leverage, residuals = (q**2).sum(axis=1), frame.y.to_numpy() - q @ (q.T @ frame.y)
    assert_allclose(Diagnostics.of(result).leverage, leverage)
    moves = np.linalg.solve(r, q.T * residuals / (1 - leverage))
    assert_allclose(result.std_errors, np.linalg.norm(moves, axis=1))


def test_the_checks_command(tmp_path, capsys):
    assert run(checks, *PLAIN, "--output", str(tmp_path / "out.csv")) == 0
    saved = pd.read_csv(tmp_path / "out.csv")
    assert_allclose(saved.cooks_distance, R["plain"]["cooks_distance"], rtol=1e-10)
    first = capsys.readouterr().out.splitlines()[2].split()[0]
    assert int(first) == saved.row[saved.cooks_distance.idxmax()]
    with pytest.raises(core.SpringlineError, match="would replace"):
        run(checks, str(tmp_path / "out.csv"), "--output", str(tmp_path / "out.csv"))


def test_the_checks_command_gives_json_and_an_added_variable(tmp_path, capsys):
    result = core.fit(ROWS, "y", ["x", "z"])
    options = "--json", "--output", str(tmp_path / "out.csv"), "--added-variable", result.terms[1]
    assert run(checks, *PLAIN, *options) == 0
    assert json.loads(capsys.readouterr().out)["tests"] == result.to_dict()["tests"]
    saved = pd.read_csv(tmp_path / "out.csv")
    slope = np.polyfit(saved.term_given_others, saved.target_given_others, 1)[0]
    assert slope == pytest.approx(result.coefficients[1])


def test_the_compare_command(capsys):
    run(compare, str(FILE), "--features", "x", "--with", "--features", "x", "z", "g")
    assert f"F = {R['nested'][1]:.4g} for 3 extra terms" in capsys.readouterr().out
    run(compare, *PLAIN, "--with", "--log", "y")
    assert "Warning: The targets differ" in capsys.readouterr().out
    with pytest.raises(core.SpringlineError, match="No model is pinned"):
        run(compare, *PLAIN)


@pytest.mark.parametrize(
    ("pinned", "current", "warning"),
    [
        ({}, {"log": ["y"]}, "The targets differ (“y” and “ln(y)”)"),
        ({}, {"validation": 0.25}, "The rows differ (24 and 18)"),
        ({"validation_last": 0.25}, {"validation": 0.25}, "but not the same rows"),
        ({}, {"weights": "twice"}, "The row weights differ"),
    ],
)
def test_unlike_models_are_not_tested_against_each_other(pinned, current, warning):
    small, large = core.fit(ROWS, "y", ["x"], **pinned), core.fit(ROWS, "y", ["x", "z"], **current)
    assert warning in Comparison(small, large).warnings[0]
    assert Comparison(small, large).nested_test is None


def test_the_comparison_lines_up_terms_by_name():
    pinned, current = core.fit(ROWS, "y", ["z", "x"]), core.fit(ROWS, "y", ["x", "h"])
    comparison = Comparison(pinned, current)
    assert (comparison.warnings, comparison.nested_test) == ((), None)
    lines = {line.label: line.cells[::2] for line in comparison_tables(comparison)[1].lines}
    assert lines["x"] == (pinned.coefficients[2], current.coefficients[1])
    assert (lines["z"][1], lines["h[yes]"][0]) == (None, None)


def test_a_pinned_model_whose_column_is_gone():
    table = core.fit(ROWS[["x", "y"]]).problem.design.table
    with pytest.raises(core.SpringlineError, match="needs “z”"):
        fit_pinned(table, core.fit(ROWS, "y", ["z"]).problem.spec)


def test_two_validation_files_of_one_size_are_told_apart():
    def validated_on(rows):
        return core.fit(ROWS[:12], "y", ["x"], validation_table=rows)

    first = validated_on(ROWS[12:18])
    assert Comparison(first, validated_on(ROWS[12:18].copy())).warnings == ()
    (warning,) = Comparison(first, validated_on(ROWS[18:])).warnings
    assert warning.startswith("The validation rows differ")


def report_on(document):
    report, choices = (
        Report(Analysis().snapshot(document), "rows.csv"),
        dict.fromkeys(SECTIONS, True),
    )
    return report.html(ReportChoices(sections=choices), {}, Style(), data_address)


@pytest.mark.parametrize(
    ("fraction", "told"),
    [
        (0.0, "4 rows (chosen by hand). They are rows 1, 2, 3 and 4."),
        (0.25, "9 rows (the last 25%, and 4 chosen by hand). They are rows 1, 2, 3, 4, 20, 21,"),
    ],
)
def test_the_report_counts_rows_held_out_by_hand(fraction, told):
    table = MarkRows(np.arange(4), RowUse.HELD_OUT).apply(table_from_frame(ROWS))[0]
    document = Choices("y", ["x"], validation_last=fraction).applied_to(Document(table))
    assert f"Held out from training: {told}" in report_on(document)


def test_the_report_says_that_the_table_was_edited_even_after_saving(tmp_path):
    document = open_document(FILE)
    assert "changed in Springline" not in report_on(document)
    save_project(replace(document, edited=True), path := tmp_path / "edited.springline")
    assert "changed in Springline" in report_on(load_project(path))


def test_the_fit_table_accounts_for_every_row():
    table = table_from_frame(ROWS.assign(x=ROWS.x.where(ROWS.index != 9)))
    table = MarkRows(np.arange(3), RowUse.EXCLUDED).apply(table)[0]
    document = Choices("y", ["x"], validation=0.25).applied_to(Document(table))
    lines = fit_table(Analysis().snapshot(document).result).lines
    counts = {line.label: line.cells[0] for line in lines if line.label.startswith("Rows")}
    assert counts == {"Rows used": 15, "Rows held out": 5, "Rows excluded": 3, "Rows skipped": 1}


def test_a_comparison_says_that_the_pinned_model_follows_the_table():
    comparison = Comparison(core.fit(ROWS, "y", ["x"]), core.fit(ROWS, "y", ["z"]))
    assert "to the table as it is now" in comparison_tables(comparison)[0].notes[0]


@pytest.mark.parametrize(
    ("values", "taken"),
    [
        ([1, 9, 5, -8, -5 * (1 + 1e-14), 4, np.nan], {1, 2, 3, 4}),
        ([1, 9, 5, -8, 4.999], {1, 2, 3}),
        ([9, *[2, -2] * 20], {0}),
        ([0, 3, 0, 0], {1}),
    ],
)
def test_tied_extremes_are_treated_alike(values, taken):
    assert set(extremes_with_ties(np.array(values, float))) == taken


def test_the_report_names_every_excluded_row_and_defines_the_formulas():
    rows = pd.DataFrame(np.random.default_rng(0).normal(size=(900, 2)), columns=["x", "y"])
    table = with_formulas(table_from_frame(rows), {"u": "x - mean(x)", "v": "u^2", "no": "y + 1"})
    table = MarkRows(np.r_[0:500:2, 700:800], RowUse.EXCLUDED).apply(table)[0]
    page = report_on(Choices("y", ["v"]).applied_to(Document(table)))
    assert page.count(">Excluded by hand<") == 200
    assert f"Also excluded: rows {', '.join(map(str, range(401, 500, 2)))} and 701–800." in page
    mean = rows.x.drop([*range(0, 500, 2), *range(700, 800)]).mean()
    assert f"u = x - mean(x), where mean(x) = {mean:.6g}" in page.replace("−", "-")
    assert "v = u^2" in page
    assert "no = " not in page


def test_the_report_has_the_school_working_only_for_a_straight_line():
    document = Document(table_from_frame(ROWS[["x", "y"]])).with_default_roles()
    page = report_on(document)
    assert "Sums of squares and products" in page
    assert f"explains {100 * ROWS.x.corr(ROWS.y) ** 2:.1f}%" in page
    curve = replace(document, spec=document.spec.with_degree(2))
    assert "Working with no matrices" in page and "no matrices" not in report_on(curve)


def test_the_report_tests_each_category_as_a_whole(tmp_path):
    rows = (f"{'abc'[row % 3]},{row},{row * row % 7}\n" for row in range(12))
    (path := tmp_path / "plans.csv").write_text("plan,x,y\n" + "".join(rows))
    document = Choices("y", ["plan", "x"]).applied_to(open_document(path))
    assert "Each category as a whole" in report_on(document)
