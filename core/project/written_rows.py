"""The cells of new rows as their file has them, to be handed back beside the predictions."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from core.data.cells.batch import as_text
from core.data.reading.blocks import Block, data_rows
from core.data.reading.layout import Layout
from core.data.reading.rows import Row
from core.data.reading.sources import Source

# Text, but for what a workbook holds as a number, a date, a time or a truth value.
Cells = Sequence[object]
_CELLS_AT_ONCE = 20_000
_HEAD_ROWS = 200
_PIECE_LENGTH = 1 << 16


@dataclass(frozen=True, eq=False)
class WrittenRows:
    """Text is kept in whole blocks: a string for each cell would take ten times the memory."""

    layout: Layout
    blocks: tuple[Block, ...]
    # Where the table's columns are among the file's.
    places: tuple[int, ...]

    @classmethod
    def of(cls, source: Source, names: Sequence[str]) -> "WrittenRows":
        place_of = {name: place for place, name in enumerate(source.layout.names)}
        blocks = tuple(piece for block, _ in source.blocks() for piece in _pieces(block))
        return cls(source.layout, blocks, tuple(place_of[name] for name in names))

    @property
    def is_text(self) -> bool:
        return self.layout.separator is not None

    @cached_property
    def head(self) -> list[Row]:
        """The first rows."""
        rows: list[Row] = []
        for block in self.blocks:
            rows += data_rows(block, self.layout)[0][: _HEAD_ROWS - len(rows)]
            if len(rows) == _HEAD_ROWS:
                break
        return [[row[place] for place in self.places] for row in rows]

    def parts(self) -> Iterator[tuple[slice, list[Cells]]]:
        """Some rows of the table at a time, and each column's cells in them."""
        done, step = 0, max(1, _CELLS_AT_ONCE // len(self.layout.names))
        for block in self.blocks:
            rows = data_rows(block, self.layout)[0]
            for start in range(0, len(rows), step):
                columns = list(zip(*rows[start : start + step], strict=True))
                end = done + len(columns[0])
                yield slice(done, end), [columns[place] for place in self.places]
                done = end


def _pieces(block: Block) -> Iterator[Block]:
    """Short blocks are cut into cells faster. Without quotes, every line is a row of its own."""
    text = block.content
    if not isinstance(text, str) or block.is_first or block.is_last or '"' in text:
        yield block
        return
    start = 0
    while start < len(text):
        end = text.find("\n", start + _PIECE_LENGTH) + 1 or len(text)
        yield Block(text[start:end])
        start = end


def cell_text(cell: object, decimal: str = ".") -> str:
    if isinstance(cell, float):
        # `as_text` gives the same digits, but takes several times as long.
        return repr(cell).removesuffix(".0").replace(".", decimal)
    return str(cell).upper() if isinstance(cell, bool) else as_text(cell)
