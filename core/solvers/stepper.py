"""Feeds the descent loop: which rows each step sees, and at what rate."""

import numpy as np

from core.arrays import Floats, Indices
from core.progress import report
from core.solvers import kernel
from core.solvers.plan import Plan
from core.solvers.settings import Rule
from core.solvers.space import Feed

_RULES = {Rule.PLAIN: kernel.PLAIN, Rule.MOMENTUM: kernel.MOMENTUM, Rule.ADAM: kernel.ADAM}
# Small tables are shuffled many epochs at a time, or shuffling would take longer than descending.
_ROWS_PER_DEAL = 1 << 14
# Interpreting this many multiplications takes about as long as loading the compiled loop.
_INTERPRETED_WORK = 400_000
# Between two looks at the progress listener: some tens of milliseconds, compiled.
_WORK_PER_CALL = 20_000_000
# Rows that come from a file are held, and shuffled, this many numbers at a time.
_STRETCH_CELLS = 3_000_000


class Stepper:
    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        # A first epoch that is long in itself is not worth starting in the interpreter.
        self._work = plan.steps_per_epoch * plan.step_cost
        self._shuffles = plan.is_noisy and plan.settings.shuffle
        self._feed = plan.space.feed if plan.is_noisy else None
        is_at_hand = plan.is_noisy and not self._feed
        self._rows = plan.space.rows if is_at_hand else plan.space.summary_rows
        self.epochs_per_shuffle = max(1, _ROWS_PER_DEAL // len(self._rows)) if self._shuffles else 1
        is_dealt = not (self._shuffles or self._feed)
        self._deal: tuple[int, Indices] = (0 if is_dealt else -1, np.arange(len(self._rows)))

    def is_quick(self, steps: int) -> bool:
        """Whether `steps` more take only a few milliseconds even when interpreted."""
        return steps * self.plan.step_cost < 4000 and len(self._rows) <= _ROWS_PER_DEAL

    def advance(self, state: Floats, step: int, stops: Indices) -> Floats:
        """The states at the ascending `stops`, going on from `state` at `step`."""
        plan = self.plan
        snapshots = np.empty((len(stops), *state.shape))
        done, last = 0, int(stops[-1])
        self._work += (last - step) * plan.step_cost
        long = self._work > _INTERPRETED_WORK and not self.is_quick(last - step)
        loop = kernel.compiled() if long or kernel.is_compiled() else kernel.descend
        while step < last:
            given = plan.settings.epochs is not None
            report("Training", step / plan.last_step if given else None)
            order, position, deal_end = self._order_after(step)
            rate, decay, rate_end = plan.segment(step)
            until, walks = min(last, deal_end, rate_end), step < plan.last_walked
            if walks:
                until = min(until, plan.last_walked, step + 1 + _WORK_PER_CALL // plan.step_cost)
            reached = int(np.searchsorted(stops, until, side="right"))
            leg = np.append(stops[done:reached], until)
            taken = np.zeros((len(leg), *state.shape))
            if walks:
                size = plan.batch_size if plan.is_noisy else len(self._rows)
                rule, penalty = _RULES[plan.settings.rule], plan.space.penalty
                with np.errstate(all="ignore"):
                    loop(
                        self._rows, order, position, size, penalty, rule, rate, decay,
                        state.copy(), step, leg, taken, np.empty(state.shape[1]),
                    )  # fmt: skip
            else:
                taken[:, 0] = plan.space.leap(state[0], rate, leg - step)
            snapshots[done:reached], state = taken[:-1], taken[-1]
            done, step = reached, until
        return snapshots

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
            return self._stretch_after(step, self._feed)
        plan, rows = self.plan, len(self._rows)
        epoch, batch = divmod(step, plan.steps_per_epoch)
        if not self._shuffles:
            return self._deal[1], batch * plan.batch_size, plan.last_step
        deal, epoch = divmod(epoch, self.epochs_per_shuffle)
        if deal != self._deal[0]:
            # Seeded by its number, so that any step can be replayed.
            order = np.tile(np.arange(rows), (self.epochs_per_shuffle, 1))
            random = np.random.default_rng([int(plan.settings.seed), deal])
            # For one epoch, both give the same order, and the first takes half the time.
            if len(order) == 1:
                random.shuffle(order[0])
            else:
                random.permuted(order, axis=1, out=order)
            self._deal = deal, order.ravel()
        end = (deal + 1) * self.epochs_per_shuffle * plan.steps_per_epoch
        return self._deal[1], epoch * rows + batch * plan.batch_size, end

    def _stretch_after(self, step: int, feed: Feed) -> tuple[Indices, int, int]:
        """Like `_order_after`, once the whole batches around `step` have been read."""
        plan, size = self.plan, self.plan.batch_size
        epoch, batch = divmod(step, plan.steps_per_epoch)
        batches = max(1, _STRETCH_CELLS // (size * self._rows.shape[1]))
        first = batch - batch % batches
        begins = step - batch % batches
        rows = range(first * size, min((first + batches) * size, plan.problem.summary.rows))
        if begins != self._deal[0]:
            seed = [int(plan.settings.seed), epoch] if self._shuffles else None
            # A file that fits in one stretch is read only once.
            if self._deal[0] < 0 or batches < plan.steps_per_epoch:
                self._rows = plan.space.summary_rows
                scattered = seed if batches < plan.steps_per_epoch else None
                self._rows = feed.stretch(plan.space.rows_of, rows, scattered)
            order = np.arange(len(rows))
            if seed:
                np.random.default_rng([*seed, first + 1]).shuffle(order)
            self._deal = begins, order
        return self._deal[1], (batch - first) * size, begins - (-len(rows) // size)
