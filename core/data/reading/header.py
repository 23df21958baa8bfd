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
class Top:
    """The indices, within the sample, of the header and the first data row."""

    header: int | None
    data: int
    # Whether the first row could be either a header or data.
    is_doubtful: bool = False


class FirstRows:
    """The first rows of a file, with their cell types. A comment row has the types ""."""

    def __init__(self, rows: Sequence[Row], outlines: Sequence[str], profile: Profile) -> None:
        self.rows = rows
        self.profile = profile
        self._written = outlines = _as_data(rows, _with_marks_as_names(rows, outlines), profile)
        self.outlines = [
            "" if is_comment(row, None if profile.spaced else profile.width) else letters
            for row, letters in zip(rows, outlines, strict=True)
        ]
        self._filled = [index for index, each in enumerate(self.outlines) if filled_count(each)]
        is_data = {letters: profile.is_data(letters) for letters in set(self.outlines)}
        self.data = [index for index in self._filled if is_data[self.outlines[index]]]

    def find_top(self, *, is_pinned: bool = False) -> Top:
        """Locate the header and data.

        With `is_pinned`, the first non-blank row starts the table.
        """
        if not self._filled:
            return Top(None, len(self.rows))
        first = self._filled[0]
        if not self.data:
            fullest = max(filled_count(self.outlines[index]) for index in self._filled)
            wide = (i for i in self._filled if 2 * filled_count(self.outlines[i]) > fullest)
            names = first if is_pinned else next(wide)
            return Top(names, names + 1)
        if is_pinned:
            start = self.data[0]
            top = next(index for index, each in enumerate(self._written) if filled_count(each))
            if top < first and self._is_commented_header(top, start):
                return Top(top, top + 1)
            if first < start and WORD in self.outlines[first]:
                return self._with_header(first, start)
            return self._among_data(start, first) or Top(None, first)
        start = self._first_convincing_run()
        header, data = self._header_above(start)
        if header is None:
            return self._among_data(start, data) or Top(None, data)
        # Prefer a row of years to a title above it, but not to a full row of names.
        if filled_count(self._written[header]) < filled_count(self.outlines[start]) - 1:
            return self._among_data(start, data) or self._with_header(header, start)
        return self._with_header(header, start)

    def _first_convincing_run(self) -> int:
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
            if other and is_new_table and not filled_count(self.outlines[other - 1]):
                continue
            if all(is_caption(texts_of(self.rows[index])[0]) for index in run):
                continue
            is_full = any(self._is_full(self.outlines[index]) for index in run)
            if own is not None and (is_full or not self.profile.spaced):
                return run[0]
            if is_full and (self.profile.valued > 1 or other is None or len(run) > 2):
                return run[0]
        return runs[-1][0]

    def _is_table(self, own: int, run: list[int], other: int, following: list[int]) -> bool:
        """Return whether `run` and its header are part of the table rather than preamble."""
        if not all(self._is_full(self.outlines[index]) for index in run):
            return False
        if len(run) > 2 and not any(is_caption(texts_of(self.rows[index])[0]) for index in run):
            return True
        above, below = ([self.rows[index] for index in each] for each in (run, following))
        header = texts_of(self.rows[own])
        reason = other_table_reason(above, self.rows[other], below, self.profile, header)
        return reason is Reason.NONE and len(header) == self.profile.width

    def _is_same(self, one: int | None, other: int) -> bool:
        return one is not None and self.rows[one] == self.rows[other]

    def _is_full(self, letters: str) -> bool:
        right, wrong = self.profile.compare(letters)
        return not wrong and 2 * right > self.profile.valued and len(letters) == self.profile.width

    def _header_above(self, start: int) -> tuple[int | None, int]:
        """Return the header row or None, and the first data row if there is no header."""
        data = start
        for index in range(start - 1, -1, -1):
            letters = self._written[index]
            if (
                not filled_count(letters)
                or is_ruled_line(self.rows[index])
                or self.is_index_name(index)
            ):
                continue
            if not self.outlines[index]:
                if self._is_commented_header(index, start):
                    return index, data
            elif self._names_columns(index) or self._are_units(index):
                header = self._climb(index)
                if self._names_columns(header):
                    return header, data
                return None, index if WORD not in letters else data
            elif len(letters) != self.profile.width:
                break
            elif not self.profile.compare(letters)[1] and (MARK in letters or data == index + 1):
                # A data row with only missing values, or a title padded by a spreadsheet.
                data = index if MARK in letters else data
            elif self.profile.compare(letters)[1] and not self.profile.compare(letters)[0]:
                above = self._climb(index)
                return (above if above != index else None), data
        return None, data

    def _is_commented_header(self, index: int, start: int) -> bool:
        names = self.names(index)
        is_last = not any(filled_count(each) for each in self._written[index + 1 : start])
        has_other = any(self.outlines[each] and self._names_columns(each) for each in range(index))
        is_word = WORD in self._written[index][1:] or self.profile.width == 1
        return is_last and is_word and not has_other and len(names) == self.profile.width

    def _names_columns(self, index: int) -> bool:
        letters, width = self.outlines[index], self.profile.width
        if not letters.count(WORD):
            return False
        if self.profile.spaced:
            return len(self.names(index)) == width and letters.count(WORD) > value_count(letters)
        if len(letters) < width and value_count(letters):
            return len(letters) > 2 and 2 * len(letters) > width and value_count(letters) == 1
        if len(letters) == width - 1 and self.has_row_names(index):
            return True
        is_wide = filled_count(letters) >= 2 or width == 1 or letters.startswith(EMPTY + WORD)
        right, wrong = self.profile.compare(letters)
        if self.profile.valued == 1 and len(letters) == width and EMPTY not in letters:
            return wrong > 0
        return is_wide and wrong > 0 and (3 * (right + wrong) >= self.profile.valued)

    def _are_units(self, index: int) -> bool:
        if set(texts_of(self.rows[index])) - {""} == {"-"}:
            return True
        has_words = self.profile.compare(self.outlines[index])[1] > 0
        return (has_words or self.profile.spaced) and are_units(texts_of(self.rows[index]))

    def _climb(self, index: int) -> int:
        """Move up from a row of units or descriptions to the row of column names."""
        while index > 0 and self.outlines[index - 1] and self._names_columns(index - 1):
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
            is_fuller = len(names) >= filled_count(self.outlines[index]) and (
                len(set(names)) >= len(set(lower) - {""}) or self._has_names_above(index - 1)
            )
            is_narrow = self.profile.width == 1 or self.profile.width == self.profile.valued == 2
            is_narrow &= len(set(lower)) == len(lower)
            if is_title or is_narrow or not is_fuller or value_count(self.outlines[index - 1]):
                break
            index -= 1
        return index

    def _has_names_above(self, index: int) -> bool:
        if not index or self.outlines[index - 1] != self.outlines[index]:
            return False
        return len(set(texts_of(self.rows[index - 1]))) == len(self.outlines[index])

    def _with_header(self, header: int, start: int) -> Top:
        """Skip units and ruled lines between the header and the data."""
        if start > header + 1 and self.is_index_name(start - 1):
            return Top(header, start)
        data = header + 1
        for index in range(header + 1, start):
            row, letters = self.rows[index], self.outlines[index]
            if not filled_count(letters):
                continue
            right, wrong = self.profile.compare(letters)
            is_varied = 2 * len(set(texts_of(row)) - {""}) > filled_count(letters)
            is_description = index == data and wrong > 1 and not right and is_varied
            is_units = self._are_units(index)
            if not (is_ruled_line(row) or is_units or is_description):
                break
            data = index + 1
        return Top(header, data)

    def _among_data(self, start: int, first: int) -> Top | None:
        """Find a header that looks like data, such as a row of years."""
        for index in self.data[self.data.index(start) :][:5]:
            below = [each for each in self.data if each > index][:20]
            letters = self.outlines[index]
            if not below or len(letters) < self.profile.width - 1:
                continue
            right, wrong = self.profile.compare(letters)
            if 2 * (right + wrong) <= self.profile.valued:
                continue
            steps = self._steps(index)
            numbers = self._numbers(index)
            if numbers and all(value in _YEARS for value in numbers):
                others = [value for each in below for value in self._numbers(each)]
                are_alike = 2 * sum(value in _YEARS for value in others) > len(others)
                if not are_alike and len(steps) == 1 and 0 < abs(min(steps)) <= 10:
                    return Top(index, index + 1, is_doubtful=len(numbers) < 3 and not wrong)
                if not are_alike and len(numbers) > 2 and min(steps) > 0:
                    return Top(index, index + 1, is_doubtful=not wrong)
            if index != start or first != start:
                return None
            # Default pandas column labels (0, 1, 2) above non-integer data.
            is_counted = len(numbers) > 1 and numbers == list(range(len(numbers)))
            has_fractions = all(
                value % 1 for each in below[:3] for value in self._numbers(each)[1:]
            )
            if is_counted and (letters[0] == EMPTY or (len(numbers) > 2 and has_fractions)):
                return Top(index, index + 1, is_doubtful=True)
            is_rare = not any(self.profile.compare(self.outlines[each])[1] for each in below)
            # A numeric header, such as doses or wavelengths, increases where data rows do not.
            is_rising = letters[0] == WORD and min(steps, default=0) > 0
            is_rising &= any(min(self._steps(each), default=0) <= 0 for each in below)
            is_rising &= not any(map(str.isdigit, texts_of(self.rows[index])[0]))
            if wrong and is_rare and (wrong >= right or is_rising):
                return Top(index, index + 1, is_doubtful=True)
            return Top(None, first, is_doubtful=True) if wrong else None
        return None

    def _numbers(self, index: int) -> list[float]:
        letters = self.outlines[index]
        cells = [
            cell for cell, each in zip(self.rows[index], letters, strict=True) if each == NUMBER
        ]
        return [_rough_value(text) for text in texts_of(cells)]

    def _steps(self, index: int) -> set[float]:
        return {after - before for before, after in pairwise(self._numbers(index))}

    def is_index_name(self, index: int) -> bool:
        """Return whether this is the index name row that pandas writes under a two-row header."""
        width = self.profile.width
        wanted = [WORD * width, WORD * width, WORD.ljust(width, EMPTY)]
        has_values = width > 1 and self.profile.letters[0] in VALUES
        return has_values and index > 1 and self.outlines[index - 2 : index + 1] == wanted

    def has_row_names(self, header: int) -> bool:
        """Return whether the first column holds row names, which R writes without a header cell."""
        names = texts_of(self.rows[header])
        is_title = len(names) == 1 and " " in names[0]
        if is_title or header + 1 not in self.data or _LABEL_NAME.fullmatch(names[0]):
            return False
        labels = [texts_of(self.rows[index][:1])[0] for index in self.data if index > header]
        if self.profile.letters[0] not in VALUES:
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
            is_trailing = all(self.outlines[index][-1] == EMPTY for index in self.data)
            return names if is_trailing else ["", *names]
        return names


