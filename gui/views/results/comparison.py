"""The part of the Results tab that compares the model with a pinned one."""

from dataclasses import dataclass

from PySide6.QtWidgets import QWidget

from core.data.table import Table
from core.errors import FitError
from core.model.design.spec import ModelSpec
from core.model.result import Result
from core.model.selection.comparison import Comparison
from core.present.tables.base import ReportTable
from core.present.tables.comparison import common_rows_note, comparison_tables
from core.project.common_rows import on_common_rows
from core.project.pinned import fit_pinned
from gui.app.context import Context
from gui.widgets.basics import button, column, described, framed, label, row
from gui.widgets.report_table import ReportTableView

COMMON_ROWS = "results.common_rows"
_COMMON = (
    "Compare on common rows",
    "For this comparison, refit both models to the rows that they have in common.",
)
_OWN = "Use all rows", "Give each model every row that it can use."


@dataclass(frozen=True)
class Compared:
    # Why the comparison is missing or partial, or which rows it uses.
    warnings: tuple[str, ...] = ()
    tables: tuple[ReportTable, ...] = ()
    # The text and the tip of the button that changes the rows.
    offer: tuple[str, str] | None = None


def pinned_or_why(table: Table, spec: ModelSpec) -> Result | str:
    try:
        return fit_pinned(table, spec)
    except FitError as error:
        return str(error)


def compare(pinned: Result | str, current: Result, *, common_rows: bool) -> Compared:
    if isinstance(pinned, str):
        return Compared((pinned,))
    comparison = Comparison(pinned, current)
    warnings, offer = comparison.warnings, None
    if comparison.unshared_rows is not None:
        offer = _OWN if common_rows else _COMMON
    if offer and common_rows:
        try:
            comparison = on_common_rows(comparison)
        except FitError as error:
            return Compared((str(error),), offer=offer)
        warnings = (common_rows_note(comparison), *comparison.warnings)
    return Compared(warnings, tuple(comparison_tables(comparison)), offer)


class ComparisonPanel(QWidget):
    def __init__(self, context: Context) -> None:
        super().__init__()
        self.warnings = label(wrap=True)
        self.offer = button("", lambda: context.session.flip_view(COMMON_ROWS))
        self._notice = framed(row((self.warnings, 1), self.offer), "notice", (8, 5))
        self.tables = [ReportTableView(context.look, None) for _ in range(2)]
        for view in self.tables:
            view.copied.connect(context.session.announced)
        self.tables[1].grid.allow_sorting()
        self.setLayout(column(self._notice, *self.tables, spacing=14))

    def show_compared(self, compared: Compared) -> None:
        for index, view in enumerate(self.tables):
            view.show_or_hide(compared.tables[index] if index < len(compared.tables) else None)
        self.warnings.setText("\n".join(compared.warnings))
        if compared.offer:
            described(self.offer, *compared.offer).setText(compared.offer[0])
        self.offer.setVisible(bool(compared.offer))
        self._notice.setVisible(bool(compared.warnings))
        self.setVisible(bool(compared.warnings or compared.tables))
