"""How one column is read, what the user says about that, and what the rest of the file shows."""

from dataclasses import dataclass, field

from core.arrays import Floats, Texts
from core.data.cells.dates import DateStyle, Order
from core.data.cells.units import ANY_UNIT
from core.data.table import Column, Kind


@dataclass(frozen=True)
class ColumnOptions:
    """What the user says about one column. None leaves the choice to the cells."""

    name: str
    kind: Kind | None = None
    decimal: str | None = None
    day_first: bool | None = None
    # For the orders that `day_first` cannot name.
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
    """What the file's layout and its other columns suggest."""

    separator: str | None = None
    decimal: str | None = None
    day_first: bool | None = None
    # Text stands in quotes and numbers do not, as R writes them.
    quotes_text: bool = False
    # A column of numbers has NA for a missing value, or a dash for zero.
    uses_na: bool = False
    has_accounting_zeros: bool = False

    @property
    def is_continental(self) -> bool:
        """Whether the file comes from where decimal commas are usual."""
        return self.separator == ";" or self.decimal == ","


@dataclass(frozen=True)
class Convention:
    kind: Kind
    decimal: str = "."
    # Numbers in another unit are converted to this one or, failing that, count as missing.
    unit: str = ""
    dash_is_zero: bool = False
    is_time: bool = False
    minutes_first: bool = False
    # Times before this hour come a day later or, on a 12-hour clock, half a day.
    day_start: int = 0
    day_length: int = 24
    dates: DateStyle = field(default_factory=DateStyle)
    na_is_level: bool = False
    keeps_dittos: bool = False
    # Words that differ from a more usual spelling only in letter case or the like, each with it.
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
