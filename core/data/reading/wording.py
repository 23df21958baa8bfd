"""The English text of the reader's notes, questions and choices."""

from collections.abc import Iterable

from core.data.notes import Note
from core.data.table import Reason
from core.messages import Message, worded
from core.wording import listed

_MAX_OF_ONE_CODE = 5

# Why a row is excluded, to follow "because it …" or "each …".
REASONS = {
    Reason.SUM: "is a total of other rows",
    Reason.MEAN: "is the mean of other rows",
    Reason.MEDIAN: "is the median of other rows",
    Reason.DEVIATION: "is the standard deviation, variance or standard error of other rows",
    Reason.MINIMUM: "is the minimum of other rows",
    Reason.MAXIMUM: "is the maximum of other rows",
    Reason.RANGE: "is the range of other rows",
    Reason.COUNT: "is the count of other rows",
    Reason.STATISTIC: "is a statistic next to the totals",
    Reason.NOTE: "is a note",
    Reason.HEADER: "repeats the header",
    Reason.UNITS: "describes the columns",
    Reason.OTHER_TABLE: "belongs to another table",
    Reason.UNPLACED: "has too many or too few cells to match the columns",
    Reason.REQUESTED: "was marked as not data",
    Reason.POSSIBLE_SUMMARY: "may be a summary of other rows",
    Reason.POSSIBLE_TABLE: "may belong to another table",
}

