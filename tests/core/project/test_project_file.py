import json
import subprocess
import sys
import zipfile
from contextlib import suppress
from dataclasses import fields, is_dataclass, replace
from functools import partial, reduce
from operator import getitem
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import settings as trials
from hypothesis import strategies as st

from core.data.frames import table_from_frame
from core.data.notes import Note
from core.data.order import RowOrder
from core.data.reading import ColumnOptions, Reading, ReadOptions
from core.data.table import Column, Kind, Reason, RowUse, Table
from core.data.written import Written
from core.errors import EditError, ReadError, WriteError
from core.model.design.matrix import build_design
from core.model.design.rows import RowState
from core.model.design.spec import HoldOut, Input, ModelSpec, PenaltyChoice, Validation
from core.present.plots.figure import ColumnSetup, Figure
from core.present.table_changes import ChangedCell, changed_cells
from core.project.analysis import Analysis, fit_document
from core.project.document import ComparisonRun, Document
from core.project.editing import changes
from core.project.editing.questions import open_questions
from core.project.lessons.model import Goal, Key, Question
from core.project.sources.opening import open_document
from core.project.sources.samples import SAMPLES
from core.project.storage import project_file
from core.project.storage.project_file import save_project
from core.project.storage.schema import Record, to_record
from core.sampling.truth import TrueInput, Truth
from core.solvers.settings import Settings
from main import main

ROOT = Path(__file__).parents[3]
# Never written again: it stands for the files that people have saved.
VERSION_1 = Path(__file__).parent / "saved" / "version-1.springline"
VERSION_2 = VERSION_1.with_name("version-2.springline")
VERSION_3 = VERSION_1.with_name("version-3.springline")
MANIFEST = "springline.json"


def version_1_document():
    """What VERSION_1 holds: every field of that format, away from its default."""
    rows = np.arange(12.0)

    def table(shift, marks=None):
        x = rows + shift
        texts = np.array(["007", *[None] * 10, "broken"], dtype=object)
        columns = (
            Column("x", Kind.NUMBER, np.array([7.0, *x[1:-1], np.nan]), texts, decimal=","),
            Column("day", Kind.DATE, 19_000.25 + rows**2, day_first=True),
            Column.of_texts("Größe", ["S", "=1+1", "S", None, *["=1+1", "S"] * 4]),
            Column.of_numbers("weight", 1 + rows % 3),
            Column.of_numbers("y", 1 / 3 + x**2 + rows % 5),
        )
        return Table(columns, marks)

    second = Validation(HoldOut.FILE, 0.25, 3, table(1.5), "later.csv")
    inputs = (Input("x", 2, True), Input("Größe", baseline="S"))
    spec = ModelSpec("y", inputs, False, True, (("x", "Größe"),), "weight", 0.125, True, second)
    settings = Settings(
        "minibatch", 0.01, 7, 3, 42, False, False, "adam", (0.5, -1.0), ((4, 0.005),)
    )
    column = ColumnOptions("x", Kind.NUMBER, ",", False)
    options = ReadOptions("B", "cp1252", ";", True, 2, 1, ",", True, ("-200",), (column,), 99)
    reading = Reading(
        options=options,
        sheets=("A", "B"),
        sheet="B",
        encoding="cp1252",
        separator=";",
        header=False,
        skip_rows=2,
        skip_footer=1,
        decimal=",",
        day_first=True,
        columns=(column,),
        summary="Semicolons",
        messages=(Note("stored", {"text": "Day first."}),),
    )
    return Document(
        table=table(1.0, np.array([0, 1, 2, *[0] * 9], np.uint8)),
        spec=spec,
        settings=settings,
        title="Homework <b>1</b>",
        notes="First line\nSecond: η → ∞",
        reading=reading,
        role_notes=("“day” is not an input.",),
        comparison_runs=(ComparisonRun(Settings("sgd"), 5), ComparisonRun(Settings("batch"))),
        guess=(0.1, 1e-300),
        pinned_spec=ModelSpec("y", (Input("x"),), validation=second),
        step=2**62,
        read_only=True,
        prediction_inputs={"x": 2.0},
        view={"tab": "working", "speed": 0.5, "zoom": [1, None, True]},
    )


