"""`springline fit`: the window's fit, without a window."""

import argparse
import json
import sys
from dataclasses import replace

from core.cli.fit_options import add_fit_options
from core.cli.inputs import add_stream_options, opened
from core.cli.questions import option_hints
from core.cli.terminal import DIVERGED_EXIT_CODE, progress_bar
from core.data.formulas.columns import failure_notes
from core.data.notes import QuestionError
from core.errors import FitError
from core.model.estimate import Status
from core.model.result import Result
from core.model.selection.classification import classification
from core.model.selection.cross_validation import (
    LEAVE_ONE_OUT,
    CrossValidation,
    FoldCount,
    cross_validate,
)
from core.model.statistics.scores import scores
from core.present.tables.base import as_text
from core.present.tables.results import can_classify
from core.present.tables.terminal import text_report
from core.present.tables.validation import score_table
from core.project.analysis import fit_document
from core.project.document import Document


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "files",
        nargs="+",
        metavar="FILE",
        help="a project, or data files with the same columns, or a pattern such as sales-*.csv",
    )
    parser.add_argument("--json", action="store_true", help="print one JSON object, for programs")
    parser.add_argument(
        "--cross-validate",
        type=_folds,
        metavar="K|loo",
        help="also score the model in K folds shuffled by --seed, or by leave-one-out",
    )
    parser.add_argument(
        "--bootstrap",
        type=_resamples,
        metavar="N",
        help="also refit on N resamples of the rows, drawn by --seed, for errors and intervals",
    )
    add_fit_options(parser)
    add_stream_options(parser)


def run(args: argparse.Namespace) -> int:
    with progress_bar(), opened(args) as document:
        result = _fitted(document)
        if args.bootstrap:
            from core.sampling.bootstrap import bootstrapped

            result = bootstrapped(result, args.bootstrap, document.settings.seed)
        crossed = None
        if args.cross_validate is not None:
            seed = result.problem.spec.validation.seed if args.seed is None else args.seed
            crossed = cross_validate(result, args.cross_validate, seed)
        # Statistics may read the rows again, so they are worked out while the cluster is open.
        output = _json(result, crossed) if args.json else _text(result, crossed)
    print(output)
    if document.reading and not args.json:
        for hint in option_hints(document.reading.messages):
            print(hint)
    if result.status is Status.DIVERGED:
        print(f"springline: {result.remarks[0]}", file=sys.stderr)
        return DIVERGED_EXIT_CODE
    return 0


def _json(result: Result, crossed: CrossValidation | None) -> str:
    found = result.to_dict()
    if crossed:
        found["cross_validation"] = crossed.to_dict()
    if can_classify(result):
        found["classification"] = classification(result).to_dict()
    return json.dumps(found, allow_nan=False)


def _text(result: Result, crossed: CrossValidation | None) -> str:
    sections = [text_report(result)]
    if result.bootstrap:
        from core.present.tables.bootstrap import bootstrap_table

        sections.append(as_text(bootstrap_table(result, result.bootstrap)))
    if crossed:
        table = score_table(result.problem.terms, scores(result), crossed, result.loss)
        sections.append(as_text(replace(table, title="Cross-validation")))
    return "\n\n".join(sections)


def _fitted(document: Document) -> Result:
    """Adds the notes on reading and formulas to an error, since they often explain it."""
    try:
        return fit_document(document)
    except QuestionError:
        raise
    except FitError as error:
        notes = document.reading.notes if document.reading else ()
        failures = failure_notes(document.table, document.spec.columns)
        raise FitError("\nNote: ".join([str(error), *notes, *failures])) from error


def _folds(text: str) -> FoldCount:
    if text.lower() == LEAVE_ONE_OUT:
        return LEAVE_ONE_OUT
    if not text.isdecimal() or int(text) < 2:
        raise argparse.ArgumentTypeError("give a number of folds, 2 or more, or loo")
    return int(text)


def _resamples(text: str) -> int:
    from core.sampling.bootstrap import check_resamples

    try:
        return check_resamples(int(text) if text.isdecimal() else text)
    except FitError as error:
        raise argparse.ArgumentTypeError(str(error)) from error
