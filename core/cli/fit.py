"""`springline fit`: the window's fit, without a window."""

import argparse
import json
import sys
from pathlib import Path

from core.cli.fit_options import add_fit_options, document_from
from core.cli.terminal import progress_bar
from core.explain.text_report import text_report
from core.model.result import Status
from core.project.analysis import fit_document

DIVERGED_EXIT_CODE = 3


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE", help="a data file or a project")
    parser.add_argument("--json", action="store_true", help="print one JSON object, for programs")
    add_fit_options(parser)


def run(args: argparse.Namespace) -> int:
    with progress_bar():
        result = fit_document(document_from(args.file, args))
    print(json.dumps(result.to_dict(), allow_nan=False) if args.json else text_report(result))
    if result.status is Status.DIVERGED:
        print(f"springline: {result.remarks[0]}", file=sys.stderr)
        return DIVERGED_EXIT_CODE
    return 0