def content(value):
    """Plain values that are equal only where types and bits are."""
    if is_dataclass(value):
        return {f.name: content(getattr(value, f.name)) for f in fields(value) if f.name != "owner"}
    if isinstance(value, np.ndarray):
        return value.tolist() if value.dtype == object else (value.dtype.str, value.tobytes())
    if isinstance(value, Written):
        return value.packed()
    if isinstance(value, tuple):
        return tuple(map(content, value))
    return repr(value)


def members(path=VERSION_1):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def packed(path, parts):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in parts.items():
            archive.writestr(name, data)
    return path


def edited(path, keys, value, source=VERSION_1):
    """`source` with one value of its manifest changed."""
    parts = members(source)
    node = manifest = json.loads(parts[MANIFEST])
    for key in keys[:-1]:
        node = node[key]
    node[keys[-1]] = value
    return packed(path, parts | {MANIFEST: json.dumps(manifest)})


def places(node, above=()):
    children = node.items() if isinstance(node, dict) else enumerate(node)
    for key, child in children:
        yield (*above, key)
        if isinstance(child, dict | list):
            yield from places(child, (*above, key))


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("projects") / "work.springline"


def test_a_version_1_file_opens_with_every_field():
    document = open_document(VERSION_1)
    assert content(document) == content(version_1_document())
    assert document.pinned_spec.validation == document.spec.validation


def test_a_version_2_file_opens_with_its_cells_reasons_and_question():
    document = open_document(VERSION_2)
    table = document.table
    assert table["price"].cells().tolist() == ["$1.50", "75¢", "$3.00", 4.25, "$2.10", ""]
    assert table["time"].values[:5].tolist() == [22.5, 23, 23.5, 24, 24.5]
    assert (table["time"].is_time, table["price"].unit) == (True, "$")
    assert (table.reason_of(5), table.use_of(5)) == (Reason.NOTE, RowUse.EXCLUDED)
    assert [(note.code, note.column) for note in open_questions(document)] == [
        ("mixed_scales", "price")
    ]


def test_a_version_2_file_opens_with_its_model_choices_and_held_out_rows():
    document = open_document(VERSION_2)
    spec, [run] = document.spec, document.comparison_runs
    assert (spec.loss, spec.huber_delta) == ("huber", 0.5)
    assert (run.settings.solver, run.settings.rule, run.step) == ("sgd", "adam", 3)
    assert document.prediction_inputs == {"time": 23.25}
    assert (document.interval_level, document.folds) == (0.9, "loo")
    assert document.view == {"tab": "validate"}
    # The file holds out other rows than its seed would draw.
    states = build_design(document.table, spec).states
    assert np.flatnonzero(states == RowState.VALIDATION).tolist() == [0, 2]


def test_a_version_3_file_opens_with_its_model_and_how_it_was_chosen():
    document = open_document(VERSION_3)
    spec, pinned = document.spec, document.pinned_spec
    assert (spec.loss, spec.positive, spec.selected) == ("logistic", "no", ("hours",))
    assert spec.cross_validated == PenaltyChoice("lasso", 0.0794, folds=9, seed=4)
    assert (pinned.loss, pinned.kinds) == ("absolute", (("group", Kind.TEXT),))
    # From scikit-learn's LogisticRegression.
    wanted = [0.030978998, -0.25545098, 0]
    np.testing.assert_allclose(fit_document(document).coefficients, wanted, rtol=1e-6)


def test_a_version_3_file_opens_with_its_lesson_and_answers():
    document = open_document(VERSION_3)
    lesson, progress = document.lesson, document.progress
    first, second, third = lesson.steps
    assert lesson.locks_data and lesson.withholds_answers and lesson.is_teachers_copy
    assert first.setup.table is document.table and first.diagram == "learning"
    assert first.question == Question(
        "number", "Slope?", key=Key(2, 0.1), explanation="Because.", points=2, is_practice=True
    )
    assert second.question.choices == ("up", "down") and second.controls == ("model", "loss")
    assert third.question.goals == (Goal("r2", 0.9, False),) and third.question.changes_data
    inputs = (TrueInput("x", (2.0, 0.5), 1, 5, True),)
    assert second.setup.truth == Truth("y", 3, inputs, 0.5, 0.1, 2, 0.25, True)
    assert second.outcome.table["z"].formula == "x ^ 2"
    assert second.outcome.figure == Figure((ColumnSetup("y", "Height", 1, 9, "log", "Title"),))
    assert (progress.position, progress.shows_outcome, progress.student) == (1, True, "A")
    answer = progress.answer_to(first)
    assert (answer.text, answer.is_final, answer.state.step) == ("2.05", True, 7)


