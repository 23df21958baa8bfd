"""Documents whose table is only a sample, and whose fit covers all the rows of their files."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path

from core.data.formulas.sources import formulas_of
from core.data.reading import ReadOptions
from core.data.reading.encodings import encoding_named
from core.data.table import Table
from core.errors import ReadError
from core.model.design.spec import ModelSpec
from core.project.document import Document
from core.streaming.files import Files
from core.streaming.formulas import with_streamed_formulas, with_training_statistics
from core.streaming.survey import SampledTable, survey
from core.wording import quoted

Chooser = Callable[[Document], Document]
Formulas = Mapping[str, str] | None
SAMPLE_ROWS = 20_000
_SAMPLE_CELLS = 2_000_000


def open_large(
    path: Path, options: ReadOptions, choose: Chooser, formulas: Formulas = None
) -> Document:
    files = Files([path], options)
    return surveyed(
        files, choose, min(SAMPLE_ROWS, _SAMPLE_CELLS // len(files.places[0])), formulas
    )


def surveyed(
    files: Files, choose: Chooser, sample_rows: float, formulas: Formulas = None
) -> Document:
    """`choose` makes its choices on a document with default roles, and with the `formulas`."""

    def chosen(table: Table) -> Document:
        return choose(Document(table).with_default_roles())

    def model(table: Table) -> ModelSpec:
        return chosen(table).spec

    with encoding_named(files.scans[0].source.encoding_is_assumed):
        plain = survey(files, model, sample_rows)
        sample = with_streamed_formulas(plain, formulas or {})
        document = chosen(sample.survey.outline)
        # The choices may add formulas of their own, as a season does.
        if (wanted := formulas_of(document.table)) != formulas_of(sample):
            sample = with_streamed_formulas(plain, wanted)
    return replace(
        document,
        table=with_training_statistics(sample, document.spec),
        title=files.paths[0].name,
        reading=sample.survey.reading,
        read_only=True,
        large_file=str(files.paths[0]),
    )


def reconnected(saved: Document, project: Path, formulas: Formulas = None) -> Document:
    """A project that holds only a sample, with a fresh one from the file that it names."""
    name = saved.large_file.replace("\\", "/").rpartition("/")[2]
    places = [project.parent / name]
    # Skip UNC paths: on Windows, even a lookup sends the user's credentials to that host.
    if saved.large_file[:2].strip("\\/") or not saved.large_file[1:]:
        places.insert(0, Path(saved.large_file))
    path = next((place for place in places if place.is_file()), None)
    if path is None:
        raise ReadError(
            f"{quoted(project.name)} holds only a sample of {quoted(saved.large_file)}, which is "
            "no longer there. Put that file in the project's folder, and open the project again."
        )

    def as_saved(document: Document) -> Document:
        applies = all(column in document.table for column in saved.spec.columns)
        return replace(document, spec=saved.spec) if applies else document

    options = saved.reading.options if saved.reading else ReadOptions()
    fresh = open_large(path, options, as_saved, {**formulas_of(saved.table), **(formulas or {})})
    if fresh.spec != saved.spec:
        raise ReadError(f"{quoted(name)} no longer has the columns of this project's model.")
    return replace(saved, table=fresh.table, reading=fresh.reading, large_file=fresh.large_file)


def outline_of(table: Table) -> Table:
    """The table that options are matched against."""
    return table.survey.outline if isinstance(table, SampledTable) else table