def _with_marks_as_names(rows: Sequence[Row], outlines: Sequence[str]) -> list[str]:
    """Treat "Na" or "Missing" above the first value as column names, not missing values."""
    result = list(outlines)
    for index, letters in enumerate(outlines):
        if value_count(letters):
            break
        if MARK in letters:
            pairs = zip(letters, texts_of(rows[index]), strict=True)
            result[index] = "".join(
                WORD if text.isalpha() and not is_missing_word(text) else letter
                for letter, text in pairs
            )
    return result


def _as_data(rows: Sequence[Row], outlines: Sequence[str], profile: Profile) -> list[str]:
    """Below a full header, treat "absent" as missing and "7 (agree)" as a number."""
    result, has_names = list(outlines), False
    for index, letters in enumerate(outlines):
        if letters and profile.compare(letters)[1]:
            lenient = profile.lenient(rows[index])
            if lenient and (has_names or _recurs(rows, index, profile)):
                result[index] = lenient
            is_title = _has_leading_space(rows[index]) or is_caption(texts_of(rows[index])[0])
            is_full = filled_count(letters) == profile.width > 1 and not profile.compare(letters)[0]
            has_names |= is_full and not is_title
    return result


def _recurs(rows: Sequence[Row], index: int, profile: Profile) -> bool:
    """Return whether a later row repeats one of this row's cells in a numeric or date column."""
    own = texts_of(rows[index])
    places = [place for place, letter in enumerate(profile.letters[: len(own)]) if letter in VALUES]
    others = (texts for texts in map(texts_of, rows[index + 1 :]) if len(texts) == len(own))
    return any(texts != own and any(texts[p] == own[p] != "" for p in places) for texts in others)


def _has_leading_space(row: Row) -> bool:
    return any(isinstance(cell, str) and cell.startswith(" ") for cell in row[1:])


def _rough_value(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        return 0.5
