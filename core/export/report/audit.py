"""Where the data came from and what was done to it, so that a reader can repeat the fit.

The tip of each line in a table says the same as a sentence.
"""

import numpy as np

from core.arrays import Indices
from core.data.display import full_text
from core.data.formulas.columns import fixed_values
from core.data.formulas.sources import ancestry
from core.data.reading.wording import REASONS
from core.data.table import Kind, Table
from core.model.design.matrix import Design
from core.model.design.rows import RowState
from core.model.problem import Problem
from core.present.row_runs import row_runs
from core.present.table_changes import ChangedCell, changed_cells, changes_line
from core.present.tables.base import Heading, Line, ReportTable
from core.project.document import Document
from core.wording import count, quoted

Facts = list[tuple[str, str]]
# Beyond this many lines a table goes on as row numbers, and beyond so many runs of those, a count.
_MOST_LINES, _MOST_RUNS = 200, 2000
_MOST_COLUMNS, _LONGEST_CELL = 4, 200


def data_facts(document: Document, problem: Problem, source: str | None) -> Facts:
    design, table = problem.design, problem.design.table
    uses = {
        "for training" if problem.validation else "used": problem.qr.rows,
        "for validation": problem.validation.rows if problem.validation else 0,
        "excluded": problem.rows_excluded,
        "skipped": problem.rows_skipped,
    }
    rows = ", ".join(f"{amount:,} {use}" for use, amount in uses.items() if amount) + "."
    if not problem.has_all_rows:
        sample = count(table.row_count, "row")
        rows += f" The fit covers the whole file; plots and checks show a sample of {sample}."
    if document.reading and document.edited:
        changes = changes_line(document.table)
        rows += " The table was changed in Springline after it was read"
        rows += f": {changes}." if changes else "."
    elif document.reading:
        rows += " No cell was changed."
    # The row numbers of a sample are not those of the file.
    is_whole = not document.read_only and problem.has_all_rows
    skipped = np.flatnonzero(design.states == int(RowState.SKIPPED)) if is_whole else np.arange(0)
    facts = [
        ("Source", source or ""),
        ("Rows", rows),
        ("Skipped", _named(skipped)),
        ("Added", _named(table.added_rows) if document.reading else ""),
        ("Weights", design.spec.weights or ""),
        *(("Formula", text) for text in _formulas(design)),
    ]
    return [fact for fact in facts if fact[1]]


def _formulas(design: Design) -> list[str]:
    """The definition of each formula column that the model rests on."""
    texts = []
    for column in map(design.table.__getitem__, ancestry(design.table, design.spec.columns)):
        if column.formula:
            fixed = ", ".join(f"{name} = {value}" for name, value in fixed_values(column))
            texts.append(f"{column.name} = {column.formula}" + f", where {fixed}" * bool(fixed))
    return texts


def excluded_table(document: Document, problem: Problem) -> ReportTable | None:
    """Each excluded row, with the values that the model would have read and the reason."""
    design, table = problem.design, problem.design.table
    rows = np.flatnonzero(design.states == int(RowState.EXCLUDED))
    if document.read_only or not len(rows):
        return None
    names = [name for name in ancestry(table, design.spec.columns) if not table[name].formula]
    names = sorted(names[:_MOST_COLUMNS], key=table.names.index)

    def line(row: int) -> Line:
        values, why = [_cut(full_text(table[name], row)) for name in names], _why(table, row)
        cells = ", ".join(map(" = ".join, zip(names, values, strict=True)))
        return Line(str(row + 1), (*values, why), f"Row {row + 1}: {cells}. {why}.")

    lines = tuple(map(line, rows[:_MOST_LINES].tolist()))
    rest = rows[_MOST_LINES:]
    notes = (f"Also excluded: {row_runs(rest, _MOST_RUNS)}.",) if len(rest) else ()
    return ReportTable("Excluded rows", tuple(map(Heading, ("Row", *names, "Why"))), lines, notes)


def _why(table: Table, row: int) -> str:
    reason = table.reason_of(row)
    return f"It {REASONS[reason]}" if reason else "Excluded by hand"


def change_table(document: Document) -> ReportTable | None:
    table = document.table
    if document.reading is None or not table.changed_count:
        return None
    cells = changed_cells(table, _MOST_LINES)
    lines = tuple(map(_change_line, cells))
    rests = {
        column.name: column.changed_rows[sum(cell.column == column.name for cell in cells) :]
        for column in table.columns
    }
    rests = {name: rows for name, rows in rests.items() if len(rows)}
    notes = tuple(
        f"Also changed in {quoted(name)}: {row_runs(rows, _MOST_RUNS // len(rests) + 1)}."
        for name, rows in rests.items()
    )
    headings = tuple(map(Heading, ("Row", "Column", "Was", "Is now")))
    return ReportTable("Changed cells", headings, lines, notes)


def _change_line(cell: ChangedCell) -> Line:
    row, old, new = str(cell.row + 1), _cut(cell.original), _cut(cell.current)
    sentence = f"Row {row}: {cell.column} was {old}, and is now {new}."
    return Line(row, (cell.column, old, new), sentence)


def _named(rows: Indices) -> str:
    return f"{row_runs(rows, _MOST_RUNS).capitalize()}." if len(rows) else ""


def _cut(text: str) -> str:
    return text[:_LONGEST_CELL] + "…" * (len(text) > _LONGEST_CELL) or "(empty)"


def column_table(design: Design) -> ReportTable:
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
