from dataclasses import dataclass, fields, is_dataclass
from pathlib import Path
from typing import get_args, get_type_hints

import msgspec
import pytest

from core.data.cells.dates import Order
from core.data.table import Kind
from core.data.written import Written
from core.model.design.spec import HoldOut
from core.project.document import Document
from core.project.storage.schema import RECORDS, SavedInput, from_record, to_record

DOCS = Path(__file__).parents[3] / "docs" / "reference" / "project-file.md"
each_record = pytest.mark.parametrize("record", RECORDS.values(), ids=lambda each: each.__name__)


def types_in(annotation):
    yield annotation
    for argument in get_args(annotation):
        yield from types_in(argument)


@each_record
def test_every_field_is_saved_or_declared_unsaved(record):
    declared = [*map(record.attribute, record.__struct_fields__), *record.unsaved]
    assert sorted(declared) == sorted(field.name for field in fields(record.saves))


@each_record
def test_a_nested_dataclass_is_saved_through_its_own_record(record):
    hints = get_type_hints(record.saves, localns={"Document": Document})
    for saved in msgspec.structs.fields(record):
        nested = [
            kind for kind in types_in(hints[record.attribute(saved.name)]) if is_dataclass(kind)
        ]
        assert {RECORDS[kind] for kind in nested if kind is not Written} <= {*types_in(saved.type)}


@each_record
def test_every_key_is_documented(record):
    page = DOCS.read_text("utf-8")
    assert [key for key in record.__struct_fields__ if f"`{key}`" not in page] == []


def test_a_field_renamed_in_code_keeps_its_key(monkeypatch):
    @dataclass
    class Renamed:
        column: str
        degree: int
        log: bool
        baseline: str | None

    monkeypatch.setitem(RECORDS, Renamed, SavedInput)
    monkeypatch.setattr(SavedInput, "saves", Renamed)
    monkeypatch.setattr(SavedInput, "attributes", {"name": "column"})
    value = Renamed("x", 2, False, None)
    assert msgspec.to_builtins(to_record(value)) == {"name": "x", "degree": 2}
    assert from_record(to_record(value)) == value


def test_the_saved_values_of_enums_still_exist():
    assert {"number", "date", "text"} <= {*Kind}
    assert {"none", "random", "last", "file"} <= {*HoldOut}
    assert {"day-first", "month-first", "year-first", "month-year", "no-year"} <= {*Order}
