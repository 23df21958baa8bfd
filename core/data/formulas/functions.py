"""The functions that a formula may call."""

from dataclasses import dataclass

MAX_LAG = 10_000


@dataclass(frozen=True)
class Function:
    example: str
    meaning: str
    fewest_arguments: int = 1
    most_arguments: float = 1


FUNCTIONS = {
    "ln": Function("ln(x)", "The natural logarithm"),
    "log10": Function("log10(x)", "The logarithm to base 10"),
    "exp": Function("exp(x)", "e to the power x"),
    "sqrt": Function("sqrt(x)", "The square root"),
    "abs": Function("abs(x)", "The absolute value: x without its sign"),
    "round": Function(
        "round(x, 2)", "Rounds to a whole number, or to the given number of decimals", 1, 2
    ),
    "min": Function(
        "min(x, y)",
        "The smallest value. min(x) is the minimum of the training rows",
        1,
        float("inf"),
    ),
    "max": Function(
        "max(x, y)",
        "The largest value. max(x) is the maximum of the training rows",
        1,
        float("inf"),
    ),
    "if": Function(
        "if(x > 0, x, 0)", "The second value if the condition is true, otherwise the third", 3, 3
    ),
    "mean": Function("mean(x)", "The mean of the training rows"),
    "sd": Function("sd(x)", "The standard deviation of the training rows"),
    "lag": Function("lag(x, 1)", "The value from the given number of rows earlier", 1, 2),
    "year": Function("year(Date)", "The year of a date"),
    "month": Function("month(Date)", "The month of a date, from 1 to 12"),
    "weekday": Function("weekday(Date)", "The day of the week, from 1 (Monday) to 7"),
    "quarter": Function("quarter(Date)", "The quarter of the year, from 1 to 4"),
    "hour": Function("hour(Date)", "The hour of the day, from 0 to 23"),
    "category": Function("category(x)", "Makes each different number a category"),
}
# With one argument, these give one number for the whole column.
STATISTICS = ("mean", "sd", "min", "max")
