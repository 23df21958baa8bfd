"""The keys, types and defaults of the manifest, and its conversion to and from a `Document`.

Each record is one kind of JSON object. Its field names are the saved keys and its defaults apply
to keys that a file lacks, so neither may change without a new format version. The values of
enums are saved as they are. Records that occur once for each column omit
their defaults, so that a wide table opens faster.
"""

from collections.abc import Mapping
from typing import Any, ClassVar, Literal, get_args

import numpy as np
from msgspec import Struct, field, json
from msgspec.structs import asdict, fields

from core.data.cells.conventions import ColumnOptions, Context
from core.data.cells.dates import Order
from core.data.changed import OriginalCells
from core.data.notes import Choice, Note
from core.data.reading import Reading, ReadOptions
from core.data.table import Column, Kind, Table
from core.data.written import Written
from core.messages import Value
from core.model.design.spec import HeldOutRows, HoldOut, Input, ModelSpec, PenaltyChoice, Validation
from core.present.plots.figure import ColumnSetup, Figure
from core.project.document import ComparisonRun, Document
from core.project.lessons.model import (
    Answer,
    Control,
    Goal,
    Key,
    Lesson,
    Progress,
    Question,
    QuestionKind,
    Step,
)
from core.project.storage.integrity import table_flaws
from core.sampling.truth import TrueInput, Truth
from core.solvers.settings import Settings

# In the manifest, an array or a `Written` is the name of an archive member.
Array = np.ndarray[Any, Any]


class Record(Struct):
    # The dataclass that this record saves.
    saves: ClassVar[type]
    # The attribute for each key, where the two names differ.
    attributes: ClassVar[Mapping[str, str]] = {}
    # Attributes that are left out on purpose.
    unsaved: ClassVar[tuple[str, ...]] = ()

    @classmethod
    def attribute(cls, key: str) -> str:
        return cls.attributes.get(key, key)


class SavedOriginalCells(Record, omit_defaults=True):
    saves = OriginalCells

    rows: Array
    values: Array
    texts: Array | None = None
    written: Written | None = None


class SavedColumn(Record, omit_defaults=True):
    saves = Column
    # The one only keeps memory alive, and the other is computed again.
    unsaved = ("owner", "computation")

    name: str
    kind: Kind
    values: Array
    texts: Array | None = None
    decimal: str = "."
    day_first: bool = False
    unit: str = ""
    is_time: bool = False
    day_start: int = 0
    day_length: int = 24
    written: Written | None = None
    originals: SavedOriginalCells | None = None
    is_added: bool = False
    formula: str = ""


class SavedTable(Record):
    saves = Table

    columns: tuple[SavedColumn, ...] = ()
    marks: Array | None = None
    reasons: Array | None = None
    added: Array | None = None
    deleted_count: int = 0


class SavedInput(Record, omit_defaults=True):
    saves = Input

    name: str
    degree: int = 1
    log: bool = False
    baseline: str | None = None


class SavedHeldOutRows(Record):
    saves = HeldOutRows

    fraction: float
    seed: int
    usable_digest: str
    bits: bytes


class SavedValidation(Record):
    saves = Validation

    method: HoldOut = HoldOut.NONE
    fraction: float = 0.2
    seed: int = 0
    table: SavedTable | None = None
    source: str = ""
    rows: SavedHeldOutRows | None = None


class SavedPenaltyChoice(Record):
    saves = PenaltyChoice

    penalty: Literal["ridge", "lasso"]
    strength: float
    folds: int
    seed: int


class SavedSpec(Record):
    saves = ModelSpec

    target: str | None = None
    inputs: tuple[SavedInput, ...] = ()
    intercept: bool = True
    log_target: bool = False
    interactions: tuple[tuple[str, str], ...] = ()
    weights: str | None = None
    loss: str = "squared"
    huber_delta: float | None = None
    positive: str | None = None
    ridge: float = 0.0
    lasso: float = 0.0
    penalty_choice: SavedPenaltyChoice | None = None
    selected: tuple[str, ...] = ()
    kinds: tuple[tuple[str, Kind], ...] = ()
    robust_errors: bool = False
    validation: SavedValidation = field(default_factory=SavedValidation)


