"""Blocks and sources for formats that are already split into cells."""

from collections.abc import Callable, Iterator, Sequence
from itertools import islice

from core.data import limits
from core.data.reading.blocks import Block
from core.data.reading.header import TableStart
from core.data.reading.layout import Layout
from core.data.reading.options import ReadOptions
from core.data.reading.profile import Profile
from core.data.reading.rows import WORD, LiteralRow
from core.data.reading.sources import Source
from core.data.table import distinct_names
from core.errors import ReadError
from core.wording import count

MIN_BLOCK_ROWS = 300
_BLOCK_CELLS = 100_000


def block_height(width: int, options: ReadOptions) -> int:
    skipped = (options.skip_rows or 0) + (options.skip_footer or 0)
    return max(MIN_BLOCK_ROWS, _BLOCK_CELLS // width) + skipped


def in_blocks(
    rows: Iterator[LiteralRow], height: int, width: int, options: ReadOptions
) -> Iterator[tuple[Block, float]]:
    """Yield (block, fraction read). The header is in the first and the footer in the last."""
    step = block_height(width, options)
    current, done = list(islice(rows, step)), 0
    while len(following := list(islice(rows, step))) == step:
        yield Block(current, is_first=not done), done / height
        current, done = following, done + step
    yield Block(current + following, is_first=not done, is_last=True), 1.0


def declared_source(
    format_name: str,
    names: Sequence[str],
    types: str,
    blocks: Callable[[], Iterator[tuple[Block, float]]],
    height: int,
) -> Source:
    """Return a source for a format that declares its column names and types.

    `types` has NUMBER, DATE or WORD for each column. The names are the first row of the first
    block.
    """
    if not (names and height):
        raise ReadError(f"The {format_name} file has no rows of data.")
    layout = Layout(
        separator=None,
        names=tuple(distinct_names(names)),
        header=tuple(names),
        is_named=(True,) * len(names),
        profile=Profile(types),
        top=TableStart(0, 1),
        titles=(),
        has_row_names=False,
    )
    texts = (name for name, cell_type in zip(layout.names, types, strict=True) if cell_type == WORD)
    return Source(layout, blocks, text_columns=tuple(texts), format_name=format_name)


def check_shape(rows: int, columns: int) -> None:
    if columns > limits.MAX_COLUMNS:
        raise ReadError(
            f"The table has more than the limit of {count(limits.MAX_COLUMNS, 'column')}."
        )
    if rows * columns > limits.MAX_DATASET_CELLS:
        raise ReadError(
            f"The table has {count(columns, 'column')} and at least {count(rows, 'row')}, and the "
            f"limit is {limits.MAX_DATASET_CELLS:,} cells. Save fewer variables, or save it as CSV."
        )
