"""`springline checks`: the numbers behind the window's Checks tab."""

import argparse
import json
from pathlib import Path

import numpy as np

from core.cli.fit_options import add_fit_options, document_from
from core.cli.terminal import progress_bar
from core.data.atomic import refuse_overwriting
from core.data.table import Column, Table
from core.data.writing import write_table
from core.errors import SpringlineError
from core.model.diagnostics import Diagnostics
from core.present.tables.base import as_text
from core.present.tables.influence import influence_table, outlier_search_note, outlier_table
from core.present.tables.residual_tests import residual_test_table
from core.project.analysis import fit_document


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE", help="a data file or a project")
    parser.add_argument(
        "--output", type=Path, metavar="FILE", help="save every row's numbers (.csv, .tsv, .xlsx)"
    )
    parser.add_argument(
        "--added-variable",
        metavar="TERM",
        help="with --output, also save the points of this term's added-variable plot",
    )
    parser.add_argument("--json", action="store_true", help="print one JSON object, for programs")
    add_fit_options(parser)


def run(args: argparse.Namespace) -> int:
    if args.output:
        refuse_overwriting(args.output, (args.file, args.validation_file))
    elif args.added_variable:
        raise SpringlineError("--added-variable needs --output, to save its points.")
    with progress_bar():
        document = document_from(args.file, args)
        checks = Diagnostics.of(fit_document(document))
        if args.output:
            write_table(_every_row(checks, args.added_variable), args.output)
    notes = list(filter(None, [outlier_search_note(checks), *checks.result.notes]))
    if args.json:
        outliers = (checks.rows[checks.outliers.positions] + 1).tolist()
        found = {"tests": checks.result.residual_tests.to_dict(), "outliers": outliers}
        print(json.dumps(found | {"notes": [*checks.notes, *notes]}, allow_nan=False))
        return 0
    tables = [
        influence_table(checks, 10),
        outlier_table(checks),
        residual_test_table(checks.result.residual_tests),
    ]
    print("\n\n".join(map(as_text, filter(None, tables))))
    if len(checks.outliers) and not checks.result.loss.is_robust:
        print("\nTo fit with a robust loss, add: --loss huber")
    for note in notes:
        print(f"Note: {note}")
    return 0


def _every_row(checks: Diagnostics, term: str | None) -> Table:
    rows = (checks.rows + 1).astype(float)
    columns = {"row": rows, "fitted": checks.fitted, "residual": checks.residuals}
    if checks.deviance_residuals is None:
        scaled = "residual_over_rmse" if checks.why_no_leverage else "standardised_residual"
        columns |= {scaled: checks.standardised, "normal_quantile": checks.normal_quantiles}
    else:
        scaled = "pearson_residual" if checks.why_no_leverage else "standardised_pearson_residual"
        columns |= {"deviance_residual": checks.deviance_residuals, scaled: checks.standardised}
    columns |= {"leverage": checks.leverage, "cooks_distance": checks.cooks_distance}
    if checks.deviance_residuals is None:
        columns["outlier"] = np.full(len(rows), np.nan if outlier_search_note(checks) else 0.0)
        columns["outlier"][checks.outliers.positions] = 1
    if (weights := checks.result.row_weights) is not None:
        columns["robust_weight"] = weights
    if term:
        columns["term_given_others"], columns["target_given_others"] = checks.added_variable(term)
    return Table(tuple(Column.of_numbers(name, values) for name, values in columns.items()))
