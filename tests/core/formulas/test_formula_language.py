"""The formula language, against Python's own arithmetic and pandas."""

import math
import pickle
import random
from contextlib import suppress

import numpy as np
import pandas as pd
import pytest

from core.data.formulas.columns import failure_sentence, with_formulas
from core.data.formulas.tokens import FormulaError, reference, split_definition
from core.data.frames import table_from_frame

NAN = math.nan
FRAME = pd.DataFrame(
    {
        "x": [1.0, 0.0, -4.0, NAN],
        "Floor area": [10.0, 20.0, 40.0, 50.0],
        "g": ["a", "b", None, "a"],
        "Date": pd.to_datetime(["1969-12-31 23:00", "2024-02-29 00:00", None, "2023-01-01 12:00"]),
    }
)


def column(formula, frame=FRAME):
    return with_formulas(table_from_frame(frame), {"new": formula})["new"]


@pytest.mark.parametrize(
    ("formula", "wanted"),
    [
        ("-2^2", -4),
        ("2^3^2", 512),
        ("2^-1 * 4", 2),
        ("(-2)^2", 4),
        ("8 / 4 / 2 - 1 - 1", -1),
        ("1 + 2 * 3 > 6", 1),
        ("= 3 × 2 − 1e1 ÷ .5", -14),
        ("LN(Exp(2)) + Log10(1000) + SQRT(abs(-16))", 9),
        ("round(2.5) + round(-0.5) + round(1250, -2)", 1302),
        ("round(1.005, 2)", 1.01),
        ("x / 0", NAN),
        ("1 / (1 / x)", [1, NAN, -4, NAN]),
        ("x^0", [1, 1, 1, NAN]),
        ("x <> 0", [1, 0, 1, NAN]),
        ("if(x = 0, 7, 1 / x)", [1, 7, -0.25, NAN]),
        ("min(x, 0.5, [floor  AREA])", [0.5, 0, -4, NAN]),
        ("max(x) - min(x) + mean(x)", 4),
        ("sd([Floor area])", FRAME["Floor area"].std()),
        ("lag(x)", [NAN, 1, 0, -4]),
        ("lag(lag([Floor area], 2))", [NAN, NAN, NAN, 10]),
        ("lag(x, 9)", NAN),
        ('g = "a"', [1, 0, NAN, 1]),
        ("g != lag(g)", [NAN, 1, NAN, NAN]),
        ("year(Date) + month(Date) / 100", [1969.12, 2024.02, NAN, 2023.01]),
        ("quarter(Date) * 100 + hour(Date)", [423, 100, NAN, 112]),
        ("weekday(Date + 1)", [4, 5, NAN, 1]),
        ('Date - "2023-01-01"', [-19358 - 1 / 24, 424, NAN, 0.5]),
        ('Date >= "2023-06-01"', [0, 1, NAN, 0]),
    ],
)
def test_values(formula, wanted):
    np.testing.assert_allclose(column(formula).values, np.broadcast_to(wanted, 4), rtol=1e-12)


def test_categories():
    assert column('if(x > 0, "up", g)').texts.tolist() == ["up", "b", None, None]
    assert column("category(month(Date))").categories[1] == ("1", "2", "12")


def test_the_calendar_agrees_with_pandas():
    for days in (np.arange(-900, 900).repeat(2), np.random.default_rng(0).integers(-9e4, 9e4, 500)):
        dates = pd.DataFrame({"d": pd.to_datetime(days, unit="D")})
        wanted = dates.d.dt.year * 1000 + dates.d.dt.month * 10 + dates.d.dt.day_of_week + 1
        assert (column("year(d)*1000 + month(d)*10 + weekday(d)", dates).values == wanted).all()