class SavedSettings(Record):
    saves = Settings

    solver: str = "qr"
    learning_rate: float | None = None
    epochs: int | None = None
    batch_size: int | None = None
    seed: int = 0
    shuffle: bool = True
    scale: bool = True
    rule: str = "plain"
    start: tuple[float, ...] | None = None
    rate_changes: tuple[tuple[int, float], ...] = ()


class SavedComparisonRun(Record):
    saves = ComparisonRun

    settings: SavedSettings
    step: int | None = None


class SavedColumnOptions(Record, omit_defaults=True):
    saves = ColumnOptions

    name: str
    kind: Kind | None = None
    decimal: str | None = None
    day_first: bool | None = None
    order: Order | None = None
    first_year: int | None = None
    swapped: bool | None = None
    unit: str | None = None
    minutes_first: bool | None = None
    day_start: int | None = None
    day_length: int | None = None
    dash_is_zero: bool | None = None
    na_is_level: bool | None = None
    merge_spellings: bool | None = None


class SavedReadOptions(Record):
    saves = ReadOptions

    sheet: str | None = None
    encoding: str | None = None
    separator: str | None = None
    header: bool | None = None
    skip_rows: int | None = None
    skip_footer: int | None = None
    decimal: str | None = None
    day_first: bool | None = None
    missing: tuple[str, ...] = ()
    columns: tuple[SavedColumnOptions, ...] = ()
    max_rows: int | None = None
    exclude_doubtful: bool | None = None


class SavedContext(Record):
    saves = Context

    separator: str | None = None
    decimal: str | None = None
    day_first: bool | None = None
    quotes_text: bool = False
    uses_na: bool = False
    has_accounting_zeros: bool = False


class SavedChoice(Record):
    saves = Choice

    setting: str
    examples: tuple[str, ...] = ()


class SavedNote(Record):
    saves = Note

    code: str
    values: dict[str, Value] = field(default_factory=dict)
    column: str | None = None
    rows: tuple[int, ...] = ()
    choices: tuple[SavedChoice, ...] = ()
    is_question: bool = False
    cells: tuple[str, ...] = ()


class SavedReading(Record):
    saves = Reading

    options: SavedReadOptions = field(default_factory=SavedReadOptions)
    sheets: tuple[str, ...] = ()
    sheet: str | None = None
    encoding: str | None = None
    separator: str | None = None
    header: bool = True
    skip_rows: int = 0
    skip_footer: int = 0
    decimal: str = "."
    day_first: bool = False
    columns: tuple[SavedColumnOptions, ...] = ()
    summary: str = ""
    messages: tuple[SavedNote, ...] = ()
    declared_missing: tuple[str, ...] = ()
    context: SavedContext = field(default_factory=SavedContext)


class SavedColumnSetup(Record):
    saves = ColumnSetup

    column: str
    label: str = ""
    low: float | None = None
    high: float | None = None
    scale: str = ""
    title: str = ""


class SavedFigure(Record):
    saves = Figure

    columns: tuple[SavedColumnSetup, ...] = ()


class SavedTrueInput(Record):
    saves = TrueInput

    name: str
    coefficients: tuple[float, ...]
    low: float = 0.0
    high: float = 10.0
    is_normal: bool = False


class SavedTruth(Record):
    saves = Truth

    target: str
    intercept: float
    inputs: tuple[SavedTrueInput, ...]
    noise: float = 1.0
    outliers: float = 0.0
    outlier_size: float = 0.0
    correlation: float = 0.0
    is_binary: bool = False


class SavedGoal(Record):
    saves = Goal

    measure: str
    value: float
    is_below: bool = True


class SavedKey(Record):
    saves = Key

    value: float
    tolerance: float = 0.0


class SavedQuestion(Record):
    saves = Question

    kind: QuestionKind
    prompt: str = ""
    choices: tuple[str, ...] = ()
    key: SavedKey | None = None
    goals: tuple[SavedGoal, ...] = ()
    changes_data: bool = False
    explanation: str = ""
    points: int = 1
    is_practice: bool = False


