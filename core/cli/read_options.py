"""The command line's overrides for how a file is read."""

import argparse

from core.data.cells.settings import SETTING_NAMES, column_setting
from core.data.reading import ReadOptions
from core.data.reading.options import ONE_COLUMN

_SEPARATOR_NAMES = {
    "tab": "\t",
    "semicolon": ";",
    "bar": "|",
    "comma": ",",
    "space": " ",
    "wide-space": "  ",
    "one-column": ONE_COLUMN,
    "none": ONE_COLUMN,
    r"\t": "\t",
}
_DECIMAL_NAMES = {"point": ".", "comma": ",", ".": ".", ",": ","}


def add_read_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group(
        "reading the file", "By default, each setting is detected from the file."
    )
    add = group.add_argument
    add("--sheet", metavar="NAME", help="the workbook's sheet, by name or number")
    add("--encoding", metavar="NAME", help="such as utf-8, utf-16 or cp1250")
    add(
        "--separator",
        type=_separator,
        metavar="MARK",
        help="comma, semicolon, tab, bar, space, wide-space, none, or any one character",
    )
    add("--header", action=argparse.BooleanOptionalAction, help="whether a row names the columns")
    add("--skip-rows", type=_row_count, metavar="N", help="rows above the header, empty ones too")
    add("--skip-footer", type=_row_count, metavar="N", help="filled rows below the data")
    add(
        "--doubtful-rows",
        type=str.lower,
        choices=("include", "exclude"),
        help="what to do with rows that may be a summary or another table (default: ask)",
    )
    add("--decimal", type=_decimal, metavar="MARK", help="point or comma")
    add("--day-first", action="store_true", default=None, help="01/02/2024 is 1 February")
    add(
        "--month-first",
        action="store_false",
        default=None,
        dest="day_first",
        help="01/02/2024 is 2 January",
    )
    add(
        "--missing",
        nargs="+",
        action="extend",
        metavar="MARK",
        help="extra codes for a missing value, such as -200",
    )
    add(
        "--column",
        type=_column_setting,
        action="append",
        metavar="COL=HOW",
        help=f"read one column as {', '.join(SETTING_NAMES)}; may be repeated",
    )


def read_options_from(args: argparse.Namespace) -> ReadOptions:
    options = ReadOptions(
        sheet=args.sheet,
        encoding=args.encoding,
        separator=args.separator,
        header=args.header,
        skip_rows=args.skip_rows,
        skip_footer=args.skip_footer,
        decimal=args.decimal,
        day_first=args.day_first,
        missing=tuple(args.missing or ()),
        exclude_doubtful=args.doubtful_rows and args.doubtful_rows == "exclude",
    )
    for name, changes in args.column or ():
        options = options.with_column(name, **changes)
    return options


def _separator(text: str) -> str:
    if len(text) == 1:
        return text
    if (name := text.lower().removesuffix("s")) in _SEPARATOR_NAMES:
        return _SEPARATOR_NAMES[name]
    raise argparse.ArgumentTypeError("give one character, or a name such as tab or space")


def _decimal(text: str) -> str:
    if text.lower() not in _DECIMAL_NAMES:
        raise argparse.ArgumentTypeError("choose point or comma")
    return _DECIMAL_NAMES[text.lower()]


def _row_count(text: str) -> int:
    if not text.isdecimal():
        raise argparse.ArgumentTypeError("give a whole number, 0 or more")
    return int(text)


def _column_setting(text: str) -> tuple[str, dict[str, object]]:
    name, _, how = text.rpartition("=")
    try:
        return name, column_setting(how if name else "")
    except ValueError:
        raise argparse.ArgumentTypeError(
            f"write COL=HOW, with one of {', '.join(SETTING_NAMES)}"
        ) from None
