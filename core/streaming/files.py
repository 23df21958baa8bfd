"""One or more files as a sequence of chunks, each of which any process can parse by itself."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import count
from pathlib import Path
from typing import Protocol, TypeVar

import numpy as np

from core.data.cells.forms import CellFormat
from core.data.cells.tally import Tally
from core.data.formulas.chunks import ChunkFormulas
from core.data.reading import ReadOptions
from core.data.reading.blocks import Block, Parsed, Plan, parse_block
from core.data.reading.formats import open_source, reading_errors
from core.data.reading.scan import Scan
from core.data.reading.sources import Bookmark
from core.data.table import Column, NameIndex, Table
from core.errors import ReadError
from core.messages import Message
from core.parallel import map_ordered, one_blas_thread
from core.progress import report
from core.wording import listed, quoted

Answer = TypeVar("Answer")
# The name of each of the table's columns, and its place in one file.
Places = tuple[tuple[str, int | None], ...]


@dataclass(frozen=True, eq=False)
class FileChunk:
    block: Block | Bookmark
    plan: Plan
    places: Places
    # Which of the files it is from, and which of all their chunks it is.
    file: int
    number: int
    # The share of all the files' bytes that it holds.
    share: float
    # Known after the first pass: the rows of data before it in all the files, and its own.
    first_row: int = 0
    rows: int = 0
    formulas: ChunkFormulas | None = None

    def parse(self) -> Parsed:
        if isinstance(self.block, Block):
            return parse_block(self.block, self.plan)
        with reading_errors(self.block.path):
            return parse_block(self.block.read(), self.plan)

    def table(self) -> Table:
        return self.formulas.added_to(self.sources()) if self.formulas else self.sources()

    def sources(self) -> Table:
        """The columns that the file has."""
        return arranged(self.parse().table.data_only().columns, self.places)


class Runner(Protocol):
    """Does `work` on each chunk, and gives the answers in order."""

    def __call__(
        self, work: Callable[[FileChunk], Answer], chunks: Iterable[FileChunk], /
    ) -> Iterator[Answer]: ...


class Files:
    """Columns take their names and order from the first file."""

    def __init__(self, paths: Sequence[Path], options: ReadOptions) -> None:
        self.paths = [path.absolute() for path in paths]
        self.scans = [self._open(path, options) for path in paths]
        self._stamps = [_stamp(path) for path in self.paths]
        self.places = [self._match(file) for file in range(len(paths))]
        self.size = sum(size for size, _ in self._stamps)
        # Without a cluster, threads of this process do the work.
        self.cluster: Runner | None = None

    def _open(self, path: Path, options: ReadOptions) -> Scan:
        try:
            return Scan(open_source(path, options), options)
        except ReadError as error:
            if len(self.paths) == 1:
                raise
            raise ReadError(f"In {quoted(path.name)}: {error}") from error

    def located(self, file: int, row_number: Callable[[int], int], message: Message) -> Message:
        """`message` with its rows renumbered, and with its file's name if there are several."""
        values = {**message.values, **({"file": self.name(file)} if len(self.paths) > 1 else {})}
        return replace(message, values=values, rows=tuple(map(row_number, message.rows)))

    def name(self, file: int) -> str:
        path = self.paths[file]
        is_shared = sum(other.name == path.name for other in self.paths) > 1
        return quoted(str(path) if is_shared else path.name)

    def first_pass(self, work: Callable[[FileChunk], Answer]) -> Iterator[tuple[FileChunk, Answer]]:
        """Find the chunks while working on them."""
        found: list[FileChunk] = []

        def chunks() -> Iterator[FileChunk]:
            for chunk in self._find_chunks():
                found.append(self._bookmarked(chunk))
                yield found[-1] if self.cluster else chunk

        done = 0.0
        for index, answer in enumerate(self._run(work, chunks())):
            report("Reading", min(1.0, done := done + found[index].share))
            yield found[index], answer

    def each(
        self, work: Callable[[FileChunk], Answer], chunks: Sequence[FileChunk], task: str | None
    ) -> Iterator[Answer]:
        """A later pass. Without a `task`, it leaves reporting progress to its caller."""
        for done, answer in enumerate(self._run(work, chunks)):
            if task is not None:
                report(task, (done + 1) / len(chunks))
            yield answer

    def _run(
        self, work: Callable[[FileChunk], Answer], chunks: Iterable[FileChunk]
    ) -> Iterator[Answer]:
        self._check_unchanged()
        with one_blas_thread():
            yield from (self.cluster or map_ordered)(work, chunks)
        self._check_unchanged()

    def _check_unchanged(self) -> None:
        for path, stamp in zip(self.paths, self._stamps, strict=True):
            if _stamp(path) != stamp:
                raise ReadError(
                    f"{quoted(path.name)} has changed since it was opened. Open it again."
                )

    def _find_chunks(self) -> Iterator[FileChunk]:
        numbers = count()
        for file, scan in enumerate(self.scans):
            reached, share = 0.0, self._stamps[file][0] / self.size
            with reading_errors(self.paths[file]):
                for block, fraction in scan.blocks():
                    own, reached = (fraction - reached) * share, fraction
                    yield FileChunk(block, scan.plan, self.places[file], file, next(numbers), own)

    def _bookmarked(self, chunk: FileChunk) -> FileChunk:
        """A workbook has no encoding, and stays in memory."""
        encoding = self.scans[chunk.file].source.encoding
        if encoding is None or isinstance(chunk.block, Bookmark):
            return chunk
        return replace(chunk, block=Bookmark.of(chunk.block, self.paths[chunk.file], encoding))

    def _match(self, file: int) -> Places:
        first, own = (self.scans[each].source.layout for each in (0, file))
        # Beside a header, a column without a name is padding or row names, and may be absent.
        wanted, offered = (
            [n for n, named in zip(x.names, x.is_named, strict=True) if named or not x.header]
            for x in (first, own)
        )
        index = NameIndex(own.names)
        matched = {name: index.place(name) for name in first.names}
        taken = set(matched.values())
        lacking = [name for name in wanted if matched[name] is None]
        extra = [name for name in offered if index.place(name) not in taken]
        if lacking or extra:
            faults = [f"lacks {listed(lacking)}"] * bool(lacking)
            faults += [f"also has {listed(extra)}"] * bool(extra)
            raise ReadError(
                f"The files must have the same columns. Compared with {self.name(0)}, "
                f"{self.name(file)} {' and '.join(faults)}."
            )
        return tuple(matched.items())

    def settle(self) -> bool:
        """Decide how to read each column, from all files. False if the pass must be repeated."""
        if len(self.scans) > 1:
            for column in zip(*self.places, strict=True):
                places = {f: place for f, (_, place) in enumerate(column) if place is not None}
                self._share_evidence(column[0][0], places)
        summaries = [scan.plan.summaries for scan in self.scans]
        settled = [scan.settle() for scan in self.scans]
        return all(settled) and summaries == [scan.plan.summaries for scan in self.scans]

    def _share_evidence(self, name: str, places: dict[int, int]) -> None:
        """Pool evidence on a column. A file keeps its own proven decimal mark or date order."""
        tallies = {file: self.scans[file].tallies[place] for file, place in places.items()}
        if not any(self.scans[file].overrides[place].kind for file, place in places.items()):
            self._check_agreement(name, tallies)
        pooled: dict[str | None, Tally] = {}
        for file, tally in tallies.items():
            separator = self.scans[file].source.layout.separator
            pooled[separator] = pooled.get(separator, Tally()) + tally
        whole = sum(tallies.values(), Tally())
        for file, place in places.items():
            scan, own = self.scans[file], tallies[file]
            is_proven = own.decimal or own.day_first is not None
            scan.tallies[place] = whole.spelled_as(
                own if is_proven else pooled[scan.source.layout.separator]
            )

    def _check_agreement(self, name: str, tallies: dict[int, Tally]) -> None:
        found = {_content(tally): file for file, tally in tallies.items() if tally.filled}
        if len(found) > 1:
            holds = " but ".join(f"{what} in {self.name(file)}" for what, file in found.items())
            raise ReadError(
                f"The files disagree: {quoted(name)} holds {holds}. "
                f"Correct it, or choose one kind with --column {name}=KIND."
            )


def _content(tally: Tally) -> str:
    numbers, dates = tally.numbers + tally.counts[CellFormat.TIME], tally.counts[CellFormat.DATE]
    return "dates" if dates > numbers else "numbers" if numbers else "text"


def arranged(columns: Sequence[Column], places: Places) -> Table:
    """One file's columns under the table's names, and in its order."""
    empty = partial(Column.of_numbers, values=np.full(len(columns[0]), np.nan))
    return Table(
        tuple(
            empty(name) if place is None else replace(columns[place], name=name)
            for name, place in places
        )
    )


def _stamp(path: Path) -> tuple[int, int]:
    with reading_errors(path):
        facts = path.stat()
    return facts.st_size, facts.st_mtime_ns
