"""The buttons and menus above the Sampling tab's plots."""

from collections.abc import Mapping
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QBoxLayout, QSizePolicy, QWidget

from core.present.plots.sampling import Study
from core.present.plots.sampling.choices import (
    BIAS,
    FITS,
    INTERVALS,
    ROWS,
    SHOWS,
    SHUFFLE,
    SOURCES,
    TRUTH,
    VARIED,
)
from core.wording import percent
from gui.app.context import Context
from gui.views.sampling import keys
from gui.widgets.basics import button, label, row
from gui.widgets.menus import LiveMenu, MenuButton

_SIZES = (5, 10, 20, 40, 80, 160, 320, 1000)
_GAP = 5
_LEVELS = (0.5, 0.8, 0.9, 0.95, 0.99)


class Controls(QWidget):
    def __init__(self, context: Context) -> None:
        super().__init__()
        self._context, session = context, context.session
        self._session = session
        self._study: Study | None = None
        more = partial(keys.draw_more, session)
        self._draw = (
            button("Draw 1", partial(more, 1), "Draw one more sample, and fit it.", "primary"),
            button("Draw 100", partial(more, 100), "Draw a hundred more samples."),
            button("Clear", partial(keys.clear_samples, session), "Start again with no samples."),
        )
        self._rows_label = label(role="muted")
        self._rows = MenuButton("Rows in a sample", self._fill_rows, "Larger samples vary less.")
        self._show = MenuButton("What to show", self._fill_show, "Choose the question to ask.")
        self._options = MenuButton(
            "Sampling options",
            self._fill_options,
            "Choose where the samples come from and what the chart shows.",
        )
        self._options.show_text("Options")
        self._rows_label.setIndent(8)
        first = row(*self._draw, self._rows_label, self._rows, None, spacing=_GAP)
        second = row(self._show, self._options, spacing=_GAP)
        self._both = row((first, 1), second, spacing=_GAP)
        self._both.setAlignment(second, Qt.AlignmentFlag.AlignLeft)
        self.setLayout(self._both)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def follow(self, study: Study) -> None:
        self._study, show = study, study.choices.show
        wanted = self._session.view(keys.CONTROLS, keys.ALL_CONTROLS)
        for each in self._draw:
            each.setVisible("draw" in wanted)
        for part in (self._rows_label, self._rows):
            part.setVisible("rows" in wanted and show != SHUFFLE)
        self._rows.show_text(f"{study.rows:,}")
        self._show.show_text(SHOWS.get(show, SHOWS[FITS])[0])
        self._show.setVisible("show" in wanted)
        self._options.setVisible("options" in wanted and not self._context.bare)
        self._fit_width()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit_width()

    def _fit_width(self) -> None:
        """Shorten the label if that makes room, and otherwise take two lines."""
        parts = *self._draw, self._rows_label, self._rows, self._show, self._options
        shown = [part for part in parts if not part.isHidden()]
        for text in ("Rows in a sample", "Rows"):
            self._rows_label.setText(text)
            if fits := sum(part.sizeHint().width() + _GAP for part in shown) <= self.width():
                break
        ways = QBoxLayout.Direction
        self._both.setDirection(ways.LeftToRight if fits else ways.TopToBottom)

    def _offer(
        self, menu: LiveMenu, key: str, entries: Mapping[str, tuple[str, str]], now: str
    ) -> None:
        for value, (text, tip) in entries.items():
            menu.entry(text, partial(self._session.set_view, key, value), tip, checked=value == now)

    def _fill_show(self, menu: LiveMenu) -> None:
        self._offer(menu, keys.SHOW, SHOWS, keys.choices_of(self._session).show)

    def _fill_rows(self, menu: LiveMenu) -> None:
        if (study := self._study) is None:
            return
        for size in sorted({*_SIZES, study.usual_rows, study.rows}):
            value = 0 if size == study.usual_rows else size
            text = f"{size:,}" + " (as in the table)" * (size == study.problem.qr.rows)
            choose = partial(self._session.set_view, keys.ROWS, value)
            menu.entry(text, choose, checked=size == study.rows)

    def _fill_options(self, menu: LiveMenu) -> None:
        if (study := self._study) is None:
            return
        session, show, problem = self._session, study.choices.show, study.problem
        if study.has_truth and show != SHUFFLE:
            menu.caption("Draw samples from")
            self._offer(menu, keys.SOURCE, SOURCES, TRUTH if study.truth else ROWS)
        if show == BIAS:
            menu.caption("Vary")
            varied = {key: (text, "") for key, text in VARIED.items()}
            self._offer(menu, keys.VARY, varied, study.varied)
        menu.addSeparator()
        menu.submenu("Coefficient", partial(self._fill_terms, study)).setEnabled(
            len(problem.terms) > 1
        )
        if show in (FITS, INTERVALS):
            menu.submenu("Confidence level", partial(self._fill_levels, study))
        menu.addSeparator()
        menu.entry("Draw 1,000", partial(keys.draw_more, session, 1000))
        menu.entry("Draw 10,000", partial(keys.draw_more, session, 10_000))
        seed = max(study.choices.seed, 0)
        menu.entry(
            f"Use other random numbers (seed {seed + 1})",
            partial(session.set_view, keys.SEED, seed + 1),
            f"The same seed always gives the same samples. These are from seed {seed}.",
        )

    def _fill_terms(self, study: Study, menu: LiveMenu) -> None:
        names = study.problem.terms.names

        def add(name: str) -> None:
            choose = partial(self._session.set_view, keys.TERM, name)
            menu.entry(name, choose, checked=name == names[study.term])

        menu.listing([names[index] for index in study.problem.rank.kept], add)

    def _fill_levels(self, study: Study, menu: LiveMenu) -> None:
        for level in _LEVELS:
            choose = partial(self._session.set_view, keys.LEVEL, level)
            menu.entry(percent(level), choose, checked=level == study.level)
