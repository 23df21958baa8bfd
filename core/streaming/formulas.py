"""Formula columns for files that are read in chunks, with the values that they have in memory."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from weakref import WeakKeyDictionary

import numpy as np

from core.arrays import Indices, Mask
from core.data.cells.conventions import Convention
from core.data.formulas.chunks import AllMoments, ChunkFormulas, Failures, stacked
from core.data.formulas.columns import has_statistics, with_formulas, without_formulas
from core.data.formulas.functions import MAX_LAG
from core.data.formulas.moments import Moments
from core.data.formulas.sources import formulas_of, reach
from core.data.formulas.syntax import names_in
from core.data.table import Table
from core.errors import FitError
from core.model.design.chunks import RowSelection
from core.model.design.derived import rows_key
from core.model.design.holdout import Split, UsableRows, wants_split
from core.model.design.profile import MergedProfile, ProfiledTable, TableProfile
from core.model.design.rows import RowState, usable_states
from core.model.design.spec import ModelSpec
from core.streaming.files import FileChunk
from core.streaming.outline import Outline
from core.streaming.survey import SampledTable, Survey

_TASK = "Computing formulas"


@dataclass(eq=False)
class _Training:
    """The latest model's statistics, and those of all the rows, from which they are found."""

    of_all_rows: AllMoments
    key: object = None
    # None if it is the table that this is kept for.
    table: SampledTable | None = None


_training: WeakKeyDictionary[SampledTable, _Training] = WeakKeyDictionary()


def with_streamed_formulas(sample: SampledTable, given: Mapping[str, str]) -> SampledTable:
    """`sample`, of files without formula columns, with these. Statistics come from all the rows."""
    if not given:
        return sample
    survey = sample.survey
    formulas = formulas_of(with_formulas(survey.outline, given))
    chunks = [
        replace(chunk, formulas=ChunkFormulas(formulas, {}, before))
        for chunk, before in zip(survey.chunks, _rows_before(survey, formulas), strict=True)
    ]
    survey = _with_statistics(replace(survey, chunks=chunks, passes={}), _all_rows)
    result = _sampled(sample, survey)
    _training[result] = _Training(_formulas(survey).moments)
    return result


def with_training_statistics(sample: SampledTable, spec: ModelSpec) -> SampledTable:
    """As `with_current_formulas` does for a table in memory."""
    if not has_statistics(sample) or not all(name in sample for name in spec.columns):
        return sample
    known, key = _training[sample], rows_key(spec)
    if known.key != key:
        survey = _trained(_with_moments(sample.survey, known.of_all_rows), spec)
        known.key, known.table = key, None
        # By their text, so that a missing value equals itself.
        if repr(_formulas(survey).moments) != repr(_formulas(sample.survey).moments):
            known.table = _sampled(sample, survey)
            _training[known.table] = _Training(known.of_all_rows, key)
    return known.table or sample


def _trained(survey: Survey, spec: ModelSpec) -> Survey:
    try:
        usable, selection = (
            _usable(survey, spec),
            RowSelection(replace(spec, validation=ModelSpec.validation)),
        )
        split = Split.of(spec.validation, usable) if wants_split(spec.validation) else None
        if not split and sum(each.count for each in usable) in (0, sum(e.rows for e in usable)):
            return survey
        states = partial(_in_states, replace(selection, split=split), _formulas(survey).moments)
        trained = _with_statistics(survey, partial(states, (RowState.TRAINING,)))
        pairs = zip(usable, _usable(trained, spec), strict=True)
        if all(np.array_equal(a.mask, b.mask) for a, b in pairs):
            return trained
    except FitError:
        # The fit reports it.
        return survey
    return _with_statistics(survey, partial(states, (RowState.TRAINING, RowState.SKIPPED)))


def _usable(survey: Survey, spec: ModelSpec) -> list[UsableRows]:
    return list(survey.each(partial(_usable_rows, RowSelection.of(spec).spec), _TASK))


def _usable_rows(spec: ModelSpec, chunk: FileChunk) -> UsableRows:
    table = chunk.table()
    return UsableRows.of(table, usable_states(table, spec)[0])


def _all_rows(chunk: FileChunk, sources: Table) -> Mask:
    return np.ones(sources.row_count, bool)


def _in_states(
    selection: RowSelection,
    moments: AllMoments,
    wanted: tuple[RowState, ...],
    chunk: FileChunk,
    sources: Table,
) -> Mask:
    assert chunk.formulas is not None
    table = replace(chunk.formulas, moments=moments).added_to(sources)
    return np.isin(selection.states(table, chunk.first_row)[0], wanted)


