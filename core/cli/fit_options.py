"""The options that choose a model and a solver, shared by the window and the commands."""

import argparse
from dataclasses import fields, replace
from pathlib import Path

from core.cli.read_options import add_read_options, read_options_from
from core.model.losses import LOSSES
from core.project.choices import Choices
from core.project.document import Document
from core.project.editing.questions import answered_by
from core.project.sources.opening import is_project, open_document
from core.solvers.settings import SOLVERS, Rule


def add_fit_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("model").add_argument
    add("--target", metavar="COL", help="the column to predict (default: the last numeric one)")
    add("--features", nargs="+", metavar="COL", help="the inputs (default: the other numeric ones)")
    add("--no-intercept", dest="intercept", action="store_false", default=None, help="no constant")
    add("--degree", type=int, metavar="K", help="use powers 1 to K of each numeric input")
    add("--log", nargs="+", metavar="COL", help="use the logarithm of these inputs or the target")
    add(
        "--interaction",
        dest="interactions",
        nargs=2,
        action="append",
        metavar="COL",
        help="add the product of two inputs; may be repeated",
    )
    add(
        "--baseline",
        nargs=2,
        action="append",
        metavar=("COL", "LEVEL"),
        help="the level that a category's others are compared with (default: the first)",
    )
    add("--weights", metavar="COL", help="a column of row weights")
    add("--loss", type=str.lower, choices=list(LOSSES), help="what to minimise (default: squared)")
    add("--huber-delta", type=float, metavar="D", help="target's units (default: from the data)")
    add("--ridge", type=float, metavar="LAMBDA", help="penalty on the standardised weights")
    add("--robust-errors", action="store_true", default=None, help="HC3 standard errors")

    add = parser.add_argument_group("validation").add_mutually_exclusive_group().add_argument
    add("--validation", type=float, metavar="FRACTION", help="hold out this share, drawn by --seed")
    add("--validation-last", type=float, metavar="FRACTION", help="hold out the last rows")
    add("--validation-file", type=Path, metavar="FILE", help="validate on a second file")

    add = parser.add_argument_group("solver").add_argument
    add("--solver", type=str.lower, choices=list(SOLVERS), help="(default: qr)")
    add("--learning-rate", type=float, metavar="RATE", help="constant (default: from the data)")
    add("--epochs", type=int, metavar="N", help="passes over the rows (default: until converged)")
    add("--batch-size", type=int, metavar="M", help="rows in a mini-batch")
    add("--seed", type=int, metavar="S", help="for shuffling and validation (default: 0)")
    add("--no-shuffle", dest="shuffle", action="store_false", default=None, help="rows in order")
    add("--no-scale", dest="scale", action="store_false", default=None, help="raw inputs")
    add("--start", nargs="+", type=float, metavar="W", help="starting weights, the intercept first")
    add("--rule", type=str.lower, choices=[rule.value for rule in Rule], help="(default: plain)")
    add_read_options(parser)


def choices_from(args: argparse.Namespace) -> Choices:
    given = {field.name: getattr(args, field.name, None) for field in fields(Choices)}
    return replace(Choices(**given), baselines=dict(args.baseline or ()))


def document_from(path: Path, args: argparse.Namespace) -> Document:
    options = read_options_from(args)

    def choose(document: Document) -> Document:
        # A project is not read from a file, but it may hold a question that an option answers.
        document = answered_by(document, options) if is_project(path) else document
        return choices_from(args).applied_to(document)

    document = open_document(path, options, choose)
    return with_validation_file(document, args)


def with_validation_file(document: Document, args: argparse.Namespace) -> Document:
    if args.validation_file is None:
        return document
    from core.project.sources.new_rows import validation_from_file

    # With the document at hand, the file can follow its spelling of dates and numbers.
    validation, notes = validation_from_file(
        args.validation_file, document, read_options_from(args)
    )
    spec = replace(document.spec, validation=validation)
    return replace(document, spec=spec, role_notes=(*document.role_notes, *notes))
