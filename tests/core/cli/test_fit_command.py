import json
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

import core
from core.project.sources.opening import open_document
from core.project.storage.project_file import save_project
from main import main

ROOT = Path(__file__).resolve().parents[3]
APARTMENTS = str(ROOT / "resources" / "samples" / "apartments_two_inputs.csv")


def fit_json(capsys, *words, code=0):
    assert main(["fit", APARTMENTS, "--json", *words]) == code
    return json.loads(capsys.readouterr().out, parse_constant=pytest.fail)


@pytest.mark.parametrize(
    ("words", "options"),
    [
        ("", {}),
        ("--target floor --features BEDROOMS", {"target": "Floor", "features": ["Bedrooms"]}),
        (
            "--solver pinv --no-intercept --degree 2",
            {"solver": "pinv", "intercept": False, "degree": 2},
        ),
        ("--validation 0.3 --seed 4", {"validation": 0.3, "seed": 4}),
        (
            "--solver minibatch --batch-size 3 --epochs 7 --learning-rate 0.01 --no-scale "
            "--no-shuffle --start -1e-1 0 -2",
            {
                "solver": "minibatch",
                "batch_size": 3,
                "epochs": 7,
                "learning_rate": 0.01,
                "scale": False,
                "shuffle": False,
                "start": [-0.1, 0, -2],
            },
        ),
    ],
)
def test_the_command_prints_what_core_fit_returns(capsys, words, options):
    assert (
        fit_json(capsys, *words.split()) == core.fit(pd.read_csv(APARTMENTS), **options).to_dict()
    )


def test_only_the_command_line_names_the_option_for_a_missing_value_code(capsys, tmp_path):
    path = tmp_path / "air.csv"
    path.write_text("x,y\n" + "".join(f"{n if n % 9 else -200},{n % 7}\n" for n in range(1, 40)))
    (note,) = open_document(path).reading_notes
    assert "code for a missing value" in note and "--" not in note
    assert main(["fit", str(path)]) == 0
    assert "add: --missing -200" in capsys.readouterr().out


def test_the_default_report_is_readable(capsys):
    assert main(["fit", APARTMENTS]) == 0
    assert "Price (M$) ≈ −0.2086 + 0.007613 · Floor + 0.2455 · Bedrooms" in capsys.readouterr().out


def test_a_diverged_run_prints_its_object_and_fails(capsys):
    answer = fit_json(capsys, "--solver", "batch", "--learning-rate", "9", code=3)
    assert answer["status"] == "diverged"


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["nowhere.csv"], "nowhere.csv"),
        ([APARTMENTS, "--target", "Cost"], "no column “Cost”"),
        ([APARTMENTS, "--target", "Floor", "--features", "Floor"], "two roles"),
        ([APARTMENTS, "--validation", "1.5"], "fraction"),
        ([APARTMENTS, "--degree", "0"], "degree"),
    ],
)
def test_bad_input_gets_one_line_on_standard_error(capsys, words, message):
    assert main(["fit", *words, "--json"]) == 1
    out, err = capsys.readouterr()
    assert not out
    assert message in err
    assert err.count("\n") == 1


def test_the_command_loads_no_qt_and_no_compiler():
    command = [
        sys.executable,
        "-X",
        "importtime",
        ROOT / "main.py",
        "fit",
        APARTMENTS,
        "--solver",
        "sgd",
    ]
    imported = subprocess.run(command, capture_output=True, check=True, encoding="utf-8").stderr
    assert "pandas" in imported
    assert not [
        name for name in ("PySide6", "pyqtgraph", "llvmlite", "scipy.stats") if name in imported
    ]


def test_a_rate_given_to_an_exact_solver_is_not_ignored_in_silence(capsys):
    answer = fit_json(capsys, "--learning-rate", "0.1")
    assert answer["status"] == "exact"
    assert "no learning rate" in answer["notes"][0]


