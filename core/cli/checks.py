"""`springline checks`: the numbers behind the window's Checks tab."""

import argparse
from pathlib import Path

import numpy as np

from core.cli.fit_options import add_fit_options, document_from
from core.cli.terminal import progress_bar
from core.data.atomic import refuse_overwriting
from core.data.table import Column, Table
from core.data.writing import write_table
from core.model.diagnostics import Diagnostics
from core.present.tables.base import as_text
from core.present.tables.influence import influence_table, outlier_search_note, outlier_table
from core.project.analysis import fit_document


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE", help="a data file or a project")
    parser.add_argument(
        "--output", type=Path, metavar="FILE", help="save every row's numbers (.csv, .tsv, .xlsx)"
    )
    add_fit_options(parser)


def run(args: argparse.Namespace) -> int:
    if args.output:
        refuse_overwriting(args.output, (args.file, args.validation_file))
    with progress_bar():
        document = document_from(args.file, args)
        checks = Diagnostics.of(fit_document(document))
        if args.output:
            write_table(_every_row(checks), args.output)
    tables = filter(None, [influence_table(checks, 10), outlier_table(checks)])
    print("\n\n".join(map(as_text, tables)))
    if len(checks.outliers) and not checks.result.loss.is_robust:
        print("  To fit with a robust loss, add: --loss huber")
    for note in filter(None, [outlier_search_note(checks), *checks.result.notes]):
        print(f"Note: {note}")
    return 0


def _every_row(checks: Diagnostics) -> Table:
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
    return Table(tuple(Column.of_numbers(name, values) for name, values in columns.items()))
