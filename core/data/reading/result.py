"""The result of reading: a table, and how it was read."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace

from core.data.cells.conventions import ColumnOptions, Context
from core.data.notes import Note
from core.data.reading.options import ReadOptions
from core.data.reading.wording import label, sentence, sentences
from core.data.table import Table


@dataclass(frozen=True)
class Assumption:
    """An ambiguous choice that the reader made. Reading with `options` gives the alternative."""

    # None if it concerns the whole file.
    column: str | None
    sentence: str
    # A button label, such as "Read with the month first".
    alternative: str
    options: ReadOptions


@dataclass(frozen=True)
class Reading:
    """How a table was read: the options given, the settings detected, and messages.

    `messages` has every note and question as data. `notes`, `questions` and `assumptions` are
    views of it, and `summary` describes the file's format in one line.
    """

    options: ReadOptions = field(default_factory=ReadOptions)
    sheets: tuple[str, ...] = ()
    sheet: str | None = None
    # Both are None for a workbook. The encoding is also None for clipboard text.
    encoding: str | None = None
    separator: str | None = None
    header: bool = True
    skip_rows: int = 0
    skip_footer: int = 0
    decimal: str = "."
    day_first: bool = False
    columns: tuple[ColumnOptions, ...] = ()
    summary: str = ""
    messages: tuple[Note, ...] = ()
    # Needed to re-parse a column: missing-value codes declared in the file, and evidence from the
    # other columns.
    declared_missing: tuple[str, ...] = ()
    context: Context = field(default_factory=Context)

    @property
    def is_pasted(self) -> bool:
        return self.separator is not None and self.encoding is self.sheet is None

    @property
    def encoding_is_assumed(self) -> bool:
        return any(note.code == "encoding_assumed" for note in self.messages)

    @property
    def notes(self) -> tuple[str, ...]:
        """The `messages` as sentences, without the questions."""
        return sentences(note for note in self.messages if not note.is_question)

    @property
    def questions(self) -> tuple[Note, ...]:
        return tuple(note for note in self.messages if note.is_question)

    @property
    def assumptions(self) -> tuple[Assumption, ...]:
        return tuple(
            Assumption(
                note.column,
                sentence(note),
                label(note.choices[0].setting, as_action=True),
                self.options.with_setting(note.column, note.choices[0].setting),
            )
            for note in self.messages
            if note.choices and not note.is_question
        )

    def renamed(self, old: str, new: str) -> "Reading":
        given = (replace(c, name=new) if c.name == old else c for c in self.options.columns)
        return replace(
            self,
            options=replace(self.options, columns=tuple(given)),
            messages=tuple(replace(n, column=new) if n.column == old else n for n in self.messages),
        )

    def without(self, columns: Collection[str]) -> "Reading":
        """Return a copy with all options and messages about these columns removed."""
        given = tuple(each for each in self.options.columns if each.name not in columns)
        return replace(
            self,
            options=replace(self.options, columns=given),
            columns=tuple(each for each in self.columns if each.name not in columns),
            messages=tuple(note for note in self.messages if note.column not in columns),
        )


@dataclass(frozen=True)
class Loaded:
    """The result of `read_table` or `read_text`."""

    table: Table
    reading: Reading
