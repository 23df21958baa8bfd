"""A streamed fit against the same fit in memory, on files cut into many small chunks."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import core
from core.data import limits
from core.data.reading import ReadOptions, read_text, sources
from core.errors import ReadError
from core.model.objective import minimum, newton
from core.project.analysis import Analysis, fit_document
from core.project.sources.large_files import surveyed
from core.solvers import stepper
from core.solvers.settings import Settings
from core.streaming.files import FileChunk, Files
from main import main

ROWS = 3000
SAME = ("target", "terms", "rows_used", "rows_skipped", "status", "steps", "df_residual")
CLASSES = ("positive", "negative", "separation")
CLOSE = (
    "coefficients",
    "std_errors",
    "mse",
    "r2",
    "f_statistic",
    "vif",
    "training_loss",
    "pseudo_r2",
)


@pytest.fixture(autouse=True)
def small_chunks(monkeypatch):
    monkeypatch.setattr(sources, "HEAD_LENGTH", 2000)
    monkeypatch.setattr(sources, "BLOCK_LENGTH", 9000)
    monkeypatch.setattr(stepper, "_BUFFER_CELLS", 3000)


@pytest.fixture
def frame():
    random = np.random.default_rng(0)
    a, b = np.sort(random.uniform(1, 9, ROWS)).round(4), random.normal(50, 3, ROWS).round(4)
    group = random.choice(["m", "n", "p"], ROWS)
    y = 20 + 2 * a - 0.1 * b + (group == "n") + random.normal(size=ROWS) * a / 5
    return pd.DataFrame({"a": a, "b": b, "g": group, "y": y.round(4)})


@pytest.fixture
def save(tmp_path):
    def save(frame, name="rows.csv", **options):
        frame.to_csv(tmp_path / name, index=False, **options)
        return tmp_path / name

    return save


@pytest.fixture
def fit(capsys):
    def fit(*words, code=0):
        assert main(["fit", *map(str, words), "--json"]) == code
        out, err = capsys.readouterr()
        return err if code else json.loads(out)

    return fit


@pytest.fixture
def both(fit):
    def both(*words):
        streamed, held = fit(*words, "--stream"), fit(*words)
        assert_same(streamed, held)
        assert [note for note in held["notes"] if note not in streamed["notes"]] == []
        return streamed

    return both


def assert_same(found, wanted):
    assert {key: found[key] for key in SAME} == {key: wanted[key] for key in SAME}
    for key in CLOSE:
        numbers = (np.array(each.get(key), dtype=float) for each in (found, wanted))
        np.testing.assert_allclose(*numbers, rtol=1e-9, err_msg=key)
    for key in ("rows", "mse", "r2", "loss") if wanted["validation"] else ():
        numbers = (np.array(each["validation"][key], dtype=float) for each in (found, wanted))
        np.testing.assert_allclose(*numbers, rtol=1e-9, err_msg=key)
    assert [found.get(key) for key in CLASSES] == [wanted.get(key) for key in CLASSES]


def changed(frame, column, rows, value):
    frame = frame.astype({column: object})
    frame.loc[rows, column] = value
    return frame


def test_it_agrees_with_numpy(fit, frame, save):
    x = np.column_stack([np.ones(ROWS), frame.a, frame.b])
    wanted = np.linalg.lstsq(x, frame.y)[0]
    assert fit(save(frame), "--stream")["coefficients"] == pytest.approx(wanted, rel=1e-11)


@pytest.mark.parametrize(
    "words",
    [
        "--solver normal",
        "--solver batch",
        "--features a b g --interaction a g --degree 3 --baseline g p",
        "--features g a --no-intercept --solver pinv",
        "--log a y --ridge 0.1",
        "--features a g --weights b --robust-errors",
        "--features a g --validation 0.3 --seed 5 --robust-errors",
        "--validation-last 0.25",
        "--solver sgd --no-shuffle --epochs 2 --validation 0.1",
        "--solver minibatch --no-shuffle --epochs 3 --batch-size 7 --rule adam",
        "--solver minibatch --no-shuffle --epochs 3 --batch-size 1700 --weights b",
    ],
)
def test_it_equals_the_fit_in_memory(both, frame, save, words):
    frame = changed(changed(frame, "a", [5, 1500, 2999], None), "b", [7, 1500, 2000], 0)
    both(save(frame), *words.split())


@pytest.mark.parametrize(
    "options",
    [
        {"encoding": "utf-16", "sep": "\t"},
        {"encoding": "utf-8-sig", "lineterminator": "\r\n"},
        {"encoding": "cp1252", "sep": ";", "decimal": ","},
    ],
)
def test_later_passes_find_the_same_chunks(both, frame, save, options):
    frame.insert(0, "remark", ['é, "so"\n1,2,3'] * ROWS)
    assert both(save(frame, **options), "--validation", 0.2)["rows_used"] == 2400


def test_a_second_file_validates(both, frame, save):
    second = save(changed(frame[:50], "g", [1, 2], ["N", "new"]), "second.csv")
    found = both(save(frame), "--features", "a", "g", "--validation-file", second)
    assert found["validation"]["rows"] == 49


def test_a_late_category_that_sorts_first_is_the_baseline(both, frame, save):
    frame = changed(frame.sort_values("g", ignore_index=True), "g", range(2990, ROWS), "alpha")
    found = both(save(frame), "--features", "a", "g", "--interaction", "a", "g")
    assert found["terms"][:5] == ["Intercept", "a", "g[m]", "g[n]", "g[p]"]


def test_a_category_that_only_validation_has_is_skipped(both, frame, save):
    path = save(changed(frame, "g", range(2990, ROWS), "alpha"))
    assert both(path, "--features", "a", "g", "--validation-last", 0.1)["rows_skipped"] == 10


@pytest.mark.parametrize(
    ("early", "late", "is_input"),
    [
        (lambda n: ["7"] * n, "8", True),
        (lambda n: [i % 9 if i > 140 else "" for i in range(n)], "8", True),
        (range, "8", True),
        (range, "2999", False),
        (lambda n: [f"{1 + i % 9},{100 + i % 700}" for i in range(n)], "2,5", True),
        (lambda n: [i % 9 for i in range(n)], "oops", True),
        (lambda n: [i % 9 if i < 900 else f"w{i % 50}" for i in range(n)], "w", False),
    ],
    ids=["constant", "empty", "counter", "still a counter", "comma", "stray", "text"],
)
def test_what_comes_late_counts(both, frame, save, early, late, is_input):
    frame.insert(0, "id", [*early(ROWS - 1), late])
    assert ("id" in both(save(frame))["terms"]) == is_input


def test_errors_name_the_row_of_the_file(fit, frame, save):
    path = save(changed(frame, "a", [2500], -1))
    message = fit(path, "--log", "a", "--stream", code=1)
    assert "Row 2,501 of “a”" in message
    assert message == fit(path, "--log", "a", code=1)
    both_files = fit(save(frame, "good.csv"), path, "--log", "a", code=1)
    assert "In “rows.csv”: Row 2,501 of “a”" in both_files


def test_robust_errors_name_a_row_that_stands_alone(fit, frame, save):
    path = save(changed(frame, "g", [2500], "z"))
    found = fit(path, "--features", "a", "g", "--robust-errors", "--stream")
    assert set(found["std_errors"]) == {None}
    assert any("row 2,501 has leverage 1" in note for note in found["notes"])


def test_a_robust_error_of_zero_gives_no_test(fit, frame, save):
    path = save(changed(frame, "y", frame.g == "m", 20.3))
    for more in ([], ["--stream"]):
        found = fit(path, "--features", "g", "--robust-errors", *more)
        assert (found["std_errors"][0], found["p_values"][0]) == (0, None)
        assert any("robust standard error is 0" in note for note in found["notes"])


def test_what_needs_all_rows_says_so(fit, frame, save):
    found = fit(save(frame), "--weights", "b", "--validation", 0.2, "--stream")
    assert (found["aic"], found["validation"]["mae"]) == (None, None)
    assert all(word in " ".join(found["notes"]) for word in ("AIC", "MAE"))
    assert "in memory" in fit(save(frame), "--cross-validate", 5, "--stream", code=1)


def test_bad_conditioning_is_refined(fit, save):
    random = np.random.default_rng(1)
    a = random.integers(0, 10**8, 8000)
    b = a + random.integers(-9, 9, len(a))
    path = save(pd.DataFrame({"a": a, "b": b, "y": 5 + 3 * a - 2 * b}))
    assert fit(path, "--stream")["coefficients"] == pytest.approx([5, 3, -2], rel=1e-14)


@pytest.mark.parametrize("solver", ["sgd", "minibatch"])
def test_shuffled_descent_converges_on_a_sorted_file(fit, frame, save, solver):
    found = fit(save(frame), "--solver", solver, "--stream")
    assert found["status"] == "converged"
    assert found["mse"] <= 1.0011 * fit(save(frame))["mse"]
    assert found == fit(save(frame), "--solver", solver, "--stream")


@pytest.mark.parametrize("solver", ["qr", "batch"])
def test_a_large_file_streams_by_itself_in_one_pass(fit, frame, save, monkeypatch, solver):
    frame = pd.concat([frame, frame], ignore_index=True)
    parsed, parse = [], FileChunk.parse
    monkeypatch.setattr(
        FileChunk, "parse", lambda chunk: parsed.append(chunk.number) or parse(chunk)
    )
    monkeypatch.setattr(limits, "STREAMED_BYTES", 1000)
    fit(
        save(changed(frame, "g", [2900, 2901], "alpha")), "--features", "a", "g", "--solver", solver
    )
    assert len(parsed) == len(set(parsed)) > 5


@pytest.mark.parametrize("stream", [[], ["--stream"]])
def test_several_files_are_one_table(fit, frame, save, tmp_path, stream):
    words = ["--features", "a", "b", "g", "--validation", 0.2]
    save(frame[:1000], "part-1.csv")
    other = frame[1000:2000][["y", "g", "b", "a"]].rename(columns=str.upper)
    save(other, "part-2.csv", sep=";", decimal=",")
    save(frame[2000:], "part-3.csv", encoding="utf-16")
    assert_same(fit(tmp_path / "part-*.csv", *words, *stream), fit(save(frame), *words))


def test_one_file_settles_what_another_leaves_open(fit, save):
    rows = pd.DataFrame({"x": ["1,250", "2,500", "3,125", "4,5", "5,25"], "y": [1, 3, 2, 5, 4]})
    parts = save(rows[:3], "a.csv"), save(rows[3:], "b.csv")
    assert_same(fit(*parts), fit(save(rows)))


def test_files_that_disagree_are_refused(fit, frame, save, tmp_path):
    first = save(frame)
    renamed = save(frame.rename(columns={"b": "c"}), "other.csv")
    assert "“other.csv” lacks “b” and also has “c”" in fit(first, renamed, code=1)
    words = save(frame.assign(b=frame.g), "other.csv")
    assert "numbers in “rows.csv” but text in “other.csv”" in fit(first, words, code=1)
    assert "twice" in fit(first, tmp_path / "*.csv", code=1)
    assert "no file that matches" in fit(tmp_path / "*.tsv", code=1)


def test_a_file_that_changes_between_passes_is_refused(frame, save):
    document = surveyed(Files([save(frame)], ReadOptions()), lambda each: each, 100)
    save(frame[:2000])
    other = replace(document, spec=document.spec.without("b"))
    with pytest.raises(ReadError, match="has changed"):
        fit_document(other)


@pytest.mark.parametrize("solver", ["qr", "normal", "pinv", "batch", "minibatch", "sgd"])
def test_huber_loss_is_refused_by_name(fit, frame, save, solver):
    error = fit(save(frame), "--loss", "huber", "--solver", solver, "--stream", code=1)
    assert "Huber loss needs all the rows in memory" in error


@pytest.mark.parametrize("words", ["", "--validation 0.3", "--solver sgd --epochs 2 --weights b"])
def test_huber_loss_on_files_that_are_held_whole(fit, frame, save, words):
    words = ["--loss", "huber", "--features", "a", "g", *words.split()]
    parts = save(frame[:1000], "a.csv"), save(frame[1000:], "b.csv")
    found = fit(*parts, *words)
    assert_same(found, fit(save(frame), *words))
    squared = fit(*parts, *words[2:])
    assert found["coefficients"] != pytest.approx(squared["coefficients"], rel=1e-4)


def test_absolute_loss_is_refused_by_name(fit, frame, save):
    error = fit(save(frame), "--loss", "absolute", "--stream", code=1)
    assert "Absolute loss needs all the rows in memory" in error


@pytest.mark.parametrize(
    "words",
    [
        "--target late --features a b g",
        "--target late --features a g --positive no --weights b --robust-errors",
        "--target late --features a g --validation 0.3 --lasso 0.01",
        "--target late --features a g --solver batch --epochs 5 --validation 0.3",
        "--target three --features a b --positive TOP --validation-last 0.2",
        "--target three --features a b --validation-last 0.1 --loss logistic",
        "--target coded --features a b --loss logistic --ridge 0.1",
        "--target y --features a b g --lasso 0.3 --degree 2",
        "--target y --features a g --loss huber --huber-delta 0.5 --validation 0.2",
    ],
)
def test_other_losses_and_the_lasso_equal_the_fit_in_memory(both, frame, save, words):
    # The first chunks lack the positive class, and the last have a class of their own.
    is_high = (frame.y > frame.y.median()) & (frame.index > 900)
    frame["late"], frame["coded"] = np.where(is_high, "yes", "no"), np.where(is_high, 7, -3)
    frame["three"] = np.where(frame.index > 2900, "zebra", np.where(is_high, "top", "low"))
    both(save(frame), *words.split())


def test_a_start_from_some_chunks_changes_nothing(both, frame, save, monkeypatch):
    monkeypatch.setattr(sources, "BLOCK_LENGTH", 1000)
    monkeypatch.setattr(minimum, "_SAMPLE_ROWS", 100)
    monkeypatch.setattr(minimum, "_SAMPLE_ROWS_PER_TERM", 1)
    monkeypatch.setattr(newton, "_SETTLED_WITH_MANY_ROWS", 1e-9)
    frame["y"] = np.where(frame.y > frame.y.median(), "yes", "no")
    both(save(frame), "--target", "y", "--features", "a", "b", "g")


def test_separation_by_a_late_level_is_found(fit, frame, save):
    frame["y"] = np.where((frame.y > frame.y.median()) | (frame.index > 2990), "yes", "no")
    frame.loc[2991:, "g"] = "z"
    found = fit(save(frame), "--target", "y", "--features", "a", "g", "--stream")
    assert (found["status"], found["separation"]) == ("separated", "quasi-complete")
    assert any("“g[z]” predicts the class of 9 rows" in note for note in found["notes"])


def test_a_third_class_in_a_late_chunk_is_refused(fit, frame, save):
    frame["y"] = ["no", "yes"] * 1499 + ["maybe"] * 2
    assert "3 different values" in fit(save(frame), "--target", "y", "--stream", code=1)


def test_a_snapshot_refuses_huber_loss_for_a_sample(frame, save):
    document = surveyed(Files([save(frame)], ReadOptions()), lambda each: each, 100)
    huber = replace(document, spec=replace(document.spec, loss="huber"))
    for each in (huber, replace(huber, guess=(1, 2, 3))):
        snapshot = Analysis().snapshot(each)
        assert snapshot.result is None
        assert "Huber loss" in str(snapshot.error)


@pytest.mark.parametrize("solver", ["qr", "batch"])
def test_a_snapshot_leaves_no_pass_to_the_views(frame, save, monkeypatch, solver):
    document = surveyed(Files([save(frame)], ReadOptions()), lambda each: each, 100)
    spec, settings = replace(document.spec, robust_errors=True), Settings(solver)
    document = replace(document, spec=spec, settings=settings, step=10**6)
    result = Analysis().snapshot(document).result
    monkeypatch.delattr(FileChunk, "parse")
    wanted = core.fit(frame, robust_errors=True).std_errors
    assert result.std_errors == pytest.approx(wanted, rel=1e-9)
    assert replace(result, remarks=()).std_errors == pytest.approx(wanted, rel=1e-9)


def test_whole_numbers_have_no_say_in_the_decimal_mark():
    reading = read_text("n;price\n1;1,250\n2;2,500\n").reading
    assert (reading.decimal, reading.summary) == (",", "Semicolon-separated, decimal commas")
    assert read_text("n,price\n1,2\n2,3\n").reading.summary == "Comma-separated"