_SENTENCES = {
    # The file
    "stored": "{text}",
    "other_sheets": "Read the sheet {sheet:quoted}. There is also {others:quoted}.",
    "hidden_rows": (
        "The sheet has {count:hidden row} ({rows} of the sheet). Hidden rows are read too."
    ),
    "encoding_assumed": (
        "The file does not state its encoding, so it was read as {encoding}. If letters look "
        "wrong, choose another encoding."
    ),
    "no_stored_values": (
        "No values are stored in {column}. If the cells are formulas, open the workbook in a "
        "spreadsheet and save it again."
    ),
    "titles": "Skipped {count:row} above the table ({cell:quoted}).",
    "row_names": "The header has one name too few, so the first column was read as row names.",
    "few_names": (
        "The header has fewer names than the rows have cells. The names were given to the first "
        "columns."
    ),
    "sideways": "The rows look like variables. Springline needs each variable in a column.",
    "read_as_names": "The first row was read as column names.",
    "read_as_data": "The first row was read as data.",
    "one_number": "{cell:quoted} was read as one number.",
    "declared_missing": "Read {codes:quoted} as missing, because the lines above the table say so.",
    "possible_code": (
        "In {columns:quoted}, {cell:quoted} was read as a number, but it is far from the other "
        "values. It may be a code for a missing value."
    ),
    "as_in_table": "Read {column} in the same way as in the training data.",
    "columns_in_order": "There is no header, so the columns were read as {names:quoted}.",
    # Rows
    "excluded_row": "Excluded {rows} ({cell:quoted}), which {why}.",
    "excluded_rows": "Excluded {rows}. Each {why}.",
    "namesake": "In {rows}, the label suggests a summary, but the numbers show that it is data.",
    "short_rows": "Too few cells in {rows}. The last columns were left empty.",
    "joined_rows": "Text in {rows} contains the separator, and was kept in one cell.",
    "overflow": "Extra cells in {rows} were put in a new column.",
    "doubtful_summary": "Is {cell:quoted} data, or a summary of other rows? See {rows}.",
    "doubtful_table": "Does {cell:quoted} start another table? See {rows}.",
    # Columns
    "stray": "{column} has {cell:quoted} in {rows}, which is not a {kind}.",
    "strays": "{column} has {cells:cell} that are not {kind}s, such as {cell:quoted} in {rows}.",
    "other_unit": "{column} has {cell:quoted} in {rows}, which is not a number in {unit}.",
    "other_units": (
        "{column} has {cells:cell} that are not numbers in {unit}, such as {cell:quoted} in {rows}."
    ),
    "ditto_marks": "In {column}, a ditto mark stands for the cell above it.",
    "side_notes": "{column} has only a few cells beside the table, so it was read as notes.",
    "month_and_year": "The numbers in {column}, such as {cell:quoted}, were read as months.",
    "packed_dates": "The numbers in {column} were read as dates: year, month and day.",
    "day_numbers": (
        "{column} seems to hold spreadsheet date codes, which were read as numbers. For dates, "
        "format the cells as dates and save the file again."
    ),
    "words_and_values": (
        "{column} holds both {kind}s and words such as {cell:quoted}. How should it be read?"
    ),
    "read_as_categories": "In {column}, {cell:quoted} was read as a category.",
    "labels_or_numbers": "In {column}, is {cell:quoted} a number or the name of a category?",
    "grades_or_negatives": "In {column}, is {cell:quoted} a grade or a negative number?",
    "word_is_level": (
        "{column} holds categories, because {cell:quoted} repeats like the other values."
    ),
    "level_or_missing": (
        "In {column}, {cell:quoted} occurs {repeats:time} among the numbers. "
        "Is it a category, or a missing value?"
    ),
    "decimal_mark": (
        "In {column}, {cell:quoted} could have a decimal mark or a thousands separator."
    ),
    "mixed_decimal_marks": "In {column}, both points and commas were read as decimal marks.",
    "read_as_decimal": "In {column}, {cell:quoted} was read with a decimal comma.",
    "read_as_thousands": "In {column}, {cell:quoted} was read with a thousands separator.",
    "percent": "In {column}, 5% is read as 5.",
    "unit_left_off": "In {column}, {cell:quoted} was read without its unit.",
    "label_left_off": "In {column}, only the number was read from cells such as {cell:quoted}.",
    "mixed_scales": "The numbers in {column} are not all in one unit: {examples:quoted}.",
    "dash": "In {column}, does {cell:quoted} mean zero, or a missing value?",
    "times_in_hours": "Times in {column} are read as hours, so 1:30 is 1.5.",
    "times_in_minutes": "Times in {column} are read as minutes, so 1:30 is 1.5.",
    "times_in_seconds": "Times in {column} are read as seconds.",
    "time_parts": "In {column}, is {cell:quoted} hours and minutes, or minutes and seconds?",
    "past_midnight": "Times in {column} run past midnight, so {cell:quoted} is on the next day.",
    "past_noon": "Times in {column} run past noon, so {cell:quoted} is in the afternoon.",
    "midnight": "In {column}, does {cell:quoted} come after the evening's times, or before them?",
    "date_order": "In {column}, {cell:quoted} could be more than one date.",
    "mixed_date_orders": (
        "In {column}, some dates have the day first and some the month, as {cell:quoted} shows."
    ),
    "read_day_first": "In {column}, {cell:quoted} was read with the day first.",
    "read_month_first": "In {column}, {cell:quoted} was read with the month first.",
    "read_year_first": "In {column}, {cell:quoted} was read with the year first.",
    "read_month_year": "In {column}, {cell:quoted} was read as a month and a year.",
    "read_no_year": "In {column}, {cell:quoted} was read as a day and a month.",
    "no_year": "The dates in {column} have no year. They are counted from {year}.",
    "short_years": "In {column}, two-digit years are read as {first} to {last}.",
    "century": "In {column}, which century is {cell:quoted} in?",
    "swapped_dates": (
        "In {column}, a spreadsheet may have swapped the day and month of dates such as "
        "{cell:quoted}."
    ),
    "swapped_back": (
        "In {column}, a spreadsheet had swapped the day and month of dates such as {cell:quoted}. "
        "They were swapped back."
    ),
    "na": "In {column}, is {cell:quoted} a category, or a missing value?",
    "na_is_level": "In {column}, “NA” was read as a category, not as a missing value.",
    "na_is_missing": "In {column}, {cell:quoted} was read as a missing value.",
    "spellings": "In {column}, are {cell:quoted} and {usual:quoted} the same category?",
    "spelling_merged": "In {column}, {cell:quoted} was read as {usual:quoted}.",
    "spellings_merged": (
        "In {column}, {cell:quoted} was read as {usual:quoted}. "
        "The same was done for {more:other spelling}."
    ),
    "spellings_apart": "In {column}, {cells:quoted} are separate categories.",
    "stacked": "The columns {names:quoted} were stacked into {column}.",
    "transposed": "The table was transposed: its columns were the file's rows.",
    "durations": "Durations in {column} are read as days.",
}

