"""What the user has set up for the picture of a fit: its title, and each column's axis."""

from dataclasses import dataclass, replace


@dataclass(frozen=True)
class ColumnSetup:
    """Empty text and None stand for the automatic choice."""

    column: str
    label: str = ""
    # The ends of its axis, in the column's units; dates are days since 1970.
    low: float | None = None
    high: float | None = None
    # A value of `core.present.plots.dimensions.AxisKind`.
    scale: str = ""
    # The title of the picture while this column is the target.
    title: str = ""


@dataclass(frozen=True)
class Figure:
    """Everything belongs to a column, so nothing carries over to the picture of another."""

    columns: tuple[ColumnSetup, ...] = ()

    def __getitem__(self, name: str) -> ColumnSetup:
        return next((setup for setup in self.columns if setup.column == name), ColumnSetup(name))

    def with_setup(self, setup: ColumnSetup) -> "Figure":
        kept = [
            *self.without(setup.column).columns,
            *[setup] * (setup != ColumnSetup(setup.column)),
        ]
        return Figure(tuple(sorted(kept, key=lambda each: each.column)))

    def without(self, *names: str) -> "Figure":
        return Figure(tuple(setup for setup in self.columns if setup.column not in names))

    def renamed(self, old: str, new: str) -> "Figure":
        return self.without(old).with_setup(replace(self[old], column=new))

    @property
    def scales(self) -> dict[str, str]:
        return {setup.column: setup.scale for setup in self.columns if setup.scale}
