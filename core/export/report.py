"""A report on a fit: what it says, and its form as a page of HTML."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from datetime import date
from math import isfinite

import numpy as np

from core.data.table import Kind, RowUse
from core.errors import FitError
from core.export.interval_plot import interval_strips
from core.export.templates import template
from core.model.design.matrix import Design
from core.model.design.rows import RowState
from core.model.design.spec import HoldOut, ModelSpec
from core.model.diagnostics import Diagnostics
from core.model.equation import equation_of
from core.model.prediction.coverage import Coverage
from core.model.prediction.forecast import forecast_one
from core.model.prediction.intervals import variable_values
from core.model.problem import Problem
from core.model.result import Result
from core.model.selection.classification import THRESHOLD
from core.model.selection.cross_validation import cross_validate
from core.model.statistics.scores import scores
from core.present.table_changes import changed_cells, changes_line
from core.present.tables.base import Heading, Line, ReportTable, for_reading
from core.present.tables.fit import headline, model_sentence
from core.present.tables.influence import influence_table, outlier_search_note, outlier_table
from core.present.tables.predictions import point_table
from core.present.tables.results import class_table, result_tables
from core.present.tables.validation import score_table
from core.present.working import work_out
from core.present.working.typeset import HtmlWriter, Picture, Style
from core.project.analysis import FitSnapshot
from core.project.document import Document
from core.project.options import OPTIONS
from core.project.remembered import fold_count
from core.solvers.descent import TrainingState
from core.solvers.settings import SOLVERS
from core.version import __version__
from core.wording import count, number, percent, quoted

_MAX_TERMS_SHOWN = 20
_MAX_ROWS_LISTED = 40
_MAX_CHANGES_LISTED = 200
_BROWSER_WIDTH = 760
Facts = list[tuple[str, str]]


@dataclass(frozen=True)
class Figure:
    address: str
    width: int
    height: int


def report_html(
    snapshot: FitSnapshot,
    source: str | None,
    figures: Mapping[str, Figure],
    style: Style,
    address: Callable[[Picture], str],
    *,
    page_width: float | None = None,
    threshold: float = THRESHOLD,
) -> str:
    """`source` is the name of the data's file.

    With `page_width`, it is written for Qt's layout, not a browser's.
    `figures` may hold "fit", "loss", "landscape", "degrees", "penalty", "classes" and "checks".
    """
    result, document = snapshot.result, snapshot.document
    assert result is not None
    coefficients, *statistics = result_tables(result)
    checks = Diagnostics.of(result)
    page = work_out(result.problem, result, snapshot.training_state)
    return template("report.html.jinja").render(
        title=document.title,
        notes=document.notes,
        version=__version__,
        today=date.today().isoformat(),
        model=model_sentence(result),
        headline=headline(result),
        equation=equation_of(result).pieces,
        result=result,
        data=_data_facts(snapshot, result, source),
        columns=_column_table(result.problem.design),
        changes=_change_table(document),
        data_notes=(
            *(f"When first read: {each}" for each in document.remarks),
            *result.problem.design.notes,
        ),
        method=method_facts(result, snapshot.training_state),
        coefficients=coefficients,
        meanings=coefficients.lines[:_MAX_TERMS_SHOWN],
        strips=[(line, each, address(each)) for line, each in interval_strips(coefficients)],
        statistics=statistics,
        hold_out=_hold_out(result.problem),
        scores=_score_table(result, document),
        classes=class_table(result, threshold),
        prediction=_prediction_table(result, document),
        influence=influence_table(checks),
        outliers=outlier_table(checks),
        outlier_note=outlier_search_note(checks),
        working=HtmlWriter(style, page_width or _BROWSER_WIDTH, address).page(page, numbered=False),
        figures=figures,
        style=style,
        paged=page_width is not None,
        browser_width=_BROWSER_WIDTH,
        for_reading=for_reading,
        number=number,
    )


def _data_facts(snapshot: FitSnapshot, result: Result, source: str | None) -> Facts:
    problem, design, reading = result.problem, result.problem.design, snapshot.document.reading
    uses = {
        "for training": problem.qr.rows,
        "for validation": problem.validation.rows if problem.validation else 0,
        "excluded": problem.rows_excluded,
        "skipped": problem.rows_skipped,
    }
    size = f"{count(design.table.row_count, 'row')}, {count(len(design.table.columns), 'column')}"
    sample = f"The fit covers the whole file; plots and checks show a sample of {size}."
    is_edited = snapshot.document.edited and reading is not None
    edited = "The table was changed in Springline after it was read"
    edited += f": {changes}." if (changes := changes_line(snapshot.document.table)) else "."
    facts = [
        ("Source", source or ""),
        ("Read as", reading.summary if reading else ""),
        ("Edited", edited * is_edited),
        ("Table", size if problem.has_all_rows else f"Too large to hold. {sample}"),
        ("Rows", ", ".join(f"{rows:,} {use}" for use, rows in uses.items() if rows)),
    ]
    return [fact for fact in facts if fact[1]]


def _change_table(document: Document) -> ReportTable | None:
    table = document.table
    if document.reading is None or not table.changed_count:
        return None
    cells, empty = changed_cells(table, _MAX_CHANGES_LISTED), "(empty)"
    lines = tuple(
        Line(str(cell.row + 1), (cell.column, cell.original or empty, cell.current or empty))
        for cell in cells
    )
    note = f"These are the first {len(lines):,} of {table.changed_count:,} changed cells."
    headings = tuple(map(Heading, ("Row", "Column", "Was", "Is now")))
    return ReportTable(
        "Changed cells", headings, lines, (note,) * (table.changed_count > len(lines))
    )


def _column_table(design: Design) -> ReportTable:
    spec, roles = design.spec, {}
    for item in spec.inputs:
        levels = design.terms.levels.get(item.name)
        shape = ["logarithm"] * item.log + [f"powers up to {item.degree}"] * (item.degree > 1)
        roles[item.name] = ", ".join(
            ["Input", *([count(len(levels), "level")] if levels else shape)]
        )
    roles[spec.target or ""] = "Target, logarithm" if spec.log_target else "Target"
    if classes := design.terms.classes:
        roles[classes.name] = (
            f"Target: {quoted(classes.positive)} against {quoted(classes.negative)}"
        )
    kinds = {Kind.NUMBER: "Numbers", Kind.DATE: "Dates", Kind.TEXT: "Categories"}
    lines = (
        Line(name, (kinds[design.table[name].kind], roles.get(name, "Row weights")))
        for name in spec.columns
    )
    return ReportTable("Columns", tuple(map(Heading, ("Column", "Holds", "Role"))), tuple(lines))


def method_facts(result: Result, training_state: TrainingState | None) -> Facts:
    """A line for each option that applies to this fit."""
    spec = result.problem.spec
    values = {
        option.name: getattr(spec, option.name)
        for option in OPTIONS.values()
        if option.owner is ModelSpec and option.applies_to(spec)
    }
    # Texts for values that were chosen from the data, or that changed during the run.
    texts = {name: number(value) for name, value in result.loss_parameters.items()}
    if classes := result.problem.terms.classes:
        texts["positive"] = quoted(classes.positive)
    if choice := spec.cross_validated:
        texts[choice.penalty] = (
            f"{number(choice.strength)}, by {choice.folds}-fold cross-validation"
        )
    if result.is_guess:
        texts["solver"] = "None: placed by hand"
    else:
        texts["solver"] = SOLVERS[result.solver].label_for(spec)
    values["solver"], outcome = result.solver, []
    if training_state is not None:
        plan, step = training_state.plan, training_state.step
        values |= {
            name: getattr(plan.settings, name) for name in SOLVERS[plan.settings.solver].settings
        }
        rates = [number(plan.first_rate) + ", decaying" * isfinite(plan.decay_steps)]
        rates += [f"{number(new)} after step {at:,}" for at, new in plan.settings.rate_changes]
        texts["learning_rate"] = "; ".join(rates)
        texts["batch_size"] = count(plan.batch_size, "row") if plan.is_noisy else "All rows"
        end = f"{count(step, 'step')}, at epoch {number(step / plan.steps_per_epoch)}"
        outcome = [("Outcome", f"{result.status.capitalize()} after {end}")]
    facts = []
    for name, option in OPTIONS.items():
        if name in texts:
            text = texts[name]
        elif name in values:
            text = option.default_text if values[name] is None else option.shown(values[name])
        else:
            continue
        facts.append((_sentence_case(option.label), _sentence_case(text)))
    return [fact for fact in facts if fact[1]] + outcome


def _sentence_case(text: str) -> str:
    return text[:1].upper() + text[1:]


def _hold_out(problem: Problem) -> str:
    validation = problem.spec.validation
    if problem.validation is None:
        return "No rows were held out for validation."
    share, how = percent(validation.fraction), "chosen by hand"
    marks, is_held = problem.design.table.marks, problem.design.states == int(RowState.VALIDATION)
    by_hand = 0 if marks is None else np.count_nonzero(marks[is_held] == int(RowUse.HELD_OUT))
    rows = count(problem.validation.rows, "row")
    if validation.method is HoldOut.FILE and validation.table is not None:
        source = quoted(validation.source) if validation.source else "a second file"
        return f"Validated on {rows} from {source}."
    if by_hand < problem.validation.rows:
        drawn = f"{share} drawn at random with seed {validation.seed}"
        how = drawn if validation.method is HoldOut.RANDOM else f"the last {share}"
        how += f", and {by_hand:,} chosen by hand" * bool(by_hand)
    summary = f"Held out from training: {rows} ({how})."
    if problem.validation.rows > _MAX_ROWS_LISTED or not problem.has_all_rows:
        return summary
    *others, last = (str(row + 1) for row in np.flatnonzero(is_held))
    named = f"They are rows {', '.join(others)} and {last}" if others else f"It is row {last}"
    return f"{summary} {named}."


def _prediction_table(result: Result, document: Document) -> ReportTable | None:
    """The point typed into the Predict tab, if it still suits the model."""
    typed, problem = document.prediction_inputs, result.problem
    if not typed or variable_values(problem.terms, typed) is None:
        return None
    point = {name: typed[name] for name in problem.spec.features}
    found = forecast_one(result, point, document.interval_level, Coverage.of(problem))
    return point_table(found, point, problem.design.table)


def _score_table(result: Result, document: Document) -> ReportTable:
    problem = result.problem
    folds = fold_count(document, problem.qr.rows)
    try:
        crossed = cross_validate(result, folds, problem.spec.validation.seed)
    except FitError as error:
        table = score_table(problem.terms, scores(result), None, result.loss)
        return replace(table, notes=(*table.notes, str(error)))
    return score_table(problem.terms, scores(result), crossed, result.loss)
