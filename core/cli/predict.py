"""`springline predict`: a project's model, as the window shows it, applied to new rows."""

import argparse
import json
import os
import sys
from pathlib import Path
from typing import Any

from core.cli.read_options import add_read_options, read_options_from
from core.cli.terminal import DIVERGED_EXIT_CODE, progress_bar
from core.data.atomic import refuse_overwriting
from core.export.predictions import PredictedRows
from core.model.estimate import Status
from core.model.prediction.forecast import Forecast, forecast
from core.model.result import Result
from core.model.strict_json import json_numbers
from core.present.tables.predictions import reasons, tally
from core.project.analysis import Analysis
from core.project.editing.questions import answered_by
from core.project.sources.new_rows import rows_from_file
from core.project.sources.opening import is_project, open_document
from core.wording import quoted


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s PROJECT FILE [options]"
    add = parser.add_argument
    add("project", type=Path, metavar="PROJECT", help="a project, or a data file to fit by default")
    add("file", type=Path, metavar="FILE", help="the new rows; columns are matched by name")
    add("-o", "--output", type=Path, metavar="PATH", help="a .csv, .tsv or .xlsx file to write")
    add("--json", action="store_true", help="print one JSON object instead of CSV")
    add("--level", type=_level, default=0.95, help="of the intervals (default: 0.95)")
    add(
        "--same-marks",
        action="store_true",
        help="keep the semicolons and decimal commas of FILE (default: commas and points)",
    )
    add_read_options(parser)


def run(args: argparse.Namespace) -> int:
    if args.output:
        refuse_overwriting(args.output, (args.project, args.file))
    with progress_bar():
        document = answered_by(open_document(args.project), read_options_from(args))
        # Unlike a fresh fit, a snapshot stops a descent at the step where it was saved.
        snapshot = Analysis().snapshot(document)
        if snapshot.error:
            raise snapshot.error
        assert snapshot.result is not None
        rows = rows_from_file(args.file, document, read_options_from(args))
        found = forecast(snapshot.result, rows.table, args.level)
        predicted = PredictedRows(rows, found)
        marks = (rows.separator, rows.decimal) if args.same_marks else (",", ".")
        if args.output:
            predicted.save(args.output, *marks)
    # The window has already shown the reading notes of a project.
    remarks = () if is_project(args.project) else document.remarks
    notes = [f"In {quoted(args.project.name)}: {remark}" for remark in remarks]
    notes += [*rows.notes(document.spec.features), *found.notes]
    if args.json:
        print(json.dumps(_as_dict(snapshot.result, found, notes), allow_nan=False))
    else:
        if not args.output:
            _print_csv(predicted, *marks)
        if args.output or found.rows_failed or found.extrapolates.any():
            notes += [f"{tally(found)}.", *reasons(found)]
        for note in notes:
            print(f"springline: {note}", file=sys.stderr)
    if snapshot.result.status is Status.DIVERGED:
        return DIVERGED_EXIT_CODE
    return int(found.rows_failed == rows.table.row_count)


def _print_csv(predicted: PredictedRows, separator: str, decimal: str) -> None:
    try:
        predicted.write(sys.stdout, separator, decimal)
        sys.stdout.flush()
    except BrokenPipeError:
        # A reader such as `head` closed the pipe. Python would fail again as it flushes on exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _as_dict(result: Result, found: Forecast, notes: list[str]) -> dict[str, Any]:
    return {
        "target": found.target,
        **({} if found.positive is None else {"positive": found.positive}),
        "level": found.level,
        "status": result.status.value,
        "steps": result.steps,
        **{key: json_numbers(values.tolist()) for key, values in found.numbers.items()},
        "extrapolates": found.extrapolates.tolist(),
        "row_notes": found.row_notes.tolist(),
        "notes": notes,
    }


def _level(text: str) -> float:
    """0.9, 90 and 90% all mean the same."""
    try:
        level = float(text.removesuffix("%"))
    except ValueError:
        level = 0.0
    level /= 100 if level > 1 or text.endswith("%") else 1
    if not 0 < level < 1:
        raise argparse.ArgumentTypeError("give a level between 0 and 1, such as 0.95")
    return level