def test_a_version_3_file_opens_with_the_changes_to_its_table():
    table = open_document(VERSION_3).table
    changed = [ChangedCell(0, "hours", "0.5", "0.75"), ChangedCell(1, "passed", "no", "yes")]
    assert changed_cells(table, 10) == changed
    assert (np.flatnonzero(table.added).tolist(), table.deleted_count) == ([3], 1)
    assert [column.name for column in table.columns if column.is_added] == ["Column 5"]


@pytest.mark.parametrize(
    ("keys", "value"), [(("lasso",), -1), (("penalty_choice", "penalty"), "target")]
)
def test_a_damaged_penalty_is_refused(path, keys, value):
    with pytest.raises(ReadError, match="penalty"):
        open_document(edited(path, ("document", "spec", *keys), value, VERSION_3))


def test_held_out_rows_of_the_wrong_length_are_refused(path):
    keys = ("document", "spec", "validation", "rows", "bits")
    with pytest.raises(ReadError, match="held-out rows"):
        open_document(edited(path, keys, "AAAA", VERSION_2))


def test_no_field_of_version_1_is_dropped_or_renamed():
    """The schema has each value under the same key, unless the migration moves it."""

    def child(node, key):
        return getattr(node, key) if isinstance(node, Record) else node[key]

    old, new = json.loads(members()[MANIFEST])["document"], to_record(open_document(VERSION_1))
    old["comparison_runs"] = old.pop("rivals")
    old["prediction_inputs"] = old["view"].pop("predict.inputs")
    old["reading"]["messages"] = [{"values": {"text": t}} for t in old["reading"].pop("notes")]
    old["view"]["tab"] = "working"
    # An assumption's sentence is also among the notes, and `owner` was always null.
    del old["reading"]["assumptions"]
    for keys in places(old):
        if keys[-1] != "owner" and not isinstance(value := reduce(getitem, keys, old), dict | list):
            saved = reduce(child, keys, new)
            assert value in members() if isinstance(saved, np.ndarray) else saved == value, keys


@pytest.mark.parametrize("rule", ["plain", "momentum", "adam", "rmsprop"])
def test_the_loss_the_rule_and_the_shared_choices_come_back(path, rule):
    document = SAMPLES[1].open()
    document = replace(
        document,
        spec=replace(document.spec, loss="huber", huber_delta=0.25),
        settings=Settings("batch", rule=rule),
        prediction_inputs={"Floor": 2.5, "Town": "3"},
        interval_level=0.5,
        folds="loo",
    )
    save_project(document, path)
    assert json.loads(members(path)[MANIFEST])["document"]["settings"]["rule"] == rule
    assert content(open_document(path)) == content(document)


def test_fields_that_a_file_lacks_take_their_defaults(path):
    manifest = {"format": "springline-project", "version": 1, "document": {"from": "the future"}}
    document = open_document(packed(path, {MANIFEST: json.dumps(manifest)}))
    assert content(document) == content(Document())


@given(
    st.lists(st.tuples(st.binary(min_size=8, max_size=8), st.none() | st.text(st.characters()))),
    st.text(min_size=1),
    st.floats(0, exclude_min=True, allow_infinity=False),
)
def test_any_bits_and_any_text_come_back(path, cells, name, rate):
    values = np.frombuffer(b"".join(bits for bits, _ in cells), np.float64)
    texts = np.array([text for _, text in cells], dtype=object)
    table = Table((Column(name, Kind.NUMBER, values, texts),))
    document = Document(table, ModelSpec(name), Settings(learning_rate=rate), name, name)
    save_project(document, path)
    assert content(open_document(path)) == content(document)


