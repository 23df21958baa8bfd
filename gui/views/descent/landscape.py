"""The loss landscape's card: the choice of weights, and the contour map or the bowl."""

from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QCheckBox, QStackedLayout, QWidget

from core.arrays import Floats
from core.model.equation import weight_symbols
from core.model.estimate import Status
from core.present.plots.landscape import Landscape, default_axes
from core.solvers.remarks import minimised_name
from gui.app.context import Context, View
from gui.app.view_keys import ANSWER_HIDDEN, LANDSCAPE_3D
from gui.plotting.legend import Entry, Legend
from gui.plotting.painting import Marker, Shape, stroke
from gui.plotting.scales import chosen_range
from gui.views.descent.contours import ContourPlot, constraint_pen, unpenalised_marker
from gui.views.descent.enlarge import EnlargeButton
from gui.views.descent.terrain import LandscapeRuns
from gui.widgets.basics import button, column, described, label, row
from gui.widgets.choices import choice, offer

if TYPE_CHECKING:
    from gui.views.descent.bowl import BowlPlot

# In less height, the penalty's shapes leave no room for the star's label or a long legend.
_ROOMY = 380
_HIDDEN = "Hidden: it would give the answer away."
_ARROW_TIP = "The arrow is the negative gradient: the steepest way down from the current weights."
_NARROW = 280
_RANGE_KEY = "landscape.range"
_OTHERS_TIP = "The weights that are not on the axes are held at their best values."
_CONSTRAINT_TIP = (
    "Weights on this line have the same penalty as the star. Of all the weights on or inside it, "
    "the star has the lowest loss: a contour of the loss just touches the line there."
)
_UNPENALISED_TIP = "The lowest point of the loss in this plot, without the penalty."
_SEPARATED_TIP = "The classes are separated, so the loss falls for ever as the weights grow."
_SAMPLED_TIP = (
    "The shape is estimated from a sample of the rows. The minimum is computed from all rows."
)


