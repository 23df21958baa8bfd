"""`springline compare`: two models of one file, side by side."""

import argparse
from dataclasses import replace
from pathlib import Path

from core.cli.fit_options import add_fit_options, choices_from, completed, document_from
from core.cli.parser import make_parser
from core.cli.terminal import progress_bar
from core.errors import FitError
from core.model.selection.comparison import Comparison
from core.present.tables.base import as_text
from core.present.tables.comparison import common_rows_note, comparison_tables
from core.project.analysis import fit_document
from core.project.common_rows import on_common_rows
from core.project.editing.questions import open_questions, require_answers
from core.project.pinned import fit_pinned


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE", help="a data file or a project")
    parser.add_argument(
        "--with",
        dest="changes",
        nargs=argparse.REMAINDER,
        help=(
            "compare with a second model, changed by the options that follow (default: compare "
            "with the project's pinned model)"
        ),
    )
    _add_options(parser)


def _add_options(parser: argparse.ArgumentParser) -> None:
    """Those that may stand before or after --with."""
    parser.add_argument(
        "--common-rows",
        action="store_true",
        help="fit both models to the rows that both can use",
    )
    add_fit_options(parser)


def run(args: argparse.Namespace) -> int:
    common_rows = args.common_rows
    with progress_bar():
        document = document_from(args.file, args)
        pinned = document.spec if args.changes else document.pinned_spec
        if pinned is None:
            raise FitError("No model is pinned. Give a second one, as in: --with --degree 2")
        if args.changes:
            parser = make_parser("springline compare FILE --with")
            parser.usage = "%(prog)s [options]"
            _add_options(parser)
            changes = parser.parse_args(args.changes)
            common_rows |= changes.common_rows
            document = completed(choices_from(changes).applied_to(document), changes)
        require_answers(open_questions(replace(document, spec=pinned)))
        comparison = Comparison(fit_pinned(document.table, pinned), fit_document(document))
        notes = comparison.current.notes
        if common_rows and comparison.unshared_rows is not None:
            comparison = on_common_rows(comparison)
            notes = (common_rows_note(comparison), *document.remarks)
    print("\n\n".join(map(as_text, comparison_tables(comparison))))
    for warning in comparison.warnings:
        print(f"Warning: {warning}")
    if comparison.unshared_rows is not None:
        print("To compare them on the rows that both can use, add: --common-rows")
    for note in notes:
        print(f"Note: {note}")
    return 0