@given(st.data())
def test_whatever_editing_leads_to_can_be_saved(path, data):
    document, order = version_1_document(), RowOrder()
    for _ in range(6):
        table = document.table
        if not (table.columns and table.row_count):
            break
        row = data.draw(st.integers(0, table.row_count - 1))
        place = data.draw(st.integers(0, len(table.columns) - 1))
        text = data.draw(st.sampled_from(["", "x", "007", "1,5", "inf", "2024-01-31", "word"]))
        edits = [
            partial(changes.enter, document, order, row + 1, place, text),
            partial(changes.retype_column, document, place, data.draw(st.sampled_from(Kind))),
            partial(changes.rename_column, document, place, text),
            partial(changes.insert_column, document, place),
            partial(changes.delete_columns, document, range(place + 1)),
            partial(changes.insert_rows, order, row, 2),
            partial(changes.delete_rows, order, np.arange(row + 1)),
            partial(changes.clear, {place: np.arange(row + 1)}),
        ]
        with suppress(EditError):
            change = edits[data.draw(st.integers(0, len(edits) - 1))]()
            document = replace(document, table=change.edit.apply(table)[0], **change.fields)
    save_project(document, path)
    reading = replace(document.reading, messages=document.reading_messages)
    assert content(open_document(path)) == content(replace(document, reading=reading))


def test_long_columns_and_views_into_a_frame_come_back(path):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(25_001, 2)), columns=["x", "y"])
    frame["kind"] = np.where(frame.x > 0, "a", "b")
    document = Document(table_from_frame(frame), step=np.int64(3)).with_default_roles()
    save_project(document, path)
    assert content(open_document(path)) == content(replace(document, step=3))


def test_a_descent_reopens_to_the_same_numbers(path):
    document = replace(SAMPLES[0].open(), settings=Settings("sgd", seed=5), step=77)
    save_project(document, path)
    before, after = (Analysis().snapshot(each).result for each in (document, open_document(path)))
    assert list(after.coefficients) == list(before.coefficients)