def _with_statistics(survey: Survey, rows: Callable[[FileChunk, Table], Mask]) -> Survey:
    """Each pass settles the statistics of one more level of nesting."""
    for _ in range(reach(_formulas(survey).formulas)[1]):
        merged: dict[tuple[str, int], Moments] = {}
        for found in survey.each(partial(_moments, rows), _TASK):
            merged |= {key: merged.get(key, Moments()).then(own) for key, own in found.items()}
        survey = _with_moments(survey, merged)
    return survey


def _moments(rows: Callable[[FileChunk, Table], Mask], chunk: FileChunk) -> AllMoments:
    assert chunk.formulas is not None
    sources = chunk.sources()
    return chunk.formulas.moments_in(sources, rows(chunk, sources))


def _with_moments(survey: Survey, moments: AllMoments) -> Survey:
    chunks = [
        replace(chunk, formulas=chunk.formulas and replace(chunk.formulas, moments=moments))
        for chunk in survey.chunks
    ]
    return replace(survey, chunks=chunks, passes={})


def _formulas(survey: Survey) -> ChunkFormulas:
    assert survey.chunks[0].formulas is not None
    return survey.chunks[0].formulas


def _rows_before(survey: Survey, formulas: Mapping[str, str]) -> list[Table]:
    if not (rows := reach(formulas)[0]):
        return [Table()] * len(survey.chunks)
    if rows > MAX_LAG:
        raise FitError(
            f"In a file that is read in pieces, lag can look back at most {MAX_LAG:,} rows in "
            f"total, but these formulas look back {rows:,}."
        )
    names = sorted({name for text in formulas.values() for name in names_in(text)} - {*formulas})
    befores = [Table()]
    for last in survey.each(partial(_last_rows, names, rows), _TASK):
        both = stacked([befores[-1], last]) if befores[-1].columns else last
        befores.append(both.take(slice(-rows, None)))
    return befores[:-1]


def _last_rows(names: list[str], rows: int, chunk: FileChunk) -> Table:
    sources = chunk.sources()
    # A formula such as lag(1) reads no column, but still needs the number of rows.
    columns = (sources[name].take(slice(-rows, None)) for name in names or sources.names[:1])
    return stacked([Table(tuple(columns))])


def _sampled(sample: SampledTable, survey: Survey) -> SampledTable:
    """`sample` with the formula columns of `survey`, whose outline gains them too."""
    names = tuple(_formulas(survey).formulas)
    profile, outlines, parts = MergedProfile(), [Outline()] * len(names), []
    file, failures = 0, Failures()
    found = survey.each(partial(_inspect, names, survey.sampled), _TASK)
    for chunk, (own, outlined, part, failed) in zip(survey.chunks, found, strict=True):
        profile, file = profile.then(own, new_file=chunk.file != file), chunk.file
        outlines = list(map(Outline.then, outlines, outlined))
        parts.append(part)
        failures += failed
    plain, rows = without_formulas(survey.outline), stacked(parts)
    # Computing them for the outline gives the kinds and the statistics.
    like = replace(_formulas(survey), before=Table()).added_to(plain)
    in_sample, in_outline = list(without_formulas(sample).columns), list(plain.columns)
    for name, outline in zip(names, outlines, strict=True):
        counts = tuple((why, amount) for (each, why), amount in failures.items() if each == name)
        column = replace(like[name], computation=replace(like[name].computation, failures=counts))
        few = outline.column(name, Convention(column.kind), profile.rows, profile.distinct(name))
        in_outline.append(replace(column, values=few.values, texts=few.texts))
        in_sample.append(replace(column, values=rows[name].values, texts=rows[name].texts))
    survey = replace(survey, outline=ProfiledTable(tuple(in_outline), profile=profile))
    return SampledTable(tuple(in_sample), profile=profile, survey=survey)


def _inspect(
    names: tuple[str, ...], sampled: Indices, chunk: FileChunk
) -> tuple[MergedProfile, list[Outline], Table, Failures]:
    assert chunk.formulas is not None
    table = chunk.table()
    own = sampled[slice(*sampled.searchsorted([chunk.first_row, chunk.first_row + chunk.rows]))]
    derived = Table(tuple(table[name] for name in names))
    outlines = list(map(Outline.of, derived.columns))
    part, failures = derived.take(own - chunk.first_row), chunk.formulas.failures_in(table)
    return TableProfile(table).completed(), outlines, part, failures