class SavedStep(Record):
    saves = Step

    id: str
    setup: "SavedDocument"
    text: str = ""
    question: SavedQuestion | None = None
    controls: tuple[Control, ...] = (Control.TABLE,)
    outcome: "SavedDocument | None" = None
    diagram: str = ""


class SavedLesson(Record):
    saves = Lesson

    id: str
    title: str
    steps: tuple[SavedStep, ...]
    locks_data: bool = False
    withholds_answers: bool = False
    is_teachers_copy: bool = False
    typed_marks: dict[str, float] = field(default_factory=dict)


class SavedAnswer(Record):
    saves = Answer

    step_id: str
    text: str = ""
    is_final: bool = False
    state: "SavedDocument | None" = None


class SavedProgress(Record, omit_defaults=True):
    saves = Progress

    position: int = 0
    shows_outcome: bool = False
    student: str = ""
    answers: tuple[SavedAnswer, ...] = ()


class SavedDocument(Record):
    saves = Document

    table: SavedTable = field(default_factory=SavedTable)
    spec: SavedSpec = field(default_factory=SavedSpec)
    settings: SavedSettings = field(default_factory=SavedSettings)
    title: str = "Untitled"
    notes: str = ""
    reading: SavedReading | None = None
    edited: bool = False
    role_notes: tuple[str, ...] = ()
    comparison_runs: tuple[SavedComparisonRun, ...] = ()
    guess: tuple[float, ...] | None = None
    pinned_spec: SavedSpec | None = None
    step: int = 0
    read_only: bool = False
    large_file: str = ""
    prediction_inputs: dict[str, float | str] = field(default_factory=dict)
    interval_level: float = 0.95
    folds: int | Literal["loo"] = 5
    view: dict[str, Any] = field(default_factory=dict)
    figure: SavedFigure = field(default_factory=SavedFigure)
    truth: SavedTruth | None = None
    lesson: SavedLesson | None = None
    progress: SavedProgress = field(default_factory=SavedProgress)


def _holds_record(annotation: object) -> bool:
    return annotation in RECORDS.values() or any(map(_holds_record, get_args(annotation)))


RECORDS = {record.saves: record for record in Record.__subclasses__()}
# For each record, the keys whose values are records or tuples of records.
_NESTED = {
    record: [each.name for each in fields(record) if _holds_record(each.type)]
    for record in RECORDS.values()
}


def to_record(value: Any) -> Any:
    """The record for a dataclass, the records for a tuple of them, or None for None."""
    if value is None or isinstance(value, tuple):
        return value and tuple(map(to_record, value))
    # A subclass, such as the sample of a large file, is saved as its base class.
    record = next(RECORDS[kind] for kind in type(value).__mro__ if kind in RECORDS)
    parts = {key: getattr(value, record.attribute(key)) for key in record.__struct_fields__}
    for key in _NESTED[record]:
        parts[key] = to_record(parts[key])
    return record(**parts)


def from_record(record: Any, tables: dict[bytes, Table] | None = None) -> Any:
    """The inverse of `to_record`.

    Tables compare by identity, so those that were saved from one table become one again.
    """
    tables = {} if tables is None else tables
    if record is None or isinstance(record, tuple):
        return record and tuple(from_record(each, tables) for each in record)
    if not isinstance(record, SavedTable):
        return _built(record, tables)
    if (key := json.encode(record, enc_hook=id)) not in tables:
        tables[key] = _built(record, tables)
        # Making a document computes its formulas, which needs a sound table.
        if flaw := next(table_flaws(tables[key]), None):
            raise ValueError(flaw)
    return tables[key]


def _built(record: Record, tables: dict[bytes, Table]) -> Any:
    parts = asdict(record)
    for key in _NESTED[type(record)]:
        parts[key] = from_record(parts[key], tables)
    if record.attributes:
        parts = {record.attribute(key): part for key, part in parts.items()}
    return record.saves(**parts)
