"""A report on a fit: what it says, and its form as a page of HTML."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from datetime import date

from core.caching import cached_property
from core.data.table import Kind
from core.errors import FitError, SpringlineError
from core.export.interval_plot import interval_strips
from core.export.report import audit
from core.export.report.choices import ReportChoices, default_title
from core.export.report.method import hold_out_sentence, method_facts
from core.export.templates import template
from core.model.diagnostics import Diagnostics
from core.model.equation import equation_of
from core.model.prediction.coverage import Coverage
from core.model.prediction.forecast import forecast_one
from core.model.prediction.points import asked_columns
from core.model.result import Result
from core.model.selection.classification import THRESHOLD
from core.model.selection.cross_validation import cross_validate
from core.model.statistics.scores import scores
from core.present.asked import calibration_asked, forecast_asked
from core.present.plots.checks import CheckPlot, check_plots
from core.present.svg import SvgImage
from core.present.tables import influence
from core.present.tables.base import ReportTable, for_reading
from core.present.tables.fit import main_measures, model_sentence
from core.present.tables.predictions import point_table
from core.present.tables.residual_tests import p_text, statistic_text
from core.present.tables.results import ResultTables, class_table
from core.present.tables.validation import score_table
from core.present.working import work_out
from core.present.working.school import school_page
from core.present.working.typeset import HtmlWriter, Style
from core.project.analysis import FitSnapshot
from core.project.remembered import fold_count
from core.version import __version__

_BROWSER_WIDTH = 760


@dataclass(frozen=True)
class Figure:
    address: str
    width: int
    height: int


@dataclass(frozen=True, eq=False)
class Report:
    """Works out each part when a section first needs it, and keeps it for the next layout."""

    snapshot: FitSnapshot
    # The name of the data's file.
    source: str | None
    threshold: float = THRESHOLD

    @property
    def result(self) -> Result:
        assert self.snapshot.result is not None
        return self.snapshot.result

    @cached_property
    def tables(self) -> ResultTables:
        return ResultTables.of(self.result)

    @cached_property
    def checks(self) -> Diagnostics:
        return Diagnostics.of(self.result)

    @cached_property
    def check_plots(self) -> list[CheckPlot]:
        return check_plots(self.checks)

    @cached_property
    def classes(self) -> ReportTable | None:
        return class_table(self.result, self.threshold)

    @cached_property
    def scores(self) -> ReportTable:
        result, problem = self.result, self.result.problem
        folds = fold_count(self.snapshot.document, problem.qr.rows)
        try:
            crossed = cross_validate(result, folds, problem.spec.validation.seed)
        except FitError as error:
            table = score_table(problem.terms, scores(result), None, result.loss)
            return replace(table, notes=(*table.notes, str(error)))
        return score_table(problem.terms, scores(result), crossed, result.loss)

    @cached_property
    def forecast(self) -> ReportTable | None:
        document = self.snapshot.document
        return forecast_asked(self.result, document.view, document.interval_level)

    @cached_property
    def calibration(self) -> ReportTable | None:
        document = self.snapshot.document
        return calibration_asked(self.result, document.view, document.interval_level)

    @cached_property
    def predictions(self) -> list[ReportTable]:
        """What was set up on the Predict tab, as far as it still suits the model."""
        return list(filter(None, [self.forecast, self.calibration, self._typed_row()]))

    def _typed_row(self) -> ReportTable | None:
        document, problem = self.snapshot.document, self.result.problem
        typed, names = document.prediction_inputs, asked_columns(problem)
        if not typed or not typed.keys() >= set(names):
            return None
        point, table = {name: typed[name] for name in names}, problem.design.table
        if any(isinstance(point[n], str) != (table[n].kind is Kind.TEXT) for n in names):
            return None
        try:
            found = forecast_one(self.result, point, document.interval_level, Coverage.of(problem))
        except SpringlineError:
            return None
        return point_table(found, point, table)

    def title(self, choices: ReportChoices) -> str:
        return choices.title.strip() or default_title(self.snapshot.document)

    def html(
        self,
        choices: ReportChoices,
        figures: Mapping[str, Figure],
        style: Style,
        address: Callable[[SvgImage], str],
        *,
        page_width: float | None = None,
        with_equation: bool = True,
    ) -> str:
        """With `page_width`, it is written for Qt's layout, not a browser's.

        The template names the `figures` that it can show.
        """
        result, snapshot, today = self.result, self.snapshot, date.today()
        problem, state = result.problem, snapshot.training_state
        writer = HtmlWriter(style, page_width or _BROWSER_WIDTH, address)
        return template("report.html.jinja").render(
            report=self,
            result=result,
            problem=problem,
            document=snapshot.document,
            sections=choices.included(snapshot),
            title=self.title(choices),
            author=choices.author.strip(),
            today=f"{today.day} {today:%B %Y}",
            version=__version__,
            model=model_sentence(result),
            equation=equation_of(result).pieces if with_equation else (),
            measures=main_measures(result),
            method=method_facts(result, state),
            hold_out=hold_out_sentence(problem),
            working=lambda: writer.page(work_out(problem, result, state), numbered=False),
            school_working=lambda: writer.page(school_page(problem), numbered=False),
            figures=figures,
            style=style,
            paged=page_width is not None,
            browser_width=_BROWSER_WIDTH,
            address=address,
            audit=audit,
            influence=influence,
            interval_strips=interval_strips,
            for_reading=for_reading,
            statistic_text=statistic_text,
            p_text=p_text,
        )
