"""What the commands that apply a model share: the model, the level and the other inputs."""

import argparse
from dataclasses import replace
from pathlib import Path

from core.cli.fit_options import add_fit_options, choices_from, document_from
from core.errors import SpringlineError
from core.model.prediction.points import point_from
from core.model.result import Result
from core.project.analysis import Analysis
from core.project.document import Document
from core.project.sources.opening import is_project
from core.solvers.plan import THE_END
from core.wording import quoted


def add_model_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "--level",
        type=_level,
        default=0.95,
        help="the confidence level of the intervals (default: 0.95)",
    )
    add(
        "--at",
        nargs=2,
        action="append",
        default=[],
        metavar=("COL", "VALUE"),
        help="the value to assume for another input; may be repeated",
    )
    add_fit_options(parser)


def model_from(
    path: Path, args: argparse.Namespace, *, as_read: bool = False
) -> tuple[Document, Result, list[str]]:
    """Also returns what was assumed in reading the file."""
    document = document_from(path, args, as_read=as_read)
    # A project's saved step or guess belongs to its own model. Any other is fitted to the end.
    if choices_from(args).changes_fit or args.validation_file or not is_project(path):
        document = replace(document, step=THE_END, guess=None)
    snapshot = Analysis().snapshot(document)
    if snapshot.error:
        raise snapshot.error
    assert snapshot.result is not None
    # The window has already shown the reading notes of a project.
    remarks = () if is_project(path) else document.remarks
    return document, snapshot.result, [f"In {quoted(path.name)}: {remark}" for remark in remarks]


def held_from(result: Result, args: argparse.Namespace) -> dict[str, float | str]:
    if len(given := dict(args.at)) < len(args.at):
        raise SpringlineError("--at gives two values for one input.")
    return point_from(result.problem, given)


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
