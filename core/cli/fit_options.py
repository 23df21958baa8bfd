"""The options that choose a model and a solver, shared by the window and the commands."""

import argparse
from dataclasses import replace
from pathlib import Path
from typing import Any

from core.cli.read_options import add_read_options, read_options_from
from core.data.reading import ReadOptions
from core.project.choices import Choices
from core.project.document import Document
from core.project.editing.questions import answered_by
from core.project.options import MODEL_OPTIONS, OPTIONS, SOLVER_OPTIONS, VALIDATION_OPTIONS
from core.project.options.option import Option
from core.project.options.value_types import BOOLEAN
from core.project.sources.opening import is_project, open_document


def add_fit_options(parser: argparse.ArgumentParser) -> None:
    model, validation, solver = map(parser.add_argument_group, ("model", "validation", "solver"))
    validation = validation.add_mutually_exclusive_group()
    groups = (model, MODEL_OPTIONS), (validation, VALIDATION_OPTIONS), (solver, SOLVER_OPTIONS)
    for group, options in groups:
        for option in options:
            if option.type.argparse is not None:
                # None tells an absent flag from a given default, which overrides a project.
                keywords = {**option.type.argparse, **_keywords(option), "default": None}
                group.add_argument(option.flag, dest=option.name, **keywords)
    validation.add_argument(
        "--validation-file", type=Path, metavar="FILE", help="validate on a second file"
    )
    add_read_options(parser)


def _keywords(option: Option) -> dict[str, Any]:
    # argparse treats help as a %-format.
    text = option.help.replace("%", "%%")
    if option.type is BOOLEAN:
        return {"action": "store_false" if option.default else "store_true", "help": text}
    default = option.default_text if option.default is None else option.type.show(option.default)
    return {
        "choices": option.choices and list(option.choices),
        "metavar": option.metavar,
        "help": f"{text} (default: {default.replace('%', '%%')})" if default else text,
    }


def choices_from(args: argparse.Namespace) -> Choices:
    return Choices(**{name: getattr(args, name, None) for name in OPTIONS})


def document_from(
    path: Path, args: argparse.Namespace, *, as_read: bool = False, keeps_text: bool = True
) -> Document:
    """With `as_read`, the reading options are another file's, and only answer open questions."""
    options = read_options_from(args)

    def choose(document: Document) -> Document:
        # A project is not read from a file, but it may hold a question that an option answers.
        document = answered_by(document, options) if as_read or is_project(path) else document
        return choices_from(args).applied_to(document)

    own = ReadOptions() if as_read else options
    document = open_document(path, own, choose, choices_from(args).formulas, keeps_text=keeps_text)
    return completed(document, args)


def completed(document: Document, args: argparse.Namespace) -> Document:
    """Apply the options that need the file to have been read."""
    return choices_from(args).tuned(_with_validation_file(document, args))


def _with_validation_file(document: Document, args: argparse.Namespace) -> Document:
    if args.validation_file is None:
        return document
    from core.project.sources.new_rows import validation_from_file

    # The file is read last, so that it can follow the document's date and number formats.
    validation, notes = validation_from_file(
        args.validation_file, document, read_options_from(args)
    )
    spec = replace(document.spec, validation=validation)
    return replace(document, spec=spec, role_notes=(*document.role_notes, *notes))