def test_random_expressions_agree_with_python():
    rng = random.Random(0)

    def expression(depth):
        if not depth:
            return rng.choice(["a", "b", "2.0", "0.5"])
        left, right = expression(depth - 1), expression(rng.randrange(depth))
        text = f"{left} {rng.choice('+-*/^')} {right}"
        return rng.choice(["{}", "{}", "({})", "-{}"]).format(text)

    frame, compared = pd.DataFrame({"a": [1.3], "b": [0.7]}), 0
    for text in (expression(3) for _ in range(300)):
        with suppress(ArithmeticError):
            wanted = eval(text.replace("^", "**"), {"a": 1.3, "b": 0.7})
            if isinstance(wanted, float):
                assert column(text, frame).values[0] == pytest.approx(wanted, rel=1e-9), text
                compared += 1
    assert compared > 200


def test_random_text_gives_a_column_or_a_formula_error():
    rng, valid = random.Random(1), 0
    parts = [*'()()[],+-*/^<=."\\ 12xg', "Date", '"a"', "lag(", "if(", "mean(", "max(", "month("]
    for _ in range(3000):
        with suppress(FormulaError):
            assert len(column("".join(rng.choices(parts, k=rng.randrange(1, 6))))) == 4
            valid += 1
    assert valid > 50


def test_failures_are_counted_by_reason():
    assert failure_sentence(column("1 / x + sqrt(x)")) == (
        "No value in 1 row (division by zero) and 1 row (the square root of a negative number)."
    )
    assert failure_sentence(column("if(x = 0, 0, 1 / x)")) == ""


@pytest.mark.parametrize(
    ("formula", "message", "at"),
    [
        ("1 + LOG(x)", "ln for the natural logarithm, or log10", 4),
        ("x / [Flor area]", "Did you mean “Floor area”", 4),
        ("Floor area", "square brackets", 6),
        ("(x + 1", "no closing", 0),
        ("x +", "missing at the end", 3),
        ("x ** 2", r"with \^", 2),
        ("1 < x < 2", "two values at a time", 6),
        ("sqrt(x, 2)", "too many", 0),
        ("lag(x, -1)", "whole number", 7),
        ("2 * g", "“g” is text", 4),
        ("month(x)", "needs a date", 6),
        ('Date > "1/2/2024"', "year first", 7),
        ("__import__('os')", "no function", 0),
        ("x.__class__", "no column", 0),
        ("(" * 5000 + "x" + ")" * 5000, "nested", 41),
        ("-" * 5000 + "x", "nested", 41),
        ("x" + "^x" * 5000, "nested", 82),
        ("x" + "+x" * 5000, "too long", None),
        ("new + 1", "cycle", None),
        ("", "empty", None),
    ],
    ids=lambda value: str(value)[:20],
)
def test_errors_say_what_and_where(formula, message, at):
    with pytest.raises(FormulaError, match=message) as caught:
        column(formula)
    assert (caught.value.span or [None])[0] == at
    # Once Dask is imported, tracebacks are pickled too, and a deep one exceeds the recursion limit.
    error = caught.value.with_traceback(None)
    error.__cause__ = error.__context__ = None
    assert str(pickle.loads(pickle.dumps(error))) == str(error)


def test_the_limits_leave_room():
    assert column("x" + "+x" * 900).values[0] == 901
    assert column("abs(" * 40 + "x" + ")" * 40).values[2] == 4


def test_formulas_use_each_other_in_any_order_but_not_in_a_cycle():
    table = table_from_frame(FRAME)
    assert with_formulas(table, {"b": "a + 1", "a": "x * 2"})["b"].values[0] == 3
    with pytest.raises(FormulaError, match="“a” uses “b”, which uses “c”, which uses “a”"):
        with_formulas(table, {"a": "b", "b": "c", "c": "a + x"})
    with pytest.raises(FormulaError, match="already a column"):
        with_formulas(table, {"x": "1"})


@pytest.mark.parametrize("name", ["Mass [kg]", "a]b", "[[a]]", "a\\", "ln", "2020", "a=b", 'é"'])
def test_any_name_can_be_written(name):
    assert column(f"{reference(name)} * 2", pd.DataFrame({name: [3.0]})).values[0] == 6
    assert split_definition(f"{reference(name)} = x = 1") == (name, "x = 1")
