"""`springline checks`: the numbers behind the window's Checks tab."""

import argparse
from pathlib import Path

from core.cli.fit_options import add_fit_options, document_from
from core.cli.terminal import progress_bar
from core.data.atomic import refuse_overwriting
from core.data.table import Column, Table
from core.data.writing import write_table
from core.model.diagnostics import Diagnostics
from core.present.tables.base import as_text
from core.present.tables.influence import influence_table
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
    print(as_text(influence_table(checks, 10)))
    for note in checks.result.notes:
        print(f"Note: {note}")
    return 0


def _every_row(checks: Diagnostics) -> Table:
    scaled = "residual_over_rmse" if checks.why_no_leverage else "standardised_residual"
    columns = {
        "row": (checks.rows + 1).astype(float),
        "fitted": checks.fitted,
        "residual": checks.residuals,
        scaled: checks.standardised,
        "normal_quantile": checks.normal_quantiles,
        "leverage": checks.leverage,
        "cooks_distance": checks.cooks_distance,
    }
    return Table(tuple(Column.of_numbers(name, values) for name, values in columns.items()))
