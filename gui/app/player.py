"""Playback of a descent: the current step and the playback speed."""

import time
from dataclasses import replace
from typing import Any

from PySide6.QtCore import QObject, Qt, QTimer, Signal

from core.present.coach import Verdict
from core.present.runs import race_report
from core.project.document import ComparisonRun, Document
from core.solvers.descent import TrainingState
from core.solvers.plan import THE_END
from gui.app.session import FIT_CHANNEL, Session
from gui.app.view_keys import FIT_TAB, LOSS_BY_EPOCH, SPEED, TAB

# Speed 0 goes straight to the end.
SPEEDS = (0.25, 0.5, 1.0, 2.0, 4.0, 16.0, 0.0)
MAX_COMPARISON_RUNS = 5
_FRAME_MILLISECONDS = 16
# Playback starts slowly and speeds up, because later steps change little.
_FIRST_STEPS_PER_SECOND = 4.0
# A race is decided in its first few epochs.
_FIRST_EPOCHS_PER_SECOND = 1.5
_GROWTH_PER_SECOND = 0.45
# A lesson's outcome plays faster, since its step may have no buttons to skip it.
_OUTCOME_PACE = 2.0


def speed_name(speed: float) -> str:
    return f"Speed {speed:g}×" if speed else "Top speed"


