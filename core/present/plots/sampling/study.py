"""From a model and the tab's choices to its pictures and sentences."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from core.arrays import Floats
from core.caching import cached_property
from core.errors import FitError
from core.model.design.spec import ModelSpec
from core.model.design.stated import Stated
from core.model.estimate import Estimate
from core.model.problem import Problem
from core.model.statistics.bootstrap import spread
from core.model.statistics.uncertainty import Uncertainty
from core.present.plots.sampling.charts import (
    Histogram,
    IntervalChart,
    TradeOff,
    axis_range,
    histogram,
)
from core.present.plots.sampling.choices import (
    BIAS,
    DEGREE,
    INTERVALS,
    MOST_ROWS,
    ROWS,
    SHUFFLE,
    VARIED,
    SamplingChoices,
)
from core.present.plots.sampling.fan import Fan, Slice
from core.present.plots.sampling.trade_off import current_value, variant, variants
from core.present.plots.slices import is_straight
from core.progress import within
from core.sampling.bias_variance import decompose
from core.sampling.bootstrap import caveats, require_best_fit
from core.sampling.experiment import TASK, Draws, Experiment, Outcome
from core.sampling.inference import as_extreme, margins, shuffle_p_value
from core.sampling.sources import FromTruth, Resampled, Shuffled, Source
from core.sampling.truth import Truth
from core.wording import count, listed, number, percent, quoted

# A larger generated table still gives samples of this size, unless another is chosen.
_USUAL_MOST_ROWS = 1000
_MOST_INTERVALS = 100
# A percentile interval or a verdict from fewer samples would mislead.
_ENOUGH = 100


@dataclass(frozen=True, eq=False)
class SamplingPicture:
    count: int
    fan: Fan
    # None if this model has no such chart; `sentence` then says why.
    chart: Histogram | IntervalChart | TradeOff | None
    title: str
    # The main numbers, in a few words.
    summary: str
    # What the chart shows, or what to do next.
    sentence: str
    figures: Mapping[str, float] = field(default_factory=dict)
    notes: tuple[str, ...] = ()


class Study:
    """For one thread at a time. It takes over the fits of an `earlier` one where they apply."""

    def __init__(
        self,
        problem: Problem,
        truth: Truth | None,
        choices: SamplingChoices,
        earlier: "Study | None" = None,
    ) -> None:
        self.problem, self.choices = problem, choices
        self.has_truth = bool(truth and truth.describes(problem.design.table, problem.spec))
        uses_truth = self.has_truth and choices.source != ROWS and choices.show != SHUFFLE
        self.truth = truth if uses_truth else None
        self.level = choices.level if 0.01 <= choices.level <= 0.9999 else SamplingChoices.level
        self.varied = choices.vary if choices.vary in VARIED else DEGREE
        seed, rows = max(choices.seed, 0), choices.rows if 2 <= choices.rows <= MOST_ROWS else 0
        self.source: Source = Resampled(rows, seed)
        if choices.show == SHUFFLE:
            self.source = Shuffled(seed)
        elif self.truth:
            self.source = FromTruth(self.truth, rows or self.usual_rows, seed)
        self.rows = self.source.size(problem.design)
        is_same = earlier and (earlier.problem, earlier.source) == (problem, self.source)
        self._experiments: dict[object, Experiment] = (
            earlier._experiments if earlier and is_same else {}
        )

    @property
    def usual_rows(self) -> int:
        rows = self.problem.qr.rows
        return min(rows, _USUAL_MOST_ROWS) if self.truth else rows

    @property
    def noun(self) -> str:
        """What a sample is called."""
        return "shuffle" if self.choices.show == SHUFFLE else "sample" if self.truth else "resample"

    @property
    def reference_name(self) -> str:
        if self.choices.show == SHUFFLE:
            return "unshuffled fit"
        return "truth" if self.truth else "fit to all rows"

    @cached_property
    def term(self) -> int:
        terms, kept = self.problem.terms, self.problem.rank.kept.tolist()
        slopes = [index for index in kept if index or not terms.intercept]
        named = (index for index in kept if terms.names[index] == self.choices.term)
        return int(next(named, (*slopes, 0)[0]))

    def picture(self, samples: int) -> SamplingPicture:
        show = self.choices.show
        experiment = self._experiment(self.problem.spec, detailed=show in (INTERVALS, SHUFFLE))
        if not self.truth:
            require_best_fit(self.problem)
        draws = experiment.draw(min(max(samples, 0), experiment.most_samples))
        rows = self.source.sample(self.problem.design, len(draws) - 1) if len(draws) else None
        chart = {INTERVALS: self._intervals, SHUFFLE: self._shuffles, BIAS: self._trade_off}
        with np.errstate(all="ignore"):
            fan = self._slice.fan(draws, rows, with_average=show == BIAS)
            blank = SamplingPicture(len(draws), fan, None, "", "", "")
            picture = chart.get(show, self._fits)(blank, draws)
        notes = [*picture.notes]
        if show != SHUFFLE:
            notes += draws.notes(self.noun, penalised=bool(self.problem.penalty))
        if isinstance(picture.chart, Histogram) and picture.chart.beyond:
            notes.append(f"Beyond the ends of the axis: {count(picture.chart.beyond, 'value')}.")
        if others := self._slice.others:
            notes.append(f"The lines hold {listed(others, 3)} at the mean.")
        return replace(picture, notes=tuple(notes))

    def _experiment(self, spec: ModelSpec, *, detailed: bool = False) -> Experiment:
        if (key := (spec, detailed)) not in self._experiments:
            own = self.problem
            problem = own if spec == own.spec else variant(own, self.varied, spec)
            self._experiments[key] = Experiment(problem, self.source, detailed=detailed)
        return self._experiments[key]

    @cached_property
    def _slice(self) -> Slice:
        terms = self.problem.terms
        monomial = terms.monomials[terms.active][self.term]
        column = terms.variables[monomial[0][0] if monomial else 0].column
        return Slice(self.problem, column, self.truth, self.choices.show == SHUFFLE)

    @cached_property
    def _stated(self) -> Stated:
        return Stated.of(self.problem.design)

    @property
    def _is_slope(self) -> bool:
        """Whether the term is the model's only one besides the intercept, and not a level."""
        terms = self.problem.terms
        return len(terms.monomials) == 2 and self.term == len(terms) - 1 and not terms.levels

    @property
    def _kind(self) -> str:
        if self.problem.terms.intercept and not self.term:
            return "intercept"
        return "slope" if self._is_slope else "coefficient"

    @property
    def _label(self) -> str:
        name = self._stated.names[self.term]
        if self._kind == "intercept":
            return name
        is_line = is_straight(self.problem, self.problem.spec.features)
        is_plain = self._is_slope and is_line and not self._stated.clocks
        return "Slope" if is_plain else f"Coefficient of {name}"

    @cached_property
    def _unit(self) -> float | None:
        """What a date's unit multiplies the coefficient by. None if its origin moves it too."""
        line = self._stated.from_coef[self.term]
        return float(line[self.term]) if np.count_nonzero(line) == 1 else None

    def _shown(self, coefficients: Floats, shifted: Floats) -> Floats:
        own = coefficients[..., self.term]
        if self._unit is not None:
            return own * self._unit
        return np.where(np.isnan(own), np.nan, self._stated.of_shifted(shifted)[..., self.term])

    def _values(self, draws: Draws) -> Floats:
        return self._shown(draws.coefficients, draws.shifted)

    @cached_property
    def _fitted(self) -> float:
        return float(self._shown(self.problem.minimum.coef, self.problem.minimum.shifted))

    @cached_property
    def _reference(self) -> float | None:
        if self.truth is None:
            return self._fitted
        true = self.truth.coefficients(self.problem.terms)
        return None if true is None else float(true[self.term])

    @cached_property
    def _deviation(self) -> float:
        """Roughly, of the coefficient in samples as large as the table. It only sizes the axis."""
        problem = self.problem
        if problem.penalty or problem.separation:
            return 0.0
        noise = math.sqrt(problem.least_squares.mse * problem.qr.weight / problem.qr.rows)
        changes = self._stated.from_shifted[self.term] @ problem.covariance_root
        size = float(np.hypot.reduce(changes)) * (1 if problem.terms.classes else noise)
        return size * math.sqrt(problem.qr.rows / self.usual_rows)

    def _histogram(self, values: Floats, anchors: list[float]) -> Histogram:
        own = self._deviation * math.sqrt(self.usual_rows / self.rows)
        ends = axis_range(values[np.isfinite(values)], anchors, max(self._deviation, own))
        return histogram(self._label, values, ends, own, self._reference)

    def _fits(self, picture: SamplingPicture, draws: Draws) -> SamplingPicture:
        values, reference = self._values(draws), self._reference
        known = values[~np.isnan(values)]
        chart = self._histogram(values, [self._fitted if reference is None else reference])
        picture = replace(picture, chart=chart, title=count(len(known), self._kind))
        picture = replace(picture, sentence=self._invitation(), notes=tuple(caveats(self.problem)))
        if len(known) < 2:
            return replace(picture, summary=number(known[0]) if len(known) else "")
        mean, (deviation, low, high) = float(known.mean()), spread(known, self.level)
        figures = {"mean": mean, "sd": deviation, "low": low, "high": high}
        summary = f"mean {_rounded(mean, deviation)}    SD {_rounded(deviation, deviation)}"
        picture = replace(picture, summary=summary, figures=figures)
        if len(known) < _ENOUGH:
            return picture
        sentence = (
            f"The middle {percent(self.level)} of the {self._kind}s lie between "
            f"{_rounded(low, deviation)} and {_rounded(high, deviation)}."
        )
        if self.truth is None and self.rows == self.usual_rows:
            sentence += " This is the bootstrap interval. Their SD is the standard error."
        elif self.truth:
            sentence += " The standard error is an estimate of their SD."
        chart = replace(chart, interval=(low, high), level=self.level)
        return replace(picture, chart=chart, sentence=sentence)

    def _invitation(self) -> str:
        if self.truth:
            return f"Each sample is {count(self.rows, 'new row')} around {self.truth.equation}."
        rows = count(self.rows, "row")
        return f"Each resample draws {rows} from the table at random, with replacement."

    def _intervals(self, picture: SamplingPicture, draws: Draws) -> SamplingPicture:
        problem, reference = self.problem, self._reference
        picture = replace(picture, title="Confidence intervals")
        loss = problem.objective.loss
        if problem.penalty or not loss.is_smooth or (loss.is_robust and problem.spec.robust_errors):
            reason = " ".join(Uncertainty.of(Estimate(problem, "qr", problem.minimum)).notes)
            return replace(picture, sentence=f"A sample has no interval here. {reason}")
        if reference is None:
            return replace(
                picture,
                sentence="This model's terms cannot match the true function, so the coefficient "
                "has no true value. Add the missing terms.",
            )
        if self._unit is None:
            reason = (
                "This coefficient depends on the first date. Choose another coefficient under "
                "Options."
            )
            return replace(picture, sentence=reason)
        values, reach = self._values(draws), self._unit * margins(draws, self.term, self.level)
        known = np.flatnonzero(np.isfinite(values + reach))
        misses = np.abs(values - reference) > reach
        shown, caught = known[-_MOST_INTERVALS:], len(known) - int(misses.sum())
        ends = np.concatenate([values[shown] - reach[shown], values[shown] + reach[shown]])
        low, high = axis_range(ends, [reference], 1.3 * self._deviation)
        parts = shown + 1, values[shown], reach[shown], misses[shown]
        chart = IntervalChart(self._label, *parts, reference, low, high)
        wanted = f"the true {self._kind}" if self.truth else f"the {self._kind} of all the rows"
        sentence = (
            f"Each {self.noun} gives its own {percent(self.level)} confidence interval. In the "
            f"long run, {percent(self.level)} of them should contain {wanted}."
        )
        picture = replace(
            picture, chart=chart, sentence=sentence, title=count(len(known), "interval")
        )
        if lacking := int(np.count_nonzero(np.isfinite(values))) - len(known):
            note = f"{count(lacking, self.noun)} gave no interval: too few rows, or no noise."
            picture = replace(picture, notes=(note,))
        if not len(known):
            return picture
        # Four standard errors, so that chance alone hardly ever brings this sentence up.
        expected = self.level * len(known)
        chance = 4 * math.sqrt(expected * (1 - self.level))
        if len(known) >= _MOST_INTERVALS and caught < expected - chance:
            why = (
                "Here fewer do. Possible causes are outliers, uneven noise, a curve or too few "
                "rows."
            )
            picture = replace(picture, sentence=f"{sentence} {why}")
        summary = f"{caught:,} contain it ({percent(caught / len(known))})"
        return replace(picture, summary=summary, figures={"caught": caught, "of": len(known)})

    def _shuffles(self, picture: SamplingPicture, draws: Draws) -> SamplingPicture:
        problem, loss = self.problem, self.problem.objective.loss
        if self._is_slope and problem.terms.intercept:
            label, values, observed = self._label, self._values(draws), self._fitted
            strengths, strength, how = np.abs(values), abs(observed), "a slope at least as steep"
            anchors = [0.0, observed, -observed]
        else:
            label, values, observed = loss.title(), draws.losses, problem.objective.best_loss
            strengths, strength, how = -values, -observed, "a fit at least as good"
            anchors = [observed]
            if loss.is_quadratic and problem.terms.intercept and problem.target_variance:
                label, anchors = "R²", [0.0, 1 - observed / problem.target_variance]
                values, observed = 1 - values / problem.target_variance, anchors[1]
        ends = axis_range(values[np.isfinite(values)], anchors, 0.0)
        is_extreme = as_extreme(draws, strengths, strength)
        chart = histogram(label, values, ends, (ends[1] - ends[0]) / 12, observed, is_extreme)
        shuffles, extreme = len(draws) - draws.troubles[Outcome.FAILED], int(is_extreme.sum())
        target = quoted(problem.terms.target.column)
        sentence = f"Shuffling {target} removes any real relation, so any pattern left is chance."
        picture = replace(picture, chart=chart, title=count(shuffles, "shuffle"), sentence=sentence)
        if separated := draws.troubles[Outcome.SEPARATED]:
            note = f"{count(separated, 'shuffle')} separated the classes, which counts as extreme."
            picture = replace(picture, notes=(note,))
        if not shuffles:
            return picture
        p = shuffle_p_value(extreme, shuffles)
        if shuffles >= _ENOUGH:
            verdict = (
                "rarely gives a relation this strong" if p < 0.05 else "could explain this relation"
            )
            sentence = (
                f"{extreme:,} of {shuffles:,} shuffles of {target} gave {how} as the real data. "
                f"Chance alone {verdict}."
            )
        summary = f"{extreme:,} as extreme    p = {number(p, 2)}"
        figures = {"p": p, "extreme": extreme}
        return replace(picture, summary=summary, sentence=sentence, figures=figures)

    @cached_property
    def _variants(self) -> dict[float, ModelSpec]:
        return variants(self.problem, self.varied, self.rows)

    def _trade_off(self, picture: SamplingPicture, draws: Draws) -> SamplingPicture:
        assert isinstance(self.source, FromTruth | Resampled)
        try:
            values, errors, troubled = list(self._variants), [], []
        except FitError as error:
            return replace(picture, title="Bias and variance", sentence=str(error))
        for place, (value, spec) in enumerate(self._variants.items()):
            with within(TASK, place / len(values)):
                # Before the first sample there is nothing to chart, so no other model is fitted.
                experiment = self._experiment(spec if len(draws) else self.problem.spec)
                own = experiment.draw(min(len(draws), experiment.most_samples))
                errors.append(decompose(experiment.problem, self.source, own))
            if not own.determine_function(experiment.problem).all():
                troubled.append(number(value))
        now, name = current_value(self.problem, self.varied), VARIED[self.varied]
        current = values.index(now) if now is not None and now in values else None
        chart = TradeOff(self.varied, np.array(values), tuple(errors), current, bool(self.truth))
        sentence = (
            "Bias is how far the average fit is from the true function. Variance is how much the "
            "fits differ."
            if self.truth
            else "Each row is predicted by the resamples that leave it out. The true function is "
            "unknown, so bias and noise cannot be separated."
        )
        note = f"Samples with no unique fit are left out at {name[0].lower()}{name[1:]} "
        notes = (f"{note}{', '.join(troubled)}.",) if troubled else ()
        title = count(len(draws), self.noun)
        picture = replace(picture, chart=chart, title=title, sentence=sentence, notes=notes)
        if chart.best is None:
            return picture
        figures = {"best": values[chart.best]}
        if current is not None:
            figures |= {"bias": errors[current].squared_bias, "variance": errors[current].variance}
        where = "degree" if self.varied == DEGREE else "λ ="
        summary = f"lowest error at {where} {number(values[chart.best])}"
        return replace(picture, summary=summary, figures=figures)


def _rounded(value: float, deviation: float) -> str:
    """To the second digit of `deviation`."""
    if not (value and deviation > 1e-9 * abs(value)):
        return number(value)
    last = math.floor(math.log10(deviation)) - 1
    digits = math.floor(math.log10(abs(value))) - last + 1
    return number(value, digits, steady=True) if digits > 0 else "0"