def test_checks_never_overwrite_the_validation_file(tmp_path, capsys):
    second = tmp_path / "second.csv"
    second.write_bytes(content := Path(APARTMENTS).read_bytes())
    words = ["--validation-file", str(second), "--output", str(second)]
    assert main(["checks", APARTMENTS, *words]) == 1
    assert second.read_bytes() == content


def test_a_validation_file_is_read_alike_before_and_after_with(tmp_path, capsys):
    (tmp_path / "a.csv").write_text("d,y\n10/01/2024,1\n20/01/2024,2\n30/01/2024,4\n")
    (tmp_path / "b.csv").write_text("d,y\n01/02/2024,4\n03/02/2024,5\n")
    validation = ["--validation-file", str(tmp_path / "b.csv")]
    assert main(["compare", str(tmp_path / "a.csv"), *validation, "--with", *validation]) == 0
    lines = [line.split() for line in capsys.readouterr().out.splitlines()]
    scores = [line for line in lines if line[:2] == ["Validation", "MSE"]]
    assert scores[0][2] == scores[0][3]


def test_predicting_from_a_data_file_says_how_that_was_read(tmp_path, capsys):
    (tmp_path / "a.csv").write_text("x,y\n1,2\n2,4\n3,7\nTotal,13\n")
    (tmp_path / "b.csv").write_text("x\n2\n")
    assert main(["predict", str(tmp_path / "a.csv"), str(tmp_path / "b.csv")]) == 0
    assert "In “a.csv”: Excluded row 4" in capsys.readouterr().err


def test_a_refusal_says_why_a_column_is_text(tmp_path, capsys):
    (tmp_path / "a.csv").write_text("x,y\n1,2\n2,4\n3,5\n4,7\n5,a8\n6,b9\n7,c9\n8,d9\n")
    assert main(["fit", str(tmp_path / "a.csv"), "--target", "y"]) == 1
    assert "“y” holds both numbers and words such as “a8”" in capsys.readouterr().err


def test_the_json_names_the_loss_and_its_parameter(capsys):
    squared = fit_json(capsys)
    assert squared["loss"] == "squared" and "huber_delta" not in squared
    given = fit_json(capsys, "--loss", "Huber", "--huber-delta", "0.01")
    assert (given["loss"], given["huber_delta"]) == ("huber", 0.01)
    assert given["coefficients"] != squared["coefficients"]
    assert given == core.fit(pd.read_csv(APARTMENTS), loss="huber", huber_delta=0.01).to_dict()
    assert fit_json(capsys, "--loss", "huber")["huber_delta"] > 0


def test_a_delta_needs_its_loss(capsys):
    assert main(["fit", APARTMENTS, "--huber-delta", "1"]) == 1
    assert "“huber”" in capsys.readouterr().err


@pytest.mark.parametrize("is_project", [False, True])
def test_predicting_with_a_descent_first_runs_it(tmp_path, capsys, is_project):
    model, frame = Path(APARTMENTS), pd.read_csv(APARTMENTS)
    if is_project:
        save_project(open_document(model), model := tmp_path / "flats.springline")
    options = ["--solver", "batch", "--epochs", "7", "--json"]
    assert main(["predict", str(model), APARTMENTS, *options]) == 0
    wanted = core.predict(core.fit(frame, solver="batch", epochs=7), frame)["prediction"]
    assert json.loads(capsys.readouterr().out)["prediction"] == pytest.approx(wanted.tolist())


def test_a_plain_fit_does_not_load_other_features():
    code = "import main, sys; main.main(sys.argv[1:]); print(*sys.modules)"
    command = [sys.executable, "-c", code, "fit", APARTMENTS]
    loaded = subprocess.run(command, cwd=ROOT, capture_output=True, check=True).stdout.split()
    unused = b"api sampling.experiment model.selection.penalty_path data.reading.workbooks"
    assert not {b"core." + name for name in unused.split()} & {*loaded}