_LABELS = {
    "number": "Numbers",
    "date": "Dates",
    "text": "Categories, as written",
    "decimal-point": "Decimal point",
    "decimal-comma": "Decimal comma",
    "decimal-either": "Both are decimal marks",
    "dash-zero": "Zero",
    "dash-missing": "A missing value",
    "hours-minutes": "Hours and minutes",
    "minutes-seconds": "Minutes and seconds",
    "day-first": "Day first",
    "month-first": "Month first",
    "year-first": "Year first",
    "month-year": "Month and year",
    "no-year": "Day and month",
    "swapped": "Swap them back",
    "unswapped": "Leave them as they are",
    "na-level": "A category",
    "na-missing": "A missing value",
    "merge-spellings": "One category",
    "unit:any": "Ignore the units",
    "unit:plain": "Plain numbers",
    "unit": "In {}",
    "years-from": "Years from {}",
    "day-from:0": "The day starts at midnight",
    "day-from": "The day starts at {}:00",
    "include-rows": "Fit as data",
    "exclude-rows": "Exclude from the fit",
    "keep-totals": "Fit as data",
    "start": "Open the other table",
    "missing": "Read as missing",
    "keep-codes": "Read as numbers",
    "header": "Read it as column names",
    "no-header": "Read it as data",
    "split-commas": "Split at commas",
}


_ACTIONS = {
    "number": "Read as numbers",
    "date": "Read as dates",
    "text": "Read as written",
    "decimal-point": "Use a decimal point",
    "decimal-comma": "Use a decimal comma",
    "minutes-seconds": "Read as minutes",
    "day-first": "Read with the day first",
    "month-first": "Read with the month first",
    "year-first": "Read with the year first",
    "month-year": "Read as month and year",
    "no-year": "Read as day and month",
    "unswapped": "Do not swap them",
    "na-level": "Read as a category",
    "na-missing": "Read as missing",
    "day-from:0": "Read as written",
}


def sentence(message: Message, columns: Iterable[str] = ()) -> str:
    values = dict(message.values)
    if isinstance(reason := values.get("reason"), int):
        values["why"] = REASONS[Reason(reason)]
    filled = Message(message.code, values, message.column, message.rows)
    text = worded(_SENTENCES[message.code], filled, list(columns))
    return f"In {values['file']}: {text}" if "file" in values else text


def sentences(notes: Iterable[Note]) -> tuple[str, ...]:
    """Format notes, merging those that differ only by column and limiting each code's count."""
    alike: dict[str, dict[object, list[Note]]] = {}
    for note in notes:
        key = (*note.values.items(), note.rows)
        alike.setdefault(note.code, {}).setdefault(key, []).append(note)
    found = []
    for groups in alike.values():
        rest: list[str] = []
        for index, group in enumerate(groups.values()):
            columns = [note.column for note in group if note.column is not None]
            if index < _MAX_OF_ONE_CODE or not columns:
                found.append(sentence(group[0], columns))
            else:
                rest += columns
        found += [f"The same applies to {listed(rest)}."] * bool(rest)
    return tuple(found)


def label(setting: str, *, as_action: bool = False) -> str:
    """Return a choice's label or, with `as_action`, the text of a button that selects it."""
    name, _, value = setting.partition(":")
    if as_action and setting in _ACTIONS:
        return _ACTIONS[setting]
    return _LABELS.get(setting) or _LABELS[name].format(
        value.replace("9", "²") if name == "unit" else value
    )
