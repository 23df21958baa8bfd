"""`springline predict`: a project's model, as the window shows it, for new rows or periods."""

import argparse
import json
import os
import sys
from pathlib import Path
from typing import Any

from core.cli.read_options import read_options_from
from core.cli.saved_model import add_model_arguments, held_from, model_from
from core.cli.streams import is_closed_pipe
from core.cli.terminal import DIVERGED_EXIT_CODE, progress_bar
from core.data.atomic import refuse_overwriting
from core.data.table import Kind
from core.errors import SpringlineError
from core.export.predictions import PredictedRows
from core.model.estimate import Status
from core.model.prediction.forecast import Forecast, forecast
from core.model.prediction.periods import next_periods
from core.model.result import Result
from core.model.strict_json import json_numbers
from core.present.tables.predictions import reasons, tally
from core.project.sources.new_rows import rows_from_file


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s PROJECT (FILE | --next N) [options]"
    add = parser.add_argument
    add("project", type=Path, metavar="PROJECT", help="a project, or a data file to fit")
    rows = add("file", type=Path, metavar="FILE", help="the new rows, matched by column name")
    # With nargs="?", argparse would not look for it after an option.
    rows.required = False
    add("--next", type=int, metavar="N", help="forecast the N periods that follow the data")
    add("-o", "--output", type=Path, metavar="PATH", help="a .csv, .tsv or .xlsx file to write")
    add("--json", action="store_true", help="print one JSON object instead of CSV")
    add(
        "--same-marks",
        action="store_true",
        help="keep the semicolons and decimal commas of FILE (default: commas and points)",
    )
    add_model_arguments(parser)


def run(args: argparse.Namespace) -> int:
    if (args.file is None) == (args.next is None):
        raise SpringlineError("Give either a file of new rows, or --next N to forecast.")
    if args.file and args.at:
        raise SpringlineError("--at needs --next. A file of new rows must contain every input.")
    if args.output:
        refuse_overwriting(args.output, (args.project, args.file, args.validation_file))
    marks, extra = (",", "."), dict[str, Any]()
    with progress_bar():
        document, result, notes = model_from(args.project, args, as_read=bool(args.file))
        if args.file:
            rows = rows_from_file(args.file, document, read_options_from(args))
            predicted = PredictedRows(rows, forecast(result, rows.table, args.level))
            notes += rows.notes(document.spec.features)
            marks = (rows.separator, rows.decimal) if args.same_marks else marks
        else:
            ahead = next_periods(result, args.next, args.level, held_from(result, args))
            predicted = PredictedRows.of_periods(ahead)
            is_date = ahead.rows[ahead.time].kind is Kind.DATE
            extra = {"time": ahead.time, "periods": ahead.labels if is_date else [*ahead.times]}
        if args.output:
            predicted.save(args.output, *marks)
    found = predicted.found
    notes += found.notes
    if args.json:
        print(json.dumps(extra | _as_dict(result, found, notes), allow_nan=False))
    else:
        if not args.output:
            _print_csv(predicted, *marks)
        if args.output or found.rows_failed or found.extrapolates.any():
            notes += [f"{tally(found)}.", *reasons(found)]
        for note in notes:
            print(f"springline: {note}", file=sys.stderr)
    if result.status is Status.DIVERGED:
        return DIVERGED_EXIT_CODE
    return int(found.rows_failed == len(found.row_notes))


def _print_csv(predicted: PredictedRows, separator: str, decimal: str) -> None:
    try:
        predicted.write(sys.stdout, separator, decimal)
        sys.stdout.flush()
    except OSError as error:
        if not is_closed_pipe(error):
            raise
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
