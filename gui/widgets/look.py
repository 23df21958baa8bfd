"""Colours and sizes. The window, a presentation and an export each have their own `Look`."""

import re
import tomllib
from dataclasses import dataclass
from functools import cache
from importlib import resources
from pathlib import Path
from string import Template

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QColor, QFont, QGuiApplication, QPalette, QPen

_FOLDER = resources.files("resources") / "themes"


@dataclass(frozen=True)
class Theme:
    """Named colours. `data`, `validation`, `fit` and `exact` mean the same in every plot."""

    name: str
    dark: bool
    window: str
    card: str
    border: str
    text: str
    muted: str
    grid: str
    hover: str
    accent: str
    on_accent: str
    selection: str
    notice: str
    warning: str
    error: str
    data: str
    validation: str
    fit: str
    exact: str
    residual: str
    comparison_runs: list[str]
    # For the levels of a category.
    groups: list[str]

    @property
    def disabled(self) -> str:
        return blend(self.card, self.muted, 0.5).name()

    def comparison(self, index: int) -> str:
        return self.comparison_runs[index % len(self.comparison_runs)]

    def group(self, index: int) -> str:
        return self.groups[index % len(self.groups)]


@cache
def load_theme(name: str) -> Theme:
    """Load the theme "light", "dark" or "contrast"."""
    return Theme(name, **tomllib.loads((_FOLDER / "themes.toml").read_text("utf-8"))[name])


def blend(base: str, top: str, fraction: float) -> QColor:
    a, b = QColor(base), QColor(top)
    channels = ((a.red(), b.red()), (a.green(), b.green()), (a.blue(), b.blue()))
    return QColor(*(round(low + fraction * (high - low)) for low, high in channels))


def translucent(colour: str, opacity: float) -> QColor:
    faded = QColor(colour)
    faded.setAlphaF(opacity)
    return faded


@cache
def _font(pixels: int, bold: bool) -> QFont:
    font = QFont(QGuiApplication.font())
    font.setPixelSize(pixels)
    font.setWeight(QFont.Weight.DemiBold if bold else QFont.Weight.Normal)
    return font


class Look(QObject):
    changed = Signal()

    def __init__(self, theme: str = "light", zoom: float = 1.0, parent: QObject | None = None):
        super().__init__(parent)
        self.theme = load_theme(theme)
        self.zoom = zoom

    def set(self, theme: str | None = None, zoom: float | None = None) -> None:
        new = (load_theme(theme) if theme else self.theme, zoom or self.zoom)
        if new != (self.theme, self.zoom):
            self.theme, self.zoom = new
            self.changed.emit()

    def px(self, length: float) -> int:
        """Scale a length in pixels by the zoom."""
        return round(length * self.zoom)

    def font(self, size: float = 12, *, bold: bool = False) -> QFont:
        return QFont(_font(self.px(size), bold))

    def pen(
        self, colour: str | QColor, width: float = 1.0, style: Qt.PenStyle = Qt.PenStyle.SolidLine
    ) -> QPen:
        """A cosmetic pen: its width is in screen pixels, whatever a plot's scale."""
        pen = QPen(QColor(colour), width * self.zoom, style)
        pen.setCosmetic(True)
        if style is Qt.PenStyle.SolidLine:
            pen.setCapStyle(Qt.PenCapStyle.RoundCap)
        return pen

    def style_sheet(self) -> str:
        theme = self.theme
        sheet = (_FOLDER / "style.qss").read_text("utf-8")
        return Template(
            re.sub(r"(\d+)px", lambda m: f"{max(1, self.px(int(m[1])))}px", sheet)
        ).substitute(
            vars(theme),
            disabled=theme.disabled,
            panel=blend(theme.card, theme.hover, 0.6).name(),
            success=blend(theme.exact, theme.text, 0.25).name(),
            chip_border=blend(theme.selection, theme.accent, 0.35).name(),
            folder=Path(str(_FOLDER)).as_posix(),
            shade="dark" if theme.dark else "light",
        )

    def palette(self) -> QPalette:
        theme, role = self.theme, QPalette.ColorRole
        palette = QPalette(QColor(theme.card), QColor(theme.card))
        for colour, roles in (
            (theme.text, (role.WindowText, role.Text, role.ButtonText, role.HighlightedText)),
            (theme.card, (role.Window, role.Base, role.Button)),
            (theme.hover, (role.AlternateBase,)),
            (theme.selection, (role.Highlight,)),
            (theme.accent, (role.Link, role.LinkVisited, role.Accent)),
            (theme.muted, (role.PlaceholderText,)),
        ):
            for each in roles:
                palette.setColor(each, QColor(colour))
        return palette
