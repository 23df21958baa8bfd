"""Which files `springline fit` reads, and whether in memory, streamed or on a cluster."""

import argparse
import glob
import math
import re
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

from core.cli.fit_options import choices_from, completed, document_from
from core.cli.read_options import read_options_from
from core.data import limits
from core.errors import ReadError, SpringlineError
from core.project.document import Document
from core.project.sources.large_files import surveyed
from core.project.sources.opening import is_project
from core.solvers.plan import ROW_SOLVERS
from core.streaming.files import Files
from core.wording import quoted


def add_stream_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("large files").add_argument
    add(
        "--stream",
        action="store_true",
        help=f"never hold all the rows (default: from {limits.STREAMED_BYTES / 1e6:.0f} MB)",
    )
    add("--scheduler", metavar="local|ADDRESS", help="run on a Dask cluster")
    add(
        "--workers",
        type=int,
        metavar="N",
        help="for --scheduler local (default: one for each core)",
    )


@contextmanager
def opened(args: argparse.Namespace) -> Iterator[Document]:
    """The document to fit. A cluster lasts as long as the context."""
    paths = expanded(args.files)
    is_forced = args.stream or args.scheduler is not None
    _check(args, paths, is_forced=is_forced)
    size = sum(path.stat().st_size for path in paths if path.is_file())
    # Cross-validation and the bootstrap need the rows in memory, so load any file that fits.
    resamples = getattr(args, "bootstrap", None)
    most = limits.MAX_FILE_BYTES if args.cross_validate or resamples else limits.STREAMED_BYTES
    streams = is_forced or (size >= most and not is_project(paths[0]))
    if streams and args.cross_validate:
        raise SpringlineError("Cross-validation needs all the rows in memory. Use --validation.")
    if streams and resamples:
        raise SpringlineError("The bootstrap needs all the rows in memory. Use --robust-errors.")
    if len(paths) == 1 and not streams:
        yield document_from(paths[0], args, keeps_text=False)
        return
    with ExitStack() as stack:
        files = Files(paths, read_options_from(args))
        if args.scheduler is not None:
            from core.streaming.cluster import connected

            stack.enter_context(connected(args.scheduler, args.workers)).take_on(files)
        choices = choices_from(args)
        document = surveyed(files, choices.applied_to, 0 if streams else math.inf, choices.formulas)
        yield completed(document, args)


def expanded(words: Sequence[str]) -> list[Path]:
    """Patterns are expanded here too, because not every shell does it."""
    paths: list[Path] = []
    for word in words:
        if Path(word).exists() or not re.search(r"[*?[]", word):
            paths.append(Path(word))
        elif matches := glob.glob(word, recursive=True):  # noqa: PTH207
            paths += map(Path, sorted(matches))
        else:
            raise ReadError(f"There is no file that matches {quoted(word)}.")
    seen: set[Path] = set()
    for path in paths:
        if path.resolve() in seen:
            raise ReadError(f"{quoted(str(path))} is named twice, so its rows would count twice.")
        seen.add(path.resolve())
    return paths


def _check(args: argparse.Namespace, paths: Sequence[Path], *, is_forced: bool) -> None:
    if args.workers is not None and (args.scheduler != "local" or args.workers < 1):
        raise SpringlineError("--workers takes a number, 1 or more, and needs --scheduler local.")
    if args.scheduler is not None and args.solver in ROW_SOLVERS:
        raise SpringlineError(
            f"The {args.solver} solver takes the rows one after another, so a cluster cannot share "
            "its work. Use qr or batch, or leave --scheduler out."
        )
    if (is_forced or len(paths) > 1) and (project := next(filter(is_project, paths), None)):
        raise ReadError(
            f"{quoted(project.name)} is a project. Fit it alone, without --stream or --scheduler."
        )
