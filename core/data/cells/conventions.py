"""A column's parsing convention, the user's overrides, and evidence from the rest of the file."""

from dataclasses import dataclass, field

from core.arrays import Floats, Texts
from core.data.cells.dates import DateStyle, Order
from core.data.cells.units import ANY_UNIT
from core.data.table import Column, Kind


@dataclass(frozen=True)
class ColumnOptions:
    """The user's overrides for one column. None means detect it from the cells."""

    name: str
    kind: Kind | None = None
    decimal: str | None = None
    day_first: bool | None = None
    # For the date orders that `day_first` cannot express.
    order: Order | None = None
    first_year: int | None = None
    swapped: bool | None = None
    unit: str | None = None
    minutes_first: bool | None = None
    day_start: int | None = None
    day_length: int | None = None
    dash_is_zero: bool | None = None
    na_is_level: bool | None = None
    merge_spellings: bool | None = None


@dataclass(frozen=True)
class Context:
    """Evidence from the file's layout and its other columns."""

    separator: str | None = None
    decimal: str | None = None
    day_first: bool | None = None
    # Text is quoted and numbers are not, as R writes them.
    quotes_text: bool = False
    # Whether any numeric column uses NA for missing, or a dash for zero.
    uses_na: bool = False
    has_accounting_zeros: bool = False

    @property
    def is_continental(self) -> bool:
        """Whether the file appears to be from a locale with decimal commas."""
        return self.separator == ";" or self.decimal == ","


@dataclass(frozen=True)
class Convention:
    kind: Kind
    decimal: str = "."
    # Numbers in other units are converted to this one, or are missing if that is impossible.
    unit: str = ""
    dash_is_zero: bool = False
    is_time: bool = False
    minutes_first: bool = False
    # Times before the hour `day_start` get `day_length` hours added: 24, or 12 for a 12-hour clock.
    day_start: int = 0
    day_length: int = 24
    dates: DateStyle = field(default_factory=DateStyle)
    na_is_level: bool = False
    keeps_dittos: bool = False
    # (variant, usual spelling) pairs for categories that differ only in case or punctuation.
    respellings: tuple[tuple[str, str], ...] = ()

    @property
    def day_first(self) -> bool:
        return self.dates.order is Order.DAY_FIRST

    def column(self, name: str, values: Floats, texts: Texts | None = None) -> Column:
        return Column(
            name,
            self.kind,
            values,
            texts,
            self.decimal[0],
            self.day_first,
            unit="" if self.unit == ANY_UNIT else self.unit,
            is_time=self.is_time,
            day_start=self.day_start,
            day_length=self.day_length,
        )
