"""Feeds the descent loop: which rows each step sees, and at what rate."""

import numpy as np

from core.arrays import Floats, Indices
from core.model.design.chunks import TrainingChunks
from core.progress import report
from core.solvers import compiler, kernel
from core.solvers.plan import Plan

# Small tables are shuffled many epochs at a time, or shuffling would take longer than descending.
_ROWS_PER_SHUFFLE = 1 << 14
# Interpreting this many multiplications takes about as long as loading the compiled loop.
_INTERPRETED_WORK = 400_000
# Between two progress reports: some tens of milliseconds, compiled.
_WORK_PER_CALL = 20_000_000
# NumPy scores this many multiplications' worth of rows in a few milliseconds.
_QUICK_SCORING = 500_000
# Rows that come from a file are held, and shuffled, this many numbers at a time.
_BUFFER_CELLS = 3_000_000


class Stepper:
    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        # A first epoch that is long in itself is not worth starting in the interpreter.
        self._work = plan.steps_per_epoch * plan.step_cost
        self._shuffles = plan.is_noisy and plan.settings.shuffle
        space = plan.space
        # A batch of all the rows of a large file is too much to hold, so a pass sums its gradient.
        self._sums_in_files = bool(
            space.feed and plan.reads_rows and not plan.is_noisy and plan.step_cost > _BUFFER_CELLS
        )
        self._feed = space.feed if plan.reads_rows and not self._sums_in_files else None
        is_in_memory = plan.reads_rows and not space.feed
        self._rows = (space.rows if is_in_memory else space.factor_rows).cells
        self.epochs_per_shuffle = (
            max(1, _ROWS_PER_SHUFFLE // len(self._rows)) if self._shuffles else 1
        )
        is_fixed = not (self._shuffles or self._feed)
        # The current order of rows, and the shuffle or step that it belongs to.
        self._order: tuple[int, Indices] = (0 if is_fixed else -1, np.arange(len(self._rows)))

    def is_quick(self, steps: int) -> bool:
        """Whether `steps` more take only a few milliseconds even when interpreted."""
        plan = self.plan
        return (
            steps * plan.step_cost < 4000
            and (steps + 1) * plan.scoring_cost < _QUICK_SCORING
            and len(self._rows) <= _ROWS_PER_SHUFFLE
            and not (plan.reads_rows and plan.space.feed)
        )

    def advance(self, state: Floats, step: int, stops: Indices) -> Floats:
        """The states at the ascending `stops`, going on from `state` at `step`."""
        if self._sums_in_files:
            return self._advance_by_passes(state, step, stops)
        plan, space = self.plan, self.plan.space
        snapshots = np.empty((len(stops), *state.shape))
        done, last = 0, int(stops[-1])
        self._work += (last - step) * plan.step_cost
        long = self._work > _INTERPRETED_WORK and not self.is_quick(last - step)
        flags = plan.reads_rows and bool(plan.problem.spec.weights), plan.has_lasso
        parts = plan.optimizer.update, plan.optimizer.step_size, space.loss.scalar_gradient, *flags
        loop = (compiler.compiled if long or parts in compiler.LOOPS else kernel.make_loop)(*parts)
        while step < last:
            self._report(step)
            order, position, order_end = self._order_after(step)
            rate, decay, rate_end = plan.segment(step)
            until, iterates = min(last, order_end, rate_end), step < plan.last_iterated
            if iterates:
                until = min(until, plan.last_iterated, step + 1 + _WORK_PER_CALL // plan.step_cost)
            reached = int(np.searchsorted(stops, until, side="right"))
            targets = np.append(stops[done:reached], until)
            taken = np.zeros((len(targets), *state.shape))
            if iterates:
                size = plan.batch_size if plan.reads_rows else len(self._rows)
                with np.errstate(all="ignore"):
                    loop(
                        self._rows, order, position, size, plan.steps_per_epoch,
                        space.loss.parameter, space.penalty, space.thresholds, rate, decay,
                        state.copy(), step, targets, taken, np.empty(state.shape[1]),
                    )  # fmt: skip
            else:
                taken[:, 0] = space.curvature.closed_form(state[0], rate, targets - step)
            snapshots[done:reached], state = taken[:-1], taken[-1]
            done, step = reached, until
        return snapshots

    def _advance_by_passes(self, state: Floats, step: int, stops: Indices) -> Floats:
        """The loop gets the gradient of each pass as the inputs of a single row, with ψ = 1."""
        plan, space, states = self.plan, self.plan.space, {step: state}
        loop = kernel.make_loop(
            plan.optimizer.update,
            plan.optimizer.step_size,
            lambda *_: 1.0,
            has_lasso=plan.has_lasso,
        )
        for now in range(step, int(stops[-1])):
            self._report(now)
            row, taken = np.append(space.full_gradient(state[0]), 0.0), np.zeros((1, *state.shape))
            with np.errstate(all="ignore"):
                loop(
                    row[None], np.arange(1), 0, 1, 1, 0.0, space.penalty, space.thresholds,
                    *plan.segment(now)[:2], state.copy(), now, np.array([now + 1]), taken,
                    np.empty(state.shape[1]),
                )  # fmt: skip
            state = states[now + 1] = taken[0]
        return np.array([states[stop] for stop in stops.tolist()])

    def _report(self, step: int) -> None:
        has_end = self.plan.settings.epochs is not None
        report("Training", step / self.plan.last_step if has_end else None)

    def batch_after(self, step: int) -> Indices | None:
        """Which training rows the update after `step` sees, or None for all or a feed's."""
        if not self.plan.is_noisy or self._feed:
            return None
        order, position, _ = self._order_after(step)
        left_in_epoch = len(self._rows) - position % len(self._rows)
        return order[position : position + min(self.plan.batch_size, left_in_epoch)]

    def _order_after(self, step: int) -> tuple[Indices, int, int]:
        """The order of rows, the place in it after `step`, and the step at which it is used up."""
        if self._feed:
            return self._buffer_after(step, self._feed)
        plan, rows = self.plan, len(self._rows)
        epoch, batch = divmod(step, plan.steps_per_epoch)
        if not self._shuffles:
            return self._order[1], batch * plan.batch_size, plan.last_step
        shuffle, epoch = divmod(epoch, self.epochs_per_shuffle)
        if shuffle != self._order[0]:
            # Seeded by its number, so that any step can be replayed.
            order = np.tile(np.arange(rows), (self.epochs_per_shuffle, 1))
            random = np.random.default_rng([int(plan.settings.seed), shuffle])
            # For one epoch, both give the same order, and the first takes half the time.
            if len(order) == 1:
                random.shuffle(order[0])
            else:
                random.permuted(order, axis=1, out=order)
            self._order = shuffle, order.ravel()
        end = (shuffle + 1) * self.epochs_per_shuffle * plan.steps_per_epoch
        return self._order[1], epoch * rows + batch * plan.batch_size, end

    def _buffer_after(self, step: int, feed: TrainingChunks) -> tuple[Indices, int, int]:
        """Like `_order_after`, once the whole batches around `step` have been read."""
        plan, size = self.plan, self.plan.batch_size
        epoch, batch = divmod(step, plan.steps_per_epoch)
        batches = max(1, _BUFFER_CELLS // (size * (len(plan.problem.terms) + 1)))
        first = batch - batch % batches
        begins = step - batch % batches
        rows = range(first * size, min((first + batches) * size, plan.problem.qr.rows))
        if begins != self._order[0]:
            seed = [int(plan.settings.seed), epoch] if self._shuffles else None
            # A file that fits in one buffer is read only once.
            if self._order[0] < 0 or batches < plan.steps_per_epoch:
                self._rows = plan.space.factor_rows.cells
                sampling_seed = seed if batches < plan.steps_per_epoch else None
                self._rows = feed.read_rows(plan.space.reader.cells, rows, sampling_seed)
            order = np.arange(len(rows))
            if seed:
                np.random.default_rng([*seed, first + 1]).shuffle(order)
            self._order = begins, order
        return self._order[1], (batch - first) * size, begins - (-len(rows) // size)
