"""Keep a file's text, to recover the original cell text on demand."""

import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial

from core.data.cells.marks import GUARD, unguarded
from core.data.reading.blocks import Block, block_rows
from core.data.reading.layout import Layout
from core.data.written import Written, pack
from core.progress import report

_PIECE_LENGTH = 1 << 16


class Originals:
    """Lazily splits the stored blocks into packed columns."""

    def __init__(self, layout: Layout, blocks: Callable[[], Iterable[Block]]) -> None:
        self._layout = layout
        self._blocks: Callable[[], Iterable[Block]] | None = blocks
        self._columns: list[bytes] = []
        self._lock = threading.Lock()

    def column(self, position: int) -> Written:
        return Written(partial(self._packed, position))

    def _packed(self, position: int) -> bytes:
        with self._lock:
            if self._blocks is not None:
                self._columns, self._blocks = self._split(self._blocks()), None
        return self._columns[position]

    def _split(self, blocks: Iterable[Block]) -> list[bytes]:
        parts: list[list[bytes]] = [[] for _ in self._layout.names]
        for piece in (piece for block in blocks for piece in _pieces(block)):
            report("Reading")
            columns = zip(*block_rows(piece, self._layout).rows, strict=True)
            for part, cells in zip(parts, columns, strict=False):
                part.append(self._pack(cells))
        return [b"".join(parts.pop(0)) for _ in self._layout.names]

    def _pack(self, cells: Sequence[object]) -> bytes:
        data = pack(cells)
        if self._layout.separator is not None and GUARD.encode() in data:
            return pack([unguarded(str(cell)) for cell in cells])
        return data


def _pieces(block: Block) -> Iterator[Block]:
    """Yield smaller blocks, which split faster. This is safe only without quotes."""
    text = block.content
    if not isinstance(text, str) or block.is_first or '"' in text:
        yield block
        return
    start = 0
    while start < len(text):
        end = text.find("\n", start + _PIECE_LENGTH) + 1 or len(text)
        yield Block(text[start:end])
        start = end