class Player(QObject):
    changed = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session = session
        # The highest step reached in this run, which is the timeline's length.
        self.furthest = 0
        self._position = self._last_tick = 0.0
        self._pause_when_decided = False
        # The step at which a lesson's outcome ends, while it plays.
        self._outcome_step: int | None = None
        self._timer = QTimer(
            self, interval=_FRAME_MILLISECONDS, timerType=Qt.TimerType.PreciseTimer
        )
        self._timer.timeout.connect(self._tick)
        session.opened.connect(self._on_opened)
        session.snapshot_changed.connect(self._on_snapshot_changed)

    @property
    def is_playing(self) -> bool:
        return self._timer.isActive()

    @property
    def training_state(self) -> TrainingState | None:
        return self._session.snapshot.training_state

    @property
    def step(self) -> int:
        """The requested step, or the last step if the run ends before it."""
        requested = self._session.document.step
        ended = requested == THE_END or (
            self.training_state is not None and self.training_state.is_last
        )
        return (
            min(requested, self.training_state.step if self.training_state else 0)
            if ended
            else requested
        )

    @property
    def at_end(self) -> bool:
        training_state = self.training_state
        return bool(
            training_state
            and training_state.is_last
            and self._session.document.step >= training_state.step
        )

    @property
    def speed(self) -> float:
        speed = self._session.view(SPEED, 1.0)
        return speed if speed in SPEEDS else 1.0

    @property
    def race_report(self) -> str | None:
        """The outcome of the current race, once it is decided."""
        snapshot = self._session.snapshot
        if (
            snapshot.training_state is None
            or not snapshot.comparison_runs
            or not self._session.is_race
        ):
            return None
        return race_report([snapshot.training_state, *snapshot.comparison_runs])

    def toggle(self) -> None:
        if self.is_playing:
            self.pause()
        else:
            self.play()

    def play(self) -> None:
        self._ensure_descent()
        if self.at_end:
            self.reset()
        self._position, self._last_tick = self.step + 0.99, time.monotonic()
        self._pause_when_decided, self._outcome_step = False, None
        self._timer.start()
        self.changed.emit()

    def show_outcome(self) -> bool:
        """As `Session.show_outcome`, but a descent is played up to the outcome's step."""
        step = self._session.lesson_step
        outcome = step.outcome if step else None
        start = self._start_for(outcome) if outcome else None
        if not self._session.show_outcome(from_step=start):
            return False
        if outcome and start is not None:
            self.play()
            self._outcome_step = outcome.step
        return True

    def _start_for(self, outcome: Document) -> int | None:
        """The step from which `outcome` is played. None if there is nothing to watch."""
        now = self._session.document
        is_descent = outcome.settings.descends and outcome.guess is None
        is_same_run = all(
            getattr(now, name) == getattr(outcome, name) for name in ("table", "spec", "settings")
        )
        start = now.step if is_same_run and now.step <= outcome.step else 0
        is_watched = is_descent and outcome.view.get(TAB, FIT_TAB) == FIT_TAB
        return start if is_watched and outcome.step > start + 1 else None

    def finish_outcome(self) -> bool:
        """Skip to the end of an outcome. False if none is playing."""
        if not self.is_playing or self._outcome_step is None:
            return False
        self._timer.stop()
        self.seek(self._outcome_step)
        self.changed.emit()
        return True

    def pause(self) -> None:
        if self.is_playing and not self._session.is_stale:
            self.cancel()
        self._timer.stop()
        self.changed.emit()

    def cancel(self) -> None:
        """Cancel the running fit and stay at the displayed step."""
        self._timer.stop()
        self._session.worker.cancel(FIT_CHANNEL)
        self._session.follow_step(self.training_state.step if self.training_state else 0)
        self.changed.emit()

    def forward(self) -> None:
        self.pause()
        self._ensure_descent()
        if not self.at_end:
            self.seek(self.step + 1)

    def finish(self) -> None:
        self.pause()
        self._ensure_descent()
        self.seek(THE_END)

    def back(self) -> None:
        self.pause()
        self.seek(max(0, self.step - 1))

    def seek(self, step: int) -> None:
        self._position = step
        self._session.adjust(step=step)

    def reset(self) -> None:
        self.pause()
        self.restart()

    def restart(self, **changes: Any) -> None:
        """Go to step 0 with these settings. A rate set mid-run now applies from the start."""
        settings = self._session.document.settings
        if settings.rate_changes:
            settings = replace(
                settings, learning_rate=settings.rate_changes[-1][1], rate_changes=()
            )
        settings = replace(settings, **changes)
        self.furthest, self._position = 0, 0.0
        if settings == self._session.document.settings and self._session.document.guess is None:
            self._session.adjust(step=0)
        else:
            self._session.adjust(settings=settings, step=0, guess=None)

    def set_rate(self, rate: float) -> None:
        """During a run, continue from this step at `rate`. Otherwise restart with it."""
        self._ensure_descent()
        step, settings = self.step, self._session.document.settings
        if not step or self.at_end:
            self.restart(learning_rate=rate)
            return
        earlier = tuple(change for change in settings.rate_changes if change[0] < step)
        self.furthest = step
        self._session.adjust(settings=replace(settings, rate_changes=(*earlier, (step, rate))))

    def scale_rate(self, factor: float) -> None:
        """Multiply the current learning rate by `factor`."""
        self._ensure_descent()
        settings, step = self._session.document.settings, self.step
        # The settings take priority, because on a large table the snapshot lags behind them.
        rates = [
            self.training_state and self.training_state.plan.first_rate,
            settings.learning_rate,
        ]
        rates += [rate for at, rate in settings.rate_changes if at <= step]
        if known := [rate for rate in rates if rate]:
            self.set_rate(float(f"{min(max(known[-1] * factor, 1e-300), 1e300):.6g}"))

    def choose_solver(self, key: str) -> None:
        """Switch solver. An exact solver ends a race, but pinned runs are kept."""
        self.pause()
        self.restart(solver=key)
        document = self._session.document
        if self._session.is_race and not document.settings.descends:
            pinned = (
                comparison for comparison in document.comparison_runs if comparison.step is not None
            )
            self._session.adjust(comparison_runs=tuple(pinned))

    def follow_advice(self) -> None:
        """Apply the change that the coach suggests, and run again."""
        advice = self._session.snapshot.advice
        if advice is None or not advice.fix or self._session.is_stale:
            return
        if advice.ridge is not None:
            spec = replace(self._session.document.spec, ridge=advice.ridge)
            self.restart()
            self._session.edit(advice.fix, spec=spec)
        elif advice.changes.keys() == {"epochs"}:
            self.set_epochs(None)
        else:
            self.restart(**advice.changes)
        if self._session.document.settings.descends:
            self.play()

    def set_epochs(self, epochs: int | None) -> None:
        """Set the epoch limit but keep the step, so that a finished run can be continued."""
        self.furthest = self.step
        settings = replace(self._session.document.settings, epochs=epochs)
        self._session.adjust(settings=settings, step=self.step)

    def start_from(self, coefficients: tuple[float, ...]) -> None:
        self.restart(start=coefficients, **self._descent_changes())

    def pin(self) -> None:
        """Keep this run on the plots as a comparison run."""
        document = self._session.document
        if (
            self.training_state
            and (comparison := ComparisonRun(document.settings, document.step))
            not in document.comparison_runs
        ):
            self._session.adjust(
                comparison_runs=(*document.comparison_runs, comparison)[-MAX_COMPARISON_RUNS:]
            )

    def race(self) -> None:
        """Run batch, mini-batch and stochastic descent side by side, epoch by epoch.

        Playback pauses once the race is decided, so that later epochs do not compress the plot.
        """
        advice = self._session.snapshot.advice
        # Use the default learning rate if the current one is unstable.
        fails = advice is not None and advice.verdict in (Verdict.UNSTABLE, Verdict.DIVERGED)
        self.restart(solver="batch", **({"learning_rate": None} if fails else {}))
        settings = self._session.document.settings
        comparison_runs = (
            ComparisonRun(replace(settings, solver=key)) for key in ("minibatch", "sgd")
        )
        self._session.set_view(LOSS_BY_EPOCH, True)
        self._session.adjust(comparison_runs=tuple(comparison_runs))
        self.play()
        self._pause_when_decided = True

    def _descent_changes(self) -> dict[str, str]:
        return {} if self._session.document.settings.descends else {"solver": "batch"}

    def _ensure_descent(self) -> None:
        document = self._session.document
        if document.guess is not None:
            self.start_from(document.guess)
        elif not document.settings.descends:
            self.restart(solver="batch")

    def _tick(self) -> None:
        session = self._session
        if session.worker.is_busy(FIT_CHANNEL):
            return
        now = time.monotonic()
        elapsed, self._last_tick = min(now - self._last_tick, 0.1), now
        if self.speed:
            in_epochs = self._session.is_race and not (
                self.training_state and self.training_state.plan.is_noisy
            )
            first = _FIRST_EPOCHS_PER_SECOND if in_epochs else _FIRST_STEPS_PER_SECOND
            steps_per_second = max(first, _GROWTH_PER_SECOND * self._position)
            pace = 1.0 if self._outcome_step is None else _OUTCOME_PACE
            self._position += pace * self.speed * steps_per_second * elapsed
        else:
            # Advance in growing jumps, so that a long run still shows progress.
            self._position = 4 * self._position + 256
        if self._outcome_step is not None and self._position >= self._outcome_step:
            self.finish_outcome()
        elif int(self._position) > session.document.step:
            session.adjust(step=int(self._position))

    def _on_snapshot_changed(self) -> None:
        session, training_state = self._session, self.training_state
        if not session.is_stale:
            if (
                training_state is None
                or training_state.is_last
                or (self._pause_when_decided and self.race_report)
            ):
                self._pause_when_decided = False
                self._timer.stop()
            self.furthest = 0 if training_state is None else max(self.furthest, training_state.step)
            if training_state and training_state.is_last:
                self.furthest = training_state.step
                if training_state.step and training_state.step <= session.document.step < THE_END:
                    session.follow_step(THE_END)
        self.changed.emit()

    def _on_opened(self) -> None:
        self._timer.stop()
        self.furthest = 0
