"""`springline describe`: the numbers behind the window's Explore tab."""

import argparse
import json
import sys
from dataclasses import replace
from pathlib import Path

from core.cli.read_options import add_read_options, read_options_from
from core.cli.terminal import progress_bar
from core.data.reading import read_table
from core.data.reading.wording import sentences
from core.data.table import Kind
from core.errors import ReadError
from core.model.design.spec import Input, ModelSpec
from core.model.statistics.description import describe_table
from core.present.tables.base import as_text
from core.present.tables.description import description_tables
from core.project.document import Document
from core.project.editing.questions import answered_by, open_questions, require_answers
from core.project.sources.opening import is_project
from core.wording import count, quoted


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE", help="a data file or a project")
    parser.add_argument("--json", action="store_true", help="print one JSON object, for programs")
    add_read_options(parser)


def run(args: argparse.Namespace) -> int:
    with progress_bar():
        document = _opened(args)
        table = document.table
        # The order of day and month changes no count, so a question about it is only a note.
        counted = tuple(Input(c.name) for c in table.columns if c.kind is not Kind.DATE)
        require_answers(open_questions(replace(document, spec=ModelSpec(inputs=counted))))
        description = describe_table(table)
        if args.json:
            text = json.dumps(description.to_dict(), allow_nan=False)
        else:
            size = f"{count(description.row_count, 'row')}, {count(len(table.columns), 'column')}"
            tables = map(as_text, description_tables(description))
            text = "\n\n".join([f"{document.title}: {size}", *tables])
    print(text)
    for note in sentences(document.reading_messages):
        print(f"Note: {note}", file=sys.stderr if args.json else sys.stdout)
    return 0


def _opened(args: argparse.Namespace) -> Document:
    options = read_options_from(args)
    if not is_project(args.file):
        loaded = read_table(args.file, options, keeps_text=False)
        return Document(loaded.table, title=args.file.name, reading=loaded.reading)
    from core.project.storage.project_file import load_project

    document = load_project(args.file)
    if document.large_file:
        raise ReadError(
            f"{quoted(args.file.name)} holds only a sample of {quoted(document.large_file)}. "
            "Quartiles need all the rows in memory."
        )
    return answered_by(document, options)
