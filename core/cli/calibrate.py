"""`springline calibrate`: read x from a measured y."""

import argparse
import json
import math
from pathlib import Path

from core.cli.saved_model import add_model_arguments, held_from, model_from
from core.cli.terminal import progress_bar
from core.errors import SpringlineError
from core.model.prediction.unknowns import Unknown, read_unknowns, unknowns_in_table
from core.present.tables.base import as_text
from core.present.tables.calibration import calibration_table


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s FILE [--measured Y [Y ...]] [options]"
    add = parser.add_argument
    add("file", type=Path, metavar="FILE", help="the standards: a data file or a project")
    add(
        "--measured",
        type=float,
        nargs="+",
        action="append",
        default=[],
        metavar="Y",
        help="the replicate readings of one sample; repeat it for each sample "
        "(default: the file's rows that have a y and no x)",
    )
    add("--sigma", type=float, help="one reading's standard deviation, with --uncertainty")
    add("--json", action="store_true", help="print one JSON object, for programs")
    add_model_arguments(parser)


def run(args: argparse.Namespace) -> int:
    with progress_bar():
        _, result, notes = model_from(args.file, args)
        given = [Unknown(f"Sample {n}", tuple(each)) for n, each in enumerate(args.measured, 1)]
        if not (unknowns := given or unknowns_in_table(result.problem)):
            raise SpringlineError("Give the readings with --measured.")
        found = read_unknowns(result, unknowns, args.level, held_from(result, args), args.sigma)
    if args.json:
        samples = [reading.to_dict() for reading in found.readings]
        about = {"input": found.input, "target": found.target, "level": found.level}
        whole = {**about, "samples": samples, "notes": [*notes, *found.notes]}
        print(json.dumps(whole, allow_nan=False))
    else:
        print(f"{result.equation}\n\n{as_text(calibration_table(found))}")
        for note in notes:
            print(f"Note: {note}")
    return int(all(math.isnan(reading.estimate) for reading in found.readings))
