"""The tests of the residuals, as a table and in one line."""

from core.model.statistics.residual_tests import SIGNIFICANCE, ResidualTest, ResidualTests
from core.present.tables.base import Heading, Line, PValue, ReportTable, for_reading
from core.present.tables.digits import with_decimals
from core.wording import count

TITLE = "Tests of the residuals"
QUESTIONS = {
    "lack_of_fit": "Does the model have the right form?",
    "durbin_watson": "Are the rows independent?",
    "breusch_pagan": "Is the spread even?",
    "shapiro_wilk": "Is the noise normal?",
}
P_TIP = (
    "The chance of a statistic this extreme if the assumption were true. A value below "
    f"{SIGNIFICANCE:g} is evidence against the assumption."
)


def residual_test_table(tests: ResidualTests) -> ReportTable:
    """Each test's sentence is both its line's tip and a note."""
    headings = (Heading("Test"), Heading("Statistic"), Heading("df"), Heading("p", P_TIP))
    if tests.why_withheld:
        return ReportTable(TITLE, headings, (), (tests.why_withheld,))
    lines = tuple(
        Line(
            test.name,
            (*with_decimals([test.statistic], 3), _degrees(test), PValue(test.p_value)),
            test.sentence,
        )
        for test in tests.each
        if test.holds
    )
    notes = tuple(f"{test.name}: {test.sentence}" for test in tests.each)
    return ReportTable(TITLE, headings, lines, notes)


def statistic_text(test: ResidualTest) -> str:
    """As in "F(4, 12) = 1.532". Empty if the test does not hold."""
    symbol = test.symbol + f"({_degrees(test)})" * bool(test.df)
    return f"{symbol} = {with_decimals([test.statistic], 3)[0].text}" * test.holds


def p_text(test: ResidualTest) -> str:
    """As in "p = 0.0312" or "p < 0.0001". Empty if the test does not hold."""
    p = for_reading(PValue(test.p_value))
    return (f"p < {p[1:]}" if p.startswith("<") else f"p = {p}") * test.holds


def findings_line(tests: ResidualTests) -> str:
    """What the tests found, in a few words. Empty if none holds."""
    held = [test for test in tests.each if test.holds]
    if findings := [test.finding for test in held if test.finding]:
        return f"Tests suggest: {'; '.join(findings)}."
    return f"{count(len(held), 'test finds', 'tests find')} no sign of a problem." * bool(held)


def _degrees(test: ResidualTest) -> str:
    return ", ".join(map(str, test.df))
