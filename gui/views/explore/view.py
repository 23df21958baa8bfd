"""The Explore tab: look at the columns, then choose the target or a pair to fit."""

import math
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QHideEvent, QResizeEvent
from PySide6.QtWidgets import QLayout, QMenu, QSizePolicy, QWidget

from core.data.table import Kind, Table
from core.model.design.roles import retargeted, why_no_target, with_only_inputs
from core.model.design.spec import ModelSpec
from core.present.plots.overview import Columns, Overview, Selected, sampling_note
from core.project.sources.opening import GUESSED_TARGET
from core.wording import count, quoted
from gui.app.context import Context, View
from gui.app.view_keys import TAB
from gui.plotting.legend import Entry, Legend
from gui.views.common.latest import Latest
from gui.views.explore.columns import ColumnList
from gui.views.explore.correlation_map import CorrelationMap, shade
from gui.views.explore.matrix import ScatterMatrix, point_marker
from gui.widgets.basics import ElidedLabel, button, column, described, label, literal, row
from gui.widgets.look import Look

# A column's name, or "" for one colour. Without it, the most telling category is chosen.
COLOUR = "explore.colour"
# Show scatter plots of a few columns instead of the map of many.
PLOTS = "explore.plots"
# Which half a narrow presentation shows: "plots" or "columns".
HALF = "explore.half"
# Up to this many cells, the work takes a few milliseconds.
_QUICK_CELLS, _QUICK_COLUMNS = 20_000, 30
_LONGEST_NAME = 20
_GAP, _MOST_PERCENT = 16, 59
_WIDTH_FOR_BOTH = 760


