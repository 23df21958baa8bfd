import json
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

import core
from main import main

ROOT = Path(__file__).resolve().parents[2]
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


def test_the_default_report_is_readable(capsys):
    assert main(["fit", APARTMENTS]) == 0
    assert (
        "Price (M$) ≈ −0.208647 + 0.00761271 · Floor + 0.245528 · Bedrooms"
        in capsys.readouterr().out
    )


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
