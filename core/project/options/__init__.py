"""The options of a fit. Their flags, their checks and their lines in a report follow from these."""

from collections.abc import Collection, Iterable, Mapping
from typing import Any

from core.errors import FitError
from core.model.design.spec import MAX_DEGREE, ModelSpec
from core.model.losses import LOSSES
from core.project.options import value_types as types
from core.project.options.option import (
    FRACTION,
    POSITIVE,
    STRENGTH,
    Option,
    at_least,
    between,
)
from core.solvers.optimizers import OPTIMIZERS
from core.solvers.settings import SOLVERS, Settings
from core.wording import listed, quoted

MODEL_OPTIONS = (
    Option(
        "target",
        types.COLUMN,
        "target",
        "the column to predict",
        default_text="the last numeric measurement",
        metavar="COL",
    ),
    Option(
        "features",
        types.COLUMNS,
        "inputs",
        "the inputs",
        default_text="the other numeric columns",
        metavar="COL",
    ),
    Option(
        "derive",
        types.FORMULAS,
        "formula columns",
        "add a column that is computed from others; may be repeated",
        metavar='"NAME = FORMULA"',
    ),
    Option("intercept", types.BOOLEAN, "intercept", "fit no constant term", owner=ModelSpec),
    Option(
        "degree",
        types.INTEGER,
        "degree",
        "use powers 1 to K of each numeric input",
        range=between(1, MAX_DEGREE),
        default_text="1",
        metavar="K",
    ),
    Option(
        "log",
        types.COLUMNS,
        "logarithms",
        "use the logarithm of these inputs or the target",
        metavar="COL",
    ),
    Option(
        "interactions",
        types.COLUMN_PAIRS,
        "interactions",
        "add the product of two inputs; may be repeated",
        metavar="COL",
        custom_flag="--interaction",
    ),
    Option(
        "baselines",
        types.LEVELS,
        "baselines",
        "the level that a category's others are compared with",
        default_text="the first",
        metavar=("COL", "LEVEL"),
        custom_flag="--baseline",
    ),
    Option(
        "season",
        types.SEASON,
        "season",
        "add the date's month, quarter, weekday or hour as a category; with no value, one is "
        "chosen from the dates",
        metavar="UNIT",
    ),
    Option("weights", types.COLUMN, "row weights", "a column of row weights", metavar="COL"),
    Option(
        "uncertainty",
        types.COLUMN,
        "uncertainty",
        "a column of the target's standard deviations; rows get inverse-variance weights",
        metavar="COL",
    ),
    Option(
        "loss",
        types.KEY,
        "loss",
        "what to minimise",
        owner=ModelSpec,
        choices=LOSSES,
        default_text="squared; logistic for a text target",
    ),
    Option(
        "huber_delta",
        types.NUMBER,
        "Huber δ",
        "where Huber loss turns linear, in the target's units",
        owner=ModelSpec,
        range=POSITIVE,
        default_text="from the residuals",
        requires=("loss", "huber"),
        metavar="D",
    ),
    Option(
        "positive",
        types.LEVEL,
        "positive level",
        "the target's level whose probability is predicted; implies logistic loss",
        owner=ModelSpec,
        default_text="the later of two levels",
        requires=("loss", "logistic"),
        metavar="LEVEL",
    ),
    Option(
        "ridge",
        types.STRENGTH,
        "ridge penalty",
        "penalty on the squared standardised weights, or cv to choose it by cross-validation",
        owner=ModelSpec,
        range=STRENGTH,
        metavar="LAMBDA|cv",
    ),
    Option(
        "lasso",
        types.STRENGTH,
        "lasso penalty",
        "penalty on the absolute standardised weights, which sets some to zero; or cv",
        owner=ModelSpec,
        range=STRENGTH,
        metavar="LAMBDA|cv",
    ),
    Option(
        "robust_errors",
        types.BOOLEAN,
        "robust errors",
        "use HC3 standard errors",
        owner=ModelSpec,
    ),
)

# At most one of these may be given.
VALIDATION_OPTIONS = (
    Option(
        "validation",
        types.NUMBER,
        "validation fraction",
        "hold out this share of the rows, drawn by --seed",
        range=FRACTION,
        metavar="FRACTION",
    ),
    Option(
        "validation_last",
        types.NUMBER,
        "validation fraction",
        "hold out the last rows",
        range=FRACTION,
        metavar="FRACTION",
    ),
    Option("validation_table", types.TABLE, "validation table", "validate on a second table"),
)

SOLVER_OPTIONS = (
    Option("solver", types.KEY, "solver", "how to find the fit", owner=Settings, choices=SOLVERS),
    Option(
        "rule",
        types.KEY,
        "optimizer",
        "the optimizer of a descent",
        owner=Settings,
        choices=OPTIMIZERS,
    ),
    Option(
        "learning_rate",
        types.NUMBER,
        "learning rate",
        "a constant learning rate",
        owner=Settings,
        range=POSITIVE,
        default_text="from the data",
        metavar="RATE",
    ),
    Option(
        "epochs",
        types.INTEGER,
        "number of epochs",
        "passes over the rows",
        owner=Settings,
        range=at_least(0),
        default_text="until converged",
        metavar="N",
    ),
    Option(
        "batch_size",
        types.INTEGER,
        "batch size",
        "rows in a mini-batch",
        owner=Settings,
        range=at_least(1),
        default_text="from the data",
        metavar="M",
    ),
    Option("shuffle", types.BOOLEAN, "shuffled rows", "take the rows in order", owner=Settings),
    Option(
        "seed",
        types.INTEGER,
        "seed",
        "for shuffling, validation and folds",
        owner=Settings,
        range=at_least(0),
        metavar="S",
    ),
    Option("scale", types.BOOLEAN, "scaled inputs", "descend on the raw inputs", owner=Settings),
    Option(
        "start",
        types.NUMBERS,
        "starting weights",
        "starting weights, the intercept first",
        owner=Settings,
        default_text="zero",
        metavar="W",
    ),
)

OPTIONS = {option.name: option for option in (*MODEL_OPTIONS, *VALIDATION_OPTIONS, *SOLVER_OPTIONS)}


def check_names(names: Iterable[str], known: Collection[str] = OPTIONS) -> None:
    for name in names:
        if name not in known:
            from difflib import get_close_matches

            close = get_close_matches(name, known, n=1)
            hint = f" Did you mean {quoted(close[0])}?" if close else ""
            options = listed(sorted(known), len(known))
            raise FitError(f"There is no option {quoted(name)}.{hint} The options are {options}.")


def checked(values: Mapping[str, Any], columns: types.Columns) -> dict[str, Any]:
    """The values that are not None, each checked by the option that its key names."""
    check_names(values)
    return {
        name: OPTIONS[name].checked(value, columns)
        for name, value in values.items()
        if value is not None
    }