class LandscapeView(View):
    view_keys = ("landscape.", ANSWER_HIDDEN)

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.terrain: LandscapeRuns | None = None
        # What the axes are. A chosen range holds only for these.
        self._subject: list[object] = []
        self._shown: object = None
        heading = described(
            label("Loss landscape", "heading"),
            "Loss landscape heading",
            "The loss for every pair of values of two weights. Gradient descent moves downhill "
            "on it.",
        )
        self.solid = described(
            QCheckBox("3-D"), "3-D", "Show the landscape as a bowl that you can rotate."
        )
        self.solid.clicked.connect(lambda on: self.session.set_view(LANDSCAPE_3D, on))
        self.contours = ContourPlot(self.look)
        self.contours.picked.connect(self._start_from)
        self.contours.range_chosen.connect(self._remember_range)
        self.recentre = button(
            "Reset view", lambda: self._remember_range([]), "Show the whole run again.", "link"
        )
        # Over the plot, so that the plot keeps its size when the button appears.
        corner = column(row(None, self.recentre), None)
        corner.setContentsMargins(0, self.look.px(6), self.look.px(10), 0)
        self.contours.setLayout(corner)
        self.pickers = [
            choice(name, tip="Which weight this axis shows; the others stay at their best values.")
            for name in ("Horizontal axis weight", "Vertical axis weight")
        ]
        self._picker_row = QWidget()
        self._picker_row.setLayout(row(*((picker, 1) for picker in self.pickers)))
        for place, picker in enumerate(self.pickers):
            picker.setMinimumContentsLength(3)
            picker.activated.connect(lambda index, place=place: self._pick_axis(place, index))
        self.legend = Legend(self.look)
        self._placeholder, self._why = QWidget(), label(role="muted", wrap=True)
        self._why.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._placeholder.setLayout(column(None, self._why, None))
        enlarge = EnlargeButton("Loss landscape", context, LandscapeView)
        self._stack = QStackedLayout()
        self.bowl: BowlPlot | None = None
        self.setLayout(
            column(
                row(heading, None, self.solid, enlarge, spacing=2),
                self._picker_row,
                (self._stack, 1),
                self.legend,
                spacing=2,
            )
        )
        # After setLayout: a stack without a parent would show its first widget as a window.
        self._stack.addWidget(self.contours)
        self._stack.addWidget(self._placeholder)
        if context.bare:
            enlarge.hide()
        self.session.opened.connect(self._forget)

    def refresh(self) -> None:
        # Contours close around the minimum, so they cannot be shown without giving it away.
        is_hidden = self.session.answer_hidden
        self.terrain = terrain = None if is_hidden else self._terrain()
        space, bare = self.session.snapshot.space, self.context.bare
        axes = terrain.landscape.axes if terrain else ()
        is_solid = self.session.view(LANDSCAPE_3D, False) and len(axes) == 2
        self.solid.setChecked(is_solid)
        self.solid.setEnabled(len(axes) == 2)
        self.solid.setVisible(not bare)
        names = space.problem.terms.names if space else ()
        self._show_pickers(axes)
        self._subject = [list(names), list(axes), bool(space and space.scaled)]
        self.contours.show_terrain(terrain)
        if (shown := (self._subject, ends := self._chosen_range())) != self._shown:
            self._shown = shown
            self.contours.show_range(ends)
        plot = self._bowl_of(terrain) if terrain and is_solid else self.contours
        self._stack.setCurrentWidget(plot if terrain else self._placeholder)
        self._why.setText(_HIDDEN if is_hidden else "There is no fit yet.")
        self.recentre.setVisible(self.contours.is_moved and not is_solid and not bare)
        self._show_legend()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._show_legend()

    def _show_legend(self) -> None:
        terrain = self.terrain
        has_penalty = bool(terrain and terrain.landscape.objective.penalty)
        is_crowded = has_penalty and self.height() < self.look.px(_ROOMY)
        self.contours.map.labels_star = not is_crowded
        self.legend.set_entries(self._legend_entries(terrain, is_crowded) if terrain else [])

    def _legend_entries(self, terrain: LandscapeRuns, is_crowded: bool) -> list[Entry]:
        look, landscape, is_solid = self.look, terrain.landscape, self.solid.isChecked()
        objective, star = landscape.objective, Marker(Shape.STAR, look.theme.exact, look.px(7))
        name = ", ".join(landscape.reading()) if is_solid or is_crowded else "minimum"
        has_others = len(landscape.space.problem.terms) > 2
        tip = f"The exact fit, which has the lowest {minimised_name(objective)}."
        entries = [
            Entry(name, star, " ".join([tip, landscape.explanation, *[_OTHERS_TIP] * has_others]))
        ]
        if not landscape.has_minimum:
            entries = [Entry("no minimum", tip=_SEPARATED_TIP)]
        if objective.penalty:
            is_flat = len(landscape.axes) == 2
            pen, tip = (constraint_pen(look), _CONSTRAINT_TIP) if is_flat else (None, "")
            # The Loss card above gives λ, and another line here would squeeze the plot.
            is_short = is_crowded and self.width() < look.px(_NARROW) and not self.context.bare
            name = objective.penalty.kind if is_short else objective.penalty.label
            entries.append(Entry(name, pen, tip))
            if is_flat and not is_solid:
                name = objective.loss.mean_name
                tip = f"The contours show the {name} alone, without the penalty."
                entries.append(Entry(name, stroke(look, look.theme.data, 1.8), tip))
                if landscape.unpenalised is not None:
                    entries.append(Entry("λ = 0", unpenalised_marker(look), _UNPENALISED_TIP))
        if landscape.space.is_sampled:
            entries.append(Entry("(from a sample)", tip=_SAMPLED_TIP))
        if is_crowded:
            return entries
        if terrain.downhill is not None and not is_solid:
            entries.append(Entry("→ downhill", tip=_ARROW_TIP))
        elif not self.context.bare:
            entries.append(Entry("Drag to rotate" if is_solid else "Click to start"))
        if has_others:
            entries.append(Entry("(others fixed)", tip=_OTHERS_TIP))
        return entries

    def _bowl_of(self, terrain: LandscapeRuns) -> "BowlPlot":
        from gui.plotting.scene import Camera
        from gui.views.descent.bowl import BowlPlot

        if self.bowl is None:
            self.bowl = BowlPlot(self.look)
            self.bowl.camera_changed.connect(self._remember_camera)
            self._stack.addWidget(self.bowl)
        stored: list[object] = self.session.view("landscape.camera", [])
        self.bowl.set_camera(Camera.remembered(stored, self.bowl.home))
        self.bowl.show_terrain(terrain)
        return self.bowl

    def _remember_range(self, ends: list[float]) -> None:
        self.session.set_view(_RANGE_KEY, {"axes": self._subject, "ends": ends} if ends else {})

    def _chosen_range(self) -> list[float]:
        return chosen_range(self.session.view(_RANGE_KEY, {}), self._subject) or []

    def _remember_camera(self) -> None:
        if self.bowl is not None:
            self.session.set_view("landscape.camera", self.bowl.camera.as_list())

    def _terrain(self) -> LandscapeRuns | None:
        snapshot = self.session.snapshot
        if snapshot.space is None or snapshot.result is None:
            return None
        size = len(snapshot.space.problem.terms)
        stored: list[int] = self.session.view("landscape.axes", [])
        valid = all(type(axis) is int and 0 <= axis < size for axis in stored)
        axes = (
            tuple(stored)
            if valid and len(stored) == len(set(stored)) == 2
            else default_axes(snapshot.space)
        )
        landscape = self.terrain.landscape if self.terrain else None
        if landscape is None or landscape.space is not snapshot.space or landscape.axes != axes:
            landscape = Landscape(snapshot.space, axes)
        path = downhill = None
        coef = snapshot.result.solution.coef
        if snapshot.training_state is not None:
            path = landscape.path(snapshot.training_state)
        elif snapshot.result.is_guess:
            path = landscape.point(coef)[None]
        if path is not None and snapshot.result.status is not Status.CONVERGED:
            downhill = landscape.downhill(coef)
            downhill = downhill if downhill.any() else None
        comparison_runs = tuple(landscape.path(run) for run in snapshot.comparison_runs)
        return LandscapeRuns(landscape, path, comparison_runs, downhill)

    def _show_pickers(self, axes: tuple[int, ...]) -> None:
        space = self.session.snapshot.space
        terms = space.problem.terms if space else None
        pairs = zip(weight_symbols(terms), terms.names, strict=True) if terms else ()
        names = [f"{symbol}  {name}" for symbol, name in pairs]
        self._picker_row.setVisible(len(names) > 2 and bool(axes) and not self.context.bare)
        for picker, axis in zip(self.pickers, axes, strict=False):
            offer(picker, [(name, index) for index, name in enumerate(names)], axis)

    def _pick_axis(self, place: int, index: int) -> None:
        if self.terrain is not None:
            axes = list(self.terrain.landscape.axes)
            if index in axes:
                axes[axes.index(index)] = axes[place]
            axes[place] = index
            self.session.set_view("landscape.axes", axes)

    def _start_from(self, point: Floats) -> None:
        if self.terrain is None:
            return
        coefficients = self.terrain.landscape.coefficients_at(point)
        if self.session.document.guess is None:
            self.context.player.start_from(coefficients)
        else:
            self.session.adjust(guess=coefficients)

    def _forget(self) -> None:
        self._shown = None
