"""Text from a file or the clipboard, as a layout and blocks of complete lines."""

import io
import re
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import IO, TextIO

from core.data import limits
from core.data.cells.marks import DITTO_MARKS
from core.data.reading.blocks import Block
from core.data.reading.encodings import choose_encoding, open_text
from core.data.reading.layout import Layout
from core.data.reading.options import ReadOptions
from core.data.reading.separators import layout_of_text
from core.errors import ReadError

HEAD_LENGTH = 1 << 16
BLOCK_LENGTH = 1 << 22
_HEAD_LINES = 100
_LONG_LINE = 12_000
_LINES_NEAR_GAP = 5
_LONGEST_QUOTE_IN_LINES = 200
TASK = "Reading"


@dataclass(frozen=True)
class Source:
    layout: Layout
    # Each call restarts from the top and yields (block, fraction read).
    blocks: Callable[[], Iterator[tuple[Block, float]]]
    encoding: str | None = None
    sheets: tuple[str, ...] = ()
    sheet: str | None = None
    # "Stata", "SPSS" or "ARFF": formats that declare their column names and types.
    format_name: str = ""
    # The columns that the file declares as categorical or text.
    text_columns: tuple[str, ...] = ()
    # A sheet's hidden rows, as zero-based sheet rows.
    hidden_rows: tuple[int, ...] = ()
    # Used instead of `encoding` when blocks hold rows: for ARFF, and Stata before version 14.
    cell_encoding: str | None = None
    # Whether the encoding is a legacy code page that the user did not name.
    encoding_is_assumed: bool = False


@dataclass(frozen=True)
class Bookmark:
    """A block's location in a file, from which another process can read it again."""

    path: Path
    encoding: str
    empty: Block
    length: int

    @classmethod
    def of(cls, block: Block, path: Path, encoding: str) -> "Bookmark":
        return cls(path, encoding, replace(block, content=""), len(block.content))

    def read(self) -> Block:
        position, skipped = self.empty.start
        # Lenient decoding is safe: the pass that made the bookmark already checked these bytes.
        with open_text(self.path, self.encoding, is_assumed=True) as file:
            file.seek(position)
            return replace(self.empty, content=file.read(skipped + self.length)[skipped:])


def file_source(path: Path, options: ReadOptions) -> Source:
    encoding, is_assumed = choose_encoding(path, options.encoding)
    source = _source(lambda: open_text(path, encoding, is_assumed=is_assumed), options)
    return replace(source, encoding=encoding, encoding_is_assumed=is_assumed)


def text_source(text: str, options: ReadOptions) -> Source:
    data = text.encode(errors="replace")
    return _source(lambda: io.TextIOWrapper(io.BytesIO(data), "utf-8"), options)


def _source(opener: Callable[[], AbstractContextManager[TextIO]], options: ReadOptions) -> Source:
    def blocks() -> Iterator[tuple[Block, float]]:
        with opener() as file:
            size = file.buffer.seek(0, io.SEEK_END)
            file.buffer.seek(0)
            for block in _blocks(file, options):
                yield block, file.buffer.tell() / max(1, size)

    head, _ = next(blocks())
    return Source(layout_of_text(str(head.content), options), blocks)


def _blocks(file: IO[str], options: ReadOptions) -> Iterator[Block]:
    """Yield the blocks. The first and last, which hold the header and footer, are short."""
    marked = _read_lines(file, HEAD_LENGTH)
    head = marked.removeprefix("\ufeff")
    start = (0, len(marked) - len(head))
    while head.count("\n") < _HEAD_LINES * (len(head) < BLOCK_LENGTH) + (options.skip_rows or 0):
        if not (more := _read_lines(file, max(HEAD_LENGTH, len(head) // 2))):
            break
        head += more
    tail_length = HEAD_LENGTH + 1000 * (options.skip_footer or 0)
    # Each column of each block has a fixed cost, so a very wide table gets longer blocks.
    line_length = len(head) // max(1, head.count("\n"))
    length = max(tail_length, BLOCK_LENGTH * min(4, 1 + line_length // _LONG_LINE))
    current, is_first = head, True
    while True:
        position = file.tell()
        following = _read_lines(file, length)
        if len(following) < tail_length:
            break
        moved = _ditto_lines(following, _rows_under_gap(current, following))
        if moved == len(following):
            current += following
            continue
        yield Block(current + following[:moved], is_first, start=start)
        current, is_first, start = following[moved:], False, (position, moved)
    # Strip the DOS end-of-file character.
    current = (current + following).rstrip("\x1a")
    cut = current.rfind("\n", 0, max(0, len(current) - tail_length)) + 1
    cut = _ditto_lines(current, cut + _rows_under_gap(current[:cut], current[cut:]))
    if 0 < cut < len(current) and not is_first and current.count('"', 0, cut) % 2 == 0:
        yield Block(current[:cut], start=start)
        current, start = current[cut:], (start[0], start[1] + cut)
    yield Block(current, is_first, is_last=True, start=start)


def _rows_under_gap(before: str, after: str) -> int:
    """Return how much of `after` to add to a block that ends just below a blank line.

    A second table may start there, and its header is recognised by the rows under it.
    """
    last_lines = before[-HEAD_LENGTH:].rsplit("\n", _LINES_NEAR_GAP + 1)[1:-1]
    if all(line.strip(",;|\t ") for line in last_lines):
        return 0
    moved = "".join(line + "\n" for line in after[:HEAD_LENGTH].split("\n", _LINES_NEAR_GAP)[:-1])
    return len(moved) if len(moved) < len(after) and moved.count('"') % 2 == 0 else 0


def _ditto_lines(text: str, start: int) -> int:
    """Return the end of the ditto-mark lines from `start`. They need the line above them."""
    while start < len(text):
        end = text.find("\n", start) + 1 or len(text)
        if DITTO_MARKS.isdisjoint(re.split(r"[,;|\s]+", text[start:end].replace('""""', '"'))):
            break
        start = end
    return start


def _read_lines(file: IO[str], length: int) -> str:
    """Read at least `length` characters, up to a line end that is outside quotes."""
    text = file.read(length) + read_line(file)
    if '"' in text and text.count('"') % 2:
        for _ in range(_LONGEST_QUOTE_IN_LINES):
            text += (line := read_line(file))
            if line.count('"') % 2:
                break
    return text


def read_line(file: IO[str]) -> str:
    line = file.readline(limits.MAX_LINE_LENGTH)
    if len(line) >= limits.MAX_LINE_LENGTH:
        raise ReadError(
            f"A line is longer than the limit of {limits.MAX_LINE_LENGTH:,} characters."
        )
    return line
