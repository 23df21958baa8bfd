"""Find the header row and the first data row in a sample of rows."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from core.data.cells.marks import is_missing_word
from core.data.reading.captions import are_units, is_caption
from core.data.reading.other_tables import other_table_reason
from core.data.reading.profile import Profile
from core.data.reading.rows import (
    EMPTY,
    MARK,
    NUMBER,
    VALUES,
    WORD,
    Row,
    filled_count,
    is_comment,
    is_ruled_line,
    texts_of,
    value_count,
)
from core.data.table import Reason

_YEARS = range(1700, 2201)
_LONGEST_PREAMBLE_TABLE = 10
_LABEL_NAME = re.compile(r"id|no\.?|nr\.?|index|row|obs|name|label|#", re.IGNORECASE)


@dataclass(frozen=True)
class TableStart:
    """The indices, within the sample, of the header and the first data row."""

    header: int | None
    data: int
    # Whether the first row could be either a header or data.
    is_doubtful: bool = False


class HeadSample:
    """The first rows of a file, with their cell types. A comment row has the types ""."""

    def __init__(self, rows: Sequence[Row], row_types: Sequence[str], profile: Profile) -> None:
        self.rows = rows
        self.profile = profile
        self._written = row_types = _as_data(rows, _with_marks_as_names(rows, row_types), profile)
        self.row_types = [
            "" if is_comment(row, None if profile.spaced else profile.width) else types
            for row, types in zip(rows, row_types, strict=True)
        ]
        self._filled = [index for index, each in enumerate(self.row_types) if filled_count(each)]
        is_data = {types: profile.is_data(types) for types in set(self.row_types)}
        self.data = [index for index in self._filled if is_data[self.row_types[index]]]

    def find_top(self, *, is_pinned: bool = False) -> TableStart:
        """Locate the header and data.

        With `is_pinned`, the first non-blank row starts the table.
        """
        if not self._filled:
            return TableStart(None, len(self.rows))
        first = self._filled[0]
        if not self.data:
            fullest = max(filled_count(self.row_types[index]) for index in self._filled)
            wide = (i for i in self._filled if 2 * filled_count(self.row_types[i]) > fullest)
            names = first if is_pinned else next(wide)
            return TableStart(names, names + 1)
        if is_pinned:
            start = self.data[0]
            top = next(index for index, each in enumerate(self._written) if filled_count(each))
            if top < first and self._is_commented_header(top, start):
                return TableStart(top, top + 1)
            if first < start and WORD in self.row_types[first]:
                return self._with_header(first, start)
            return self._header_like_data(start, first) or TableStart(None, first)
        start = self._first_data_run()
        header, data = self._header_above(start)
        if header is None:
            return self._header_like_data(start, data) or TableStart(None, data)
        # Prefer a row of years to a title above it, but not to a full row of names.
        if filled_count(self._written[header]) < filled_count(self.row_types[start]) - 1:
            return self._header_like_data(start, data) or self._with_header(header, start)
        return self._with_header(header, start)

    def _first_data_run(self) -> int:
        """Return the first row of the first run of data rows that is not preamble.

        Preamble can hold numbers ("Year:, 2024"), but rarely in full-width rows.
        """
        position = {index: place for place, index in enumerate(self._filled)}
        runs = [[self.data[0]]]
        for before, index in pairwise(self.data):
            if position[index] - position[before] > 1:
                runs.append([])
            runs[-1].append(index)
        longest = max(runs, key=len)
        for run, following in pairwise(runs):
            if run is longest or len(run) > _LONGEST_PREAMBLE_TABLE:
                return run[0]
            own, other = (self._header_above(each[0])[0] for each in (run, following))
            is_new_table = (
                other is not None and other > run[-1] + 1 and not self._is_same(own, other)
            )
            if own is not None and other is not None and self._is_table(own, run, other, following):
                return run[0]
            if other and is_new_table and not filled_count(self.row_types[other - 1]):
                continue
            if all(is_caption(texts_of(self.rows[index])[0]) for index in run):
                continue
            is_full = any(self._is_full(self.row_types[index]) for index in run)
            if own is not None and (is_full or not self.profile.spaced):
                return run[0]
            if is_full and (self.profile.value_columns > 1 or other is None or len(run) > 2):
                return run[0]
        return runs[-1][0]

    def _is_table(self, own: int, run: list[int], other: int, following: list[int]) -> bool:
        """Return whether `run` and its header are part of the table rather than preamble."""
        if not all(self._is_full(self.row_types[index]) for index in run):
            return False
        if len(run) > 2 and not any(is_caption(texts_of(self.rows[index])[0]) for index in run):
            return True
        above, below = ([self.rows[index] for index in each] for each in (run, following))
        header = texts_of(self.rows[own])
        reason = other_table_reason(above, self.rows[other], below, self.profile, header)
        return reason is Reason.NONE and len(header) == self.profile.width

    def _is_same(self, one: int | None, other: int) -> bool:
        return one is not None and self.rows[one] == self.rows[other]

    def _is_full(self, types: str) -> bool:
        right, wrong = self.profile.compare(types)
        return (
            not wrong
            and 2 * right > self.profile.value_columns
            and len(types) == self.profile.width
        )

    def _header_above(self, start: int) -> tuple[int | None, int]:
        """Return the header row or None, and the first data row if there is no header."""
        data = start
        for index in range(start - 1, -1, -1):
            types = self._written[index]
            if (
                not filled_count(types)
                or is_ruled_line(self.rows[index])
                or self.is_index_name(index)
            ):
                continue
            if not self.row_types[index]:
                if self._is_commented_header(index, start):
                    return index, data
            elif self._names_columns(index) or self._are_units(index):
                header = self._names_row_above(index)
                if self._names_columns(header):
                    return header, data
                return None, index if WORD not in types else data
            elif len(types) != self.profile.width:
                break
            elif not self.profile.compare(types)[1] and (MARK in types or data == index + 1):
                # A data row with only missing values, or a title padded by a spreadsheet.
                data = index if MARK in types else data
            elif self.profile.compare(types)[1] and not self.profile.compare(types)[0]:
                above = self._names_row_above(index)
                return (above if above != index else None), data
        return None, data

    def _is_commented_header(self, index: int, start: int) -> bool:
        names = self.names(index)
        is_last = not any(filled_count(each) for each in self._written[index + 1 : start])
        has_other = any(self.row_types[each] and self._names_columns(each) for each in range(index))
        is_word = WORD in self._written[index][1:] or self.profile.width == 1
        return is_last and is_word and not has_other and len(names) == self.profile.width

    def _names_columns(self, index: int) -> bool:
        types, width = self.row_types[index], self.profile.width
        if not types.count(WORD):
            return False
        if self.profile.spaced:
            return len(self.names(index)) == width and types.count(WORD) > value_count(types)
        if len(types) < width and value_count(types):
            return len(types) > 2 and 2 * len(types) > width and value_count(types) == 1
        if len(types) == width - 1 and self.has_row_names(index):
            return True
        is_wide = filled_count(types) >= 2 or width == 1 or types.startswith(EMPTY + WORD)
        right, wrong = self.profile.compare(types)
        if self.profile.value_columns == 1 and len(types) == width and EMPTY not in types:
            return wrong > 0
        return is_wide and wrong > 0 and (3 * (right + wrong) >= self.profile.value_columns)

    def _are_units(self, index: int) -> bool:
        if set(texts_of(self.rows[index])) - {""} == {"-"}:
            return True
        has_words = self.profile.compare(self.row_types[index])[1] > 0
        return (has_words or self.profile.spaced) and are_units(texts_of(self.rows[index]))

    def _names_row_above(self, index: int) -> int:
        """Move up from a row of units or descriptions to the row of column names."""
        while index > 0 and self.row_types[index - 1] and self._names_columns(index - 1):
            upper, lower = (texts_of(self.rows[each]) for each in (index - 1, index))
            names = [name for name in upper if name]
            if are_units(lower) and 2 * len(names) > self.profile.width:
                index -= 1
                continue
            has_prose_comma = _has_leading_space(self.rows[index - 1]) > _has_leading_space(
                self.rows[index]
            )
            is_title = is_caption(names[0]) or has_prose_comma or self.profile.spaced
            # Column names are unique, whereas descriptions may repeat.
            is_fuller = len(names) >= filled_count(self.row_types[index]) and (
                len(set(names)) >= len(set(lower) - {""}) or self._has_names_above(index - 1)
            )
            is_narrow = (
                self.profile.width == 1 or self.profile.width == self.profile.value_columns == 2
            )
            is_narrow &= len(set(lower)) == len(lower)
            if is_title or is_narrow or not is_fuller or value_count(self.row_types[index - 1]):
                break
            index -= 1
        return index

    def _has_names_above(self, index: int) -> bool:
        if not index or self.row_types[index - 1] != self.row_types[index]:
            return False
        return len(set(texts_of(self.rows[index - 1]))) == len(self.row_types[index])

    def _with_header(self, header: int, start: int) -> TableStart:
        """Skip units and ruled lines between the header and the data."""
        if start > header + 1 and self.is_index_name(start - 1):
            return TableStart(header, start)
        data = header + 1
        for index in range(header + 1, start):
            row, types = self.rows[index], self.row_types[index]
            if not filled_count(types):
                continue
            right, wrong = self.profile.compare(types)
            is_varied = 2 * len(set(texts_of(row)) - {""}) > filled_count(types)
            is_description = index == data and wrong > 1 and not right and is_varied
            is_units = self._are_units(index)
            if not (is_ruled_line(row) or is_units or is_description):
                break
            data = index + 1
        return TableStart(header, data)

    def _header_like_data(self, start: int, first: int) -> TableStart | None:
        """Find a header that looks like data, such as a row of years."""
        for index in self.data[self.data.index(start) :][:5]:
            below = [each for each in self.data if each > index][:20]
            types = self.row_types[index]
            if not below or len(types) < self.profile.width - 1:
                continue
            right, wrong = self.profile.compare(types)
            if 2 * (right + wrong) <= self.profile.value_columns:
                continue
            steps = self._steps(index)
            numbers = self._numbers(index)
            if numbers and all(value in _YEARS for value in numbers):
                others = [value for each in below for value in self._numbers(each)]
                are_alike = 2 * sum(value in _YEARS for value in others) > len(others)
                if not are_alike and len(steps) == 1 and 0 < abs(min(steps)) <= 10:
                    return TableStart(index, index + 1, is_doubtful=len(numbers) < 3 and not wrong)
                if not are_alike and len(numbers) > 2 and min(steps) > 0:
                    return TableStart(index, index + 1, is_doubtful=not wrong)
            if index != start or first != start:
                return None
            # Default pandas column labels (0, 1, 2) above non-integer data.
            is_counted = len(numbers) > 1 and numbers == list(range(len(numbers)))
            has_fractions = all(
                value % 1 for each in below[:3] for value in self._numbers(each)[1:]
            )
            if is_counted and (types[0] == EMPTY or (len(numbers) > 2 and has_fractions)):
                return TableStart(index, index + 1, is_doubtful=True)
            is_rare = not any(self.profile.compare(self.row_types[each])[1] for each in below)
            # A numeric header, such as doses or wavelengths, increases where data rows do not.
            is_rising = types[0] == WORD and min(steps, default=0) > 0
            is_rising &= any(min(self._steps(each), default=0) <= 0 for each in below)
            is_rising &= not any(map(str.isdigit, texts_of(self.rows[index])[0]))
            if wrong and is_rare and (wrong >= right or is_rising):
                return TableStart(index, index + 1, is_doubtful=True)
            return TableStart(None, first, is_doubtful=True) if wrong else None
        return None

    def _numbers(self, index: int) -> list[float]:
        types = self.row_types[index]
        cells = [cell for cell, each in zip(self.rows[index], types, strict=True) if each == NUMBER]
        return [_rough_value(text) for text in texts_of(cells)]

    def _steps(self, index: int) -> set[float]:
        return {after - before for before, after in pairwise(self._numbers(index))}

    def is_index_name(self, index: int) -> bool:
        """Return whether this is the index name row that pandas writes under a two-row header."""
        width = self.profile.width
        wanted = [WORD * width, WORD * width, WORD.ljust(width, EMPTY)]
        has_values = width > 1 and self.profile.types[0] in VALUES
        return has_values and index > 1 and self.row_types[index - 2 : index + 1] == wanted

    def has_row_names(self, header: int) -> bool:
        """Return whether the first column holds row names, which R writes without a header cell."""
        names = texts_of(self.rows[header])
        is_title = len(names) == 1 and " " in names[0]
        if is_title or header + 1 not in self.data or _LABEL_NAME.fullmatch(names[0]):
            return False
        labels = [texts_of(self.rows[index][:1])[0] for index in self.data if index > header]
        if self.profile.types[0] not in VALUES:
            return len(set(labels)) == len(labels)
        if not all(label.isdecimal() and len(label) < 12 for label in labels):
            return False
        numbers = [int(label) for label in labels]
        steps = [after - before for before, after in pairwise(numbers)]
        return numbers[0] < 1000 and min(steps, default=1) > 0 and 2 * steps.count(1) >= len(steps)

    def names(self, header: int) -> list[str]:
        names = texts_of(self.rows[header])
        width = self.profile.width
        is_remark = is_comment(self.rows[header])
        # "# x y" or "Data: x y"
        has_prefix = names[0].endswith(":") or not names[0].strip("#%/")
        if self.profile.spaced and len(names) == width + 1 and has_prefix:
            return names[1:]
        if is_remark and names[0].startswith("# ") and not names[0].startswith("# of"):
            names[0] = names[0][2:]
        if len(names) == width - 1 and names[-1] and self.has_row_names(header):
            is_trailing = all(self.row_types[index][-1] == EMPTY for index in self.data)
            return names if is_trailing else ["", *names]
        return names


def _with_marks_as_names(rows: Sequence[Row], row_types: Sequence[str]) -> list[str]:
    """Treat "Na" or "Missing" above the first value as column names, not missing values."""
    result = list(row_types)
    for index, types in enumerate(row_types):
        if value_count(types):
            break
        if MARK in types:
            pairs = zip(types, texts_of(rows[index]), strict=True)
            result[index] = "".join(
                WORD if text.isalpha() and not is_missing_word(text) else cell_type
                for cell_type, text in pairs
            )
    return result


def _as_data(rows: Sequence[Row], row_types: Sequence[str], profile: Profile) -> list[str]:
    """Below a full header, treat "absent" as missing and "7 (agree)" as a number."""
    result, has_names = list(row_types), False
    for index, types in enumerate(row_types):
        if types and profile.compare(types)[1]:
            lenient_types = profile.lenient_types(rows[index])
            if lenient_types and (has_names or _recurs(rows, index, profile)):
                result[index] = lenient_types
            is_title = _has_leading_space(rows[index]) or is_caption(texts_of(rows[index])[0])
            is_full = filled_count(types) == profile.width > 1 and not profile.compare(types)[0]
            has_names |= is_full and not is_title
    return result


def _recurs(rows: Sequence[Row], index: int, profile: Profile) -> bool:
    """Return whether a later row repeats one of this row's cells in a numeric or date column."""
    own = texts_of(rows[index])
    positions = [
        position
        for position, cell_type in enumerate(profile.types[: len(own)])
        if cell_type in VALUES
    ]
    others = (texts for texts in map(texts_of, rows[index + 1 :]) if len(texts) == len(own))
    return any(
        texts != own and any(texts[p] == own[p] != "" for p in positions) for texts in others
    )


def _has_leading_space(row: Row) -> bool:
    return any(isinstance(cell, str) and cell.startswith(" ") for cell in row[1:])


def _rough_value(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        return 0.5