@pytest.mark.parametrize("name", ["work.springline", "work.csv", "work"])
def test_the_fit_command_knows_a_project_by_its_content(tmp_path, capsys, name):
    document = SAMPLES[1].open()
    save_project(replace(document, spec=replace(document.spec, intercept=False)), tmp_path / name)
    assert main(["fit", str(tmp_path / name), "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["coefficients"] == pytest.approx([13.7 / 30])


def test_a_project_that_was_unpacked_and_packed_again_opens(tmp_path):
    path = packed(tmp_path / "work.zip", dict(reversed(members().items())))
    assert content(open_document(path)) == content(version_1_document())


def test_a_project_holds_no_path(tmp_path):
    source = tmp_path / "private-folder" / "data.csv"
    source.parent.mkdir()
    source.write_text("x,y\n1,2\n2,4\n3,7\n")
    save_project(open_document(source), source.with_suffix(".springline"))
    assert b"private-folder" not in source.with_suffix(".springline").read_bytes()


def test_a_newer_file_asks_for_an_update_whatever_it_holds(path):
    manifest = {"format": "springline-project", "version": project_file.VERSION + 1, "document": []}
    with pytest.raises(ReadError, match=r"newer Springline.*Update"):
        open_document(packed(path, {MANIFEST: json.dumps(manifest)}))


@pytest.mark.parametrize(
    ("keys", "value", "message"),
    [
        (("step",), "3", "int.*str.*step"),
        (("step",), -1, "step number"),
        (("spec", "target"), "gone", "“gone”, which the table does not have"),
        (("settings", "solver"), "magic", "no solver “magic”"),
        (("settings", "rule"), "magic", "“magic”"),
        (("spec", "loss"), "magic", "no loss “magic”"),
        (("spec", "huber_delta"), -1, "Huber delta"),
        (("spec", "validation", "method"), "magic", "magic.*spec.validation.method"),
        (("interval_level",), 95, "level"),
        (("folds",), 1, "folds"),
        (("guess",), [float("nan")], "not finite"),
        (("table", "columns", 1, "name"), "x", "a name of its own"),
        (("table", "columns", 1, "kind"), "money", "money"),
        (("table", "columns", 1, "values"), "../../elsewhere.f64", "is missing"),
        (("table", "columns", 1, "values"), "arrays/1.jsonl", "wrong kind of array"),
        (("table", "marks"), "arrays/0.f64", "marks"),
    ],
)
def test_a_wrong_value_is_named(path, keys, value, message):
    with pytest.raises(ReadError, match=f"“work.springline” is damaged: .*{message}"):
        open_document(edited(path, ("document", *keys), value))


@pytest.mark.parametrize(
    ("name", "data", "message"),
    [
        ("arrays/2.f64", bytes(8), "same number of rows"),
        ("arrays/2.f64", bytes(13), "cut short"),
        ("arrays/1.jsonl", b"[1]", "list of texts"),
        (MANIFEST, b"[" * 100_000, "damaged"),
        (MANIFEST, b"{'format'", "damaged.*line 1"),
    ],
    ids=["short", "ragged", "numbers as texts", "nested", "not JSON"],
)
def test_a_wrong_member_is_named(path, name, data, message):
    with pytest.raises(ReadError, match=message):
        open_document(packed(path, members() | {name: data}))


@trials(max_examples=300)
@given(st.data())
def test_any_hand_edit_is_refused_or_fits_without_a_fault(path, data):
    source = data.draw(st.sampled_from([VERSION_1, VERSION_2, VERSION_3]))
    keys = data.draw(st.sampled_from([*places(json.loads(members(source)[MANIFEST]))]))
    odd = [None, True, -1, 0, 99, 10**30, 0.5, float("nan"), "", "y", "text", [], [[]], {}]
    try:
        document = open_document(edited(path, keys, data.draw(st.sampled_from(odd)), source))
    except ReadError as error:
        assert "“work.springline”" in str(error)
    else:
        frame = Analysis().snapshot(replace(document, step=min(document.step, 3), guess=None))
        assert frame.result or frame.error


@trials(max_examples=100)
@given(st.integers(0, 10**6), st.integers(1, 255), st.booleans())
def test_a_cut_or_a_changed_byte_never_gives_other_numbers(path, place, flip, cut):
    data = bytearray(VERSION_1.read_bytes())
    # The directory at the end has no checksum, so try it as often as the rest.
    place = len(data) - 1 - place % (len(data) if flip % 2 else 1000)
    data[place] ^= flip
    path.write_bytes(data[:place] if cut else data)
    try:
        document = open_document(path)
    except ReadError as error:
        assert "“work.springline”" in str(error)
    else:
        assert content(document) == content(version_1_document())


def test_a_cut_project_under_another_name_is_still_called_damaged(tmp_path):
    (tmp_path / "download").write_bytes(VERSION_1.read_bytes()[:500])
    with pytest.raises(ReadError, match="damaged, incomplete"):
        open_document(tmp_path / "download")


def test_a_file_that_swells_when_unpacked_is_refused(path, monkeypatch):
    monkeypatch.setattr(project_file, "MAX_GROWTH_BYTES", 1_000_000)
    with pytest.raises(ReadError, match="would unpack to 8 MB"):
        open_document(packed(path, members() | {"arrays/0.f64": bytes(8_000_000)}))


def test_a_document_that_would_not_reopen_leaves_the_old_file(path):
    save_project(SAMPLES[1].open(), path)
    with pytest.raises(WriteError, match="“gone”"):
        save_project(Document(spec=ModelSpec("gone")), path)
    assert fit_document(open_document(path)).coefficients == pytest.approx([0.41, 0.32])


SAVE_IN_TROUBLE = """
import os, sys
from pathlib import Path
from core.progress import watching
from core.project.storage.project_file import save_project
from core.project.sources.generator import Recipe, generate

def trouble(task, fraction):
    if sys.argv[2] == "kill" and fraction:
        os._exit(9)
    if sys.argv[2] == "full":
        import resource
        resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, 50_000))

with watching(trouble):
    save_project(generate(Recipe(rows=20_000)), Path(sys.argv[1]))
"""


@pytest.mark.parametrize("trouble", ["kill", "full"])
def test_a_kill_or_a_full_disk_in_mid_save_leaves_the_old_file(tmp_path, trouble):
    if trouble == "full":
        pytest.importorskip("resource")
    path = tmp_path / "work.springline"
    path.write_bytes(VERSION_1.read_bytes())
    command = [sys.executable, "-c", SAVE_IN_TROUBLE, path, trouble]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert path.read_bytes() == VERSION_1.read_bytes()
    if trouble == "kill":
        assert done.returncode == 9
    else:
        assert "could not be saved" in done.stderr
        assert [*tmp_path.iterdir()] == [path]


def test_the_documented_manifest_opens(path):
    page = (ROOT / "docs" / "reference" / "project-file.md").read_text("utf-8")
    parts = {
        MANIFEST: page.partition("```json")[2].partition("```")[0],
        "arrays/0.f64": np.arange(5, dtype="<f8").tobytes(),
        "arrays/1.f64": np.array([0.4, 0.7, 1.1, 1.4, 1.65], "<f8").tobytes(),
    }
    document = open_document(packed(path, parts))
    assert fit_document(document).coefficients == pytest.approx([0.41, 0.32])
