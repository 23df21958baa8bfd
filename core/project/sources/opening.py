"""Where documents come from: a path, a second reading of it, or nothing."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from zipfile import BadZipFile, ZipFile

from core.data.formulas.columns import first_error, with_formulas_of
from core.data.formulas.sources import formulas_of
from core.data.limits import TooLargeError
from core.data.reading import ReadOptions, read_table
from core.data.reading.encodings import encoding_named
from core.data.table import Column, Kind, Table
from core.model.design.roles import choose_roles, target_is_guess
from core.model.design.spec import Input, ModelSpec
from core.project.choices import with_roles
from core.project.document import Document
from core.project.pinned import keeping_kinds
from core.project.sources.large_files import Chooser, Formulas, open_large, outline_of, reconnected
from core.project.storage.archive import MANIFEST
from core.streaming.formulas import with_streamed_formulas
from core.streaming.survey import SampledTable

PROJECT_SUFFIX = ".springline"
# The view key that names the default target, where it is a guess among many columns.
GUESSED_TARGET = "explore.guessed_target"
# Where a ZIP archive gives the name of its first member.
_FIRST_NAME = 30


def open_document(
    path: Path,
    options: ReadOptions | None = None,
    choose: Chooser = lambda document: document,
    formulas: Formulas = None,
    *,
    keeps_text: bool = True,
) -> Document:
    """A project as it was saved, or a data file with default roles, after `choose`.

    Of a file too large to edit, the table holds a sample. Computing a column for all its rows
    takes a pass, so the `formulas` that `choose` adds must be named beforehand.
    """
    if is_project(path):
        from core.project.storage.project_file import load_project

        saved = load_project(path)
        if not saved.large_file:
            return choose(saved)
        whole = reconnected(saved, path, formulas)
        return replace(choose(replace(whole, table=outline_of(whole.table))), table=whole.table)
    options = options or ReadOptions()
    with suppress(TooLargeError):
        loaded = read_table(path, options, keeps_text=keeps_text)
        document = Document(loaded.table, title=path.name, reading=loaded.reading)
        with encoding_named(loaded.reading.encoding_is_assumed):
            return _asking(choose)(document.with_default_roles())
    return open_large(path, options, _asking(choose), formulas)


def _asking(choose: Chooser) -> Chooser:
    """`choose`, and then open on Explore if the target is a guess that no option changed."""

    def chosen(default: Document) -> Document:
        new = choose(default)
        is_default = all(
            getattr(new, name) == getattr(default, name)
            for name in ("spec", "settings", "role_notes")
        )
        if is_default and target_is_guess(new.table, new.spec.target):
            return replace(new, view={"tab": "explore", GUESSED_TARGET: new.spec.target})
        return new

    return chosen


def is_project(path: Path) -> bool:
    """Whether the content is a project's, even a damaged one's, or the name claims so."""
    if path.suffix.lower() == PROJECT_SUFFIX:
        return True
    try:
        # Reading from a pipe would consume its data.
        if not path.is_file():
            return False
        with path.open("rb") as file:
            start = file.read(_FIRST_NAME + len(MANIFEST))
            if not start.startswith(b"PK"):
                return False
            return start.endswith(MANIFEST.encode()) or MANIFEST in ZipFile(file).namelist()
    except (OSError, BadZipFile, ValueError, NotImplementedError):
        return False


def new_document() -> Document:
    table = Table((Column.of_numbers("x", []), Column.of_numbers("y", [])))
    return Document(table, ModelSpec("y", (Input("x"),)))


def carried_over(old: Document, fresh: Document) -> Document:
    """`fresh`, another reading of `old`'s file, with all of `old`'s choices that still apply."""
    table = with_formulas_of(old.table, fresh.table)
    if isinstance(fresh.table, SampledTable):
        usable = {n: text for n, text in formulas_of(table).items() if not first_error(table, [n])}
        table = with_streamed_formulas(fresh.table, usable)
    fresh = replace(fresh, table=table)
    spec = _within(old.spec, old.table, fresh.table)
    default = choose_roles(old.table)[0]
    chosen = (old.spec.target, old.spec.features) != (default.target, default.features)
    role_notes: tuple[str, ...] = ()
    if not (chosen and spec.target and spec.inputs):
        # The new reading may have turned text into numbers, which can now have a role.
        roles, role_notes = choose_roles(fresh.table, weights=spec.weights)
        spec = with_roles(spec, roles).with_suitable_loss(fresh.table)
    same = spec == old.spec
    return replace(
        old,
        table=fresh.table,
        edited=False,
        reading=fresh.reading,
        read_only=fresh.read_only,
        large_file=fresh.large_file,
        spec=spec,
        role_notes=role_notes,
        pinned_spec=old.pinned_spec and _pinned_within(old.pinned_spec, old.table, fresh.table),
        settings=old.settings if same else replace(old.settings, start=None),
        guess=old.guess if same else None,
    )


def _pinned_within(spec: ModelSpec, old: Table, new: Table) -> ModelSpec:
    for name in spec.columns:
        if name not in old or name not in new:
            spec = spec.without(name)
    return keeping_kinds(spec, old, {name: new[name].kind for name in spec.columns})


def _within(spec: ModelSpec, old: Table, new: Table) -> ModelSpec:
    """`spec` less the columns that are gone, and those whose new kind does not suit their role."""
    for name in spec.columns:
        if name not in old or name not in new:
            spec = spec.without(name)
        elif new[name].kind is not old[name].kind:
            if name in spec.features:
                spec = spec.with_input(Input(name))
            elif new[name].kind is Kind.TEXT:
                spec = spec.without(name)
    return spec
