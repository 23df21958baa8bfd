"""`springline calibrate`: read x from a measured y."""

import argparse
import json
import math
from pathlib import Path

from core.cli.saved_model import add_model_arguments, held_from, model_from
from core.cli.terminal import progress_bar
from core.model.prediction.calibration import calibrate
from core.present.tables.base import as_text
from core.present.tables.calibration import calibration_table


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s FILE --measured Y [Y ...] [options]"
    add = parser.add_argument
    add("file", type=Path, metavar="FILE", help="the standards: a data file or a project")
    add(
        "--measured",
        type=float,
        nargs="+",
        action="append",
        required=True,
        metavar="Y",
        help="the replicate readings of one sample; repeat it for each sample",
    )
    add("--sigma", type=float, help="one reading's standard deviation, with --uncertainty")
    add("--json", action="store_true", help="print one JSON object, for programs")
    add_model_arguments(parser)


def run(args: argparse.Namespace) -> int:
    with progress_bar():
        _, result, notes = model_from(args.file, args)
        found = calibrate(result, args.measured, args.level, held_from(result, args), args.sigma)
    if args.json:
        samples = [reading.to_dict() for reading in found.readings]
        about = {"input": found.input, "target": found.target, "level": found.level}
        whole = {**about, "samples": samples, "notes": [*notes, *found.notes]}
        print(json.dumps(whole, allow_nan=False))
    else:
        names = [str(place + 1) for place in range(len(found.readings))]
        print(f"{result.equation}\n\n{as_text(calibration_table(found, names))}")
        for note in notes:
            print(f"Note: {note}")
    return int(all(math.isnan(reading.estimate) for reading in found.readings))