class ExploreTab(View):
    view_keys = ("explore.",)

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        look, session = self.look, self.session
        self._overview = Latest[Overview](self, session.worker, "Describing")
        self._selected = Latest[tuple[Overview, Selected]](self, session.worker, None)
        self._overview.changed.connect(self.invalidate)
        self._selected.changed.connect(self._show_selected)
        session.document_changed.connect(self.invalidate)
        session.selection_changed.connect(self._selection_changed)
        session.opened.connect(self._overview.clear)
        self._selections = 0

        self.columns = ColumnList(look)
        self.matrix, self.map = ScatterMatrix(look), CorrelationMap(look)
        self.columns.chosen.connect(self._predict)
        self.matrix.rows_chosen.connect(session.select)
        for grid in (self.matrix, self.map):
            grid.chosen.connect(self._fit_pair)
        self._title = ElidedLabel(role="title")
        self._advice, self._hint = ElidedLabel(role="muted"), ElidedLabel(role="muted")
        self._note = label(role="muted", wrap=True)
        self._legend = Legend(look)
        self._see_fit = button("See the fit", self._show_fit, "Go to the Fit tab.", "link")
        self._clear = button("Clear", partial(session.select, ()), "Clear the selection.", "link")
        self._switch = button("Scatter plots", partial(session.flip_view, PLOTS), role="link")
        self._colour = button(
            "Colour", lambda: None, "Colour the points by a category.", "link-menu"
        )
        self._colours = QMenu(self._colour)
        self._colours.aboutToShow.connect(self._offer_colours)
        self._colour.setMenu(self._colours)
        self._nothing = label("Plots need a numeric column whose values vary.", "muted", wrap=True)
        self._message = described(label(role="muted", wrap=True), "Why nothing is shown")
        self._resume = button("Continue", self._ask_again, "Finish the work that was stopped.")
        for text in (self._nothing, self._message):
            text.setAlignment(Qt.AlignmentFlag.AlignCenter)
        controls = QWidget(), QWidget()
        controls[0].setLayout(row(self._advice, self._see_fit, None))
        controls[1].setLayout(row(self._hint, self._clear, None, self._switch, self._colour))
        left = column(
            self._title,
            controls[0],
            (self.columns, 1),
            self._note,
            spacing=2,
        )
        right = column(
            controls[1],
            self._legend,
            *((part, 1) for part in (self.matrix, self.map, self._nothing)),
            spacing=3,
        )
        self._body = QWidget()
        self._left, self._right = _half(left), _half(right)
        self._halves = row(self._left, self._right, spacing=_GAP)
        for line in controls:
            line.setVisible(not context.bare)
        self._body.setLayout(self._halves)
        self.setLayout(column((self._message, 1), row(None, self._resume, None), (self._body, 1)))

    def refresh(self) -> None:
        table, spec, work = self.session.table, self.session.document.spec, self._overview
        colour = self.session.document.view.get(COLOUR)
        colour = colour if isinstance(colour, str) else None
        known = work.value.columns if work.value else None

        def job() -> Overview:
            columns = known if known and known.description.table is table else Columns.of(table)
            return Overview.of(columns, spec, colour)

        work.want((table, spec.target, spec.positive, colour), job, quick=_is_small(table))
        overview = work.value if table.row_count and not work.is_stopped else None
        self._body.setVisible(overview is not None)
        self._message.setVisible(overview is None)
        self._resume.setVisible(work.is_stopped)
        if overview is None:
            waiting = "Stopped before it was finished." if work.is_stopped else "Describing…"
            empty = "" if table.row_count else "The table has no rows to describe."
            self._message.setText(empty or work.error or waiting)
            return
        self._show_heading(spec)
        self.columns.show_overview(overview)
        self._share_width()
        self._show_plots(overview, spec)
        self._ask_for_selected()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._share_width()

    def _share_width(self) -> None:
        """The list takes half, or a little more if its names need it."""
        wanted = math.ceil(100 * self.columns.wanted_width / max(1, self.width() - _GAP))
        share = min(max(wanted, 50), _MOST_PERCENT)
        self._halves.setStretch(0, share)
        self._halves.setStretch(1, 100 - share)
        has_both = not self.context.bare or self.width() >= self.look.px(_WIDTH_FOR_BOTH)
        wants_list = self.session.view(HALF, "") == "columns"
        self._left.setVisible(has_both or wants_list)
        self._right.setVisible(has_both or not wants_list)

    def hideEvent(self, event: QHideEvent) -> None:
        super().hideEvent(event)
        self._overview.give_up()
        self._outdated = True

    def _show_heading(self, spec: ModelSpec) -> None:
        target = quoted(spec.target or "")
        is_guess = spec.target is not None and self.session.view(GUESSED_TARGET, "") == spec.target
        is_asking = is_guess or spec.target is None
        self._title.setText("What do you want to predict?" if is_asking else f"Predicting {target}")
        advice = "Click another column to predict that instead."
        if is_asking:
            advice = f"{target} was chosen automatically. Click another column to change it."
        self._advice.setText(advice if spec.target else "Click a column to predict it.")
        self._see_fit.setVisible(spec.target is not None)

    def _show_plots(self, overview: Overview, spec: ModelSpec) -> None:
        is_map = overview.has_more_to_plot and not self.session.view(PLOTS, False)
        is_matrix = bool(overview.plotted) and not is_map
        axes = spec.features[::-1] if self._is_class(spec) else (spec.target or "", *spec.features)
        pair = (axes[0], axes[-1]) if 0 < len(axes) <= 2 else None
        for grid, is_shown in ((self.matrix, is_matrix), (self.map, is_map)):
            grid.show_overview(overview, pair)
            grid.setVisible(is_shown)
        self._nothing.setVisible(not (is_map or is_matrix))
        self._switch.setVisible(overview.has_more_to_plot)
        text, tip = "Correlation map", "Show the correlations of many columns."
        if is_map:
            text, tip = (
                "Scatter plots",
                "Plot the columns that are most correlated with the target.",
            )
        described(self._switch, text, tip).setText(text)
        self._colour.setVisible(is_matrix and bool(overview.columns.categories))
        name = overview.groups.name if overview.groups else "none"
        short = name if len(name) <= _LONGEST_NAME else name[: _LONGEST_NAME - 1] + "…"
        self._colour.setText(literal(f"Colour: {short}"))
        entries = _shades(self.look) if is_map else _groups(self.look, overview) * is_matrix
        self._legend.set_entries(entries)
        self._legend.setVisible(bool(entries))
        self._note.setText(sampling_note(overview, is_map=is_map))
        self._note.setVisible(bool(self._note.text()))

    def _selection_changed(self) -> None:
        self._selections += 1
        if self.isVisible():
            self._ask_for_selected()

    def _ask_for_selected(self) -> None:
        overview, rows = self.columns.overview, self.session.selection
        if overview and len(rows) and overview.columns.description.table is self.session.table:
            self._selected.want(
                (overview, self._selections),
                lambda: (overview, overview.selected(rows)),
                quick=_is_small(self.session.table),
            )
        else:
            self._selected.clear()
        self._show_selected()

    def _show_selected(self) -> None:
        found, rows = self._selected.value, len(self.session.selection)
        selected = found[1] if found and found[0] is self.columns.overview else None
        self.columns.show_selected(selected)
        self.matrix.show_selected(selected)
        hint = "Click a square to fit that pair."
        if self.map.isHidden():
            hint = "Click a plot to fit it. Drag to select rows." * self._nothing.isHidden()
        self._hint.setText(f"{count(rows, 'row')} selected" if rows else hint)
        self._clear.setVisible(bool(rows))

    def _offer_colours(self) -> None:
        self._colours.clear()
        if overview := self.columns.overview:
            for name in ("", *overview.columns.categories):
                choose = partial(self.session.set_view, COLOUR, name)
                action = self._colours.addAction(literal(name or "No colours"), choose)
                action.setCheckable(True)
                action.setChecked(name == (overview.groups.name if overview.groups else ""))

    def _is_class(self, spec: ModelSpec) -> bool:
        """A text target is not on the plots' axes, so a plot stands for its two inputs."""
        table = self.session.table
        return (
            spec.target is not None
            and spec.target in table
            and table[spec.target].kind is Kind.TEXT
        )

    def _predict(self, name: str) -> None:
        table, spec = self.session.table, self.session.document.spec
        if name not in table:
            return
        if name != spec.target and (reason := why_no_target(table, name)):
            self.session.announced.emit(reason)
        else:
            self._use("Change target", retargeted(table, spec, name))

    def _fit_pair(self, up: str, across: str) -> None:
        table, spec = self.session.table, self.session.document.spec
        if not (up in table and across in table):
            return
        if self._is_class(spec):
            spec = with_only_inputs(spec, [across, up])
        elif up == across:
            self._predict(up)
            return
        else:
            spec = with_only_inputs(retargeted(table, spec, up), [across])
        self._use("Fit a pair", spec)
        self._show_fit()

    def _use(self, action: str, spec: ModelSpec) -> None:
        if spec != self.session.document.spec:
            self.session.edit(action, spec=spec)
        self.session.set_view(GUESSED_TARGET, None)

    def _show_fit(self) -> None:
        self.session.set_view(GUESSED_TARGET, None)
        self.session.set_view(TAB, "fit")

    def _ask_again(self) -> None:
        self._overview.give_up()
        self.invalidate()


def _is_small(table: Table) -> bool:
    width = len(table.columns)
    return width <= _QUICK_COLUMNS and width * table.row_count <= _QUICK_CELLS


def _half(layout: QLayout) -> QWidget:
    """Its width does not follow its texts, so a long name cannot move the plots."""
    half = QWidget()
    half.setLayout(layout)
    half.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
    return half


def _groups(look: Look, overview: Overview) -> list[Entry]:
    if overview.groups is None:
        return []
    levels = list(enumerate(overview.groups.labels))
    levels += [(-1, "Missing")] * bool((overview.point_groups < 0).any())
    return [Entry(text, point_marker(look, group, look.px(4))) for group, text in levels]


def _shades(look: Look) -> list[Entry]:
    meanings = (("r = 1: rise together", 1), ("r = −1: one falls as the other rises", -1))
    return [Entry(text, shade(look, r)) for text, r in meanings]
