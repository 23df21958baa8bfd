"""The playback bar: run, pause, step, the timeline and the speed."""

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QPushButton

from core.present.runs import position_text
from gui.app.context import Context, View
from gui.app.player import SPEEDS, speed_name
from gui.app.view_keys import SPEED
from gui.widgets.basics import button, described, label, row
from gui.widgets.choices import choice
from gui.widgets.icons import show_icon
from gui.widgets.sliders import Slider

_MOST_NOTCHES = 2**30


class PlaybackBar(View):
    view_keys = (SPEED,)

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._buttons: dict[str, QPushButton] = {}
        for key, text, icon in (
            ("reset", "Reset", "skip-backward"),
            ("back", "Back", "skip-previous"),
            ("run", "Run", "play"),
            ("step", "Step", "skip-next"),
            ("pin", "Pin run", "pin-outline"),
            ("race", "Race", "flag-checkered"),
        ):
            action = context.commands[key]
            role = "primary" if key == "run" else ""
            self._buttons[key] = button(text, action.trigger, action.toolTip(), role)
            show_icon(self._buttons[key], icon, self.look, "on_accent" if role else "text")
        for key in ("back", "step"):
            self._buttons[key].setAutoRepeat(True)
        self.timeline = described(Slider(), "Timeline", "Drag to go to any step of the run so far.")
        self.timeline.valueChanged.connect(self._scrub)
        self.position = label(role="heading")
        self.position.setAlignment(Qt.AlignmentFlag.AlignCenter)
        names = map(speed_name, SPEEDS)
        self.speed = choice("Speed", zip(names, SPEEDS, strict=True), "How fast the run plays.")
        self.speed.setSizeAdjustPolicy(self.speed.SizeAdjustPolicy.AdjustToContents)
        self.speed.activated.connect(lambda index: self.session.set_view(SPEED, SPEEDS[index]))
        buttons = list(self._buttons.values())
        self.setLayout(
            row(*buttons[:4], (self.timeline, 1), self.position, self.speed, *buttons[4:])
        )
        self.setFocusProxy(self._buttons["run"])
        context.player.changed.connect(self.invalidate)

    def refresh(self) -> None:
        player, snapshot, commands = (
            self.context.player,
            self.session.snapshot,
            self.context.commands,
        )
        training_state = snapshot.training_state
        step = training_state.step if training_state else 0
        for key, each in self._buttons.items():
            each.setEnabled(commands[key].isEnabled())
        run, text = self._buttons["run"], "Pause" if player.is_playing else "Run"
        run.setText(text)
        run.setAccessibleName(text)
        run.setMinimumWidth(self.look.px(84))
        show_icon(run, "pause" if player.is_playing else "play", self.look, "on_accent")
        self.timeline.setEnabled(player.furthest > 0)
        if not self.timeline.isSliderDown():
            with QSignalBlocker(self.timeline):
                self.timeline.setRange(0, min(player.furthest, _MOST_NOTCHES))
                self.timeline.setPageStep(max(1, self.timeline.maximum() // 10))
                self.timeline.setValue(step * self.timeline.maximum() // max(player.furthest, 1))
        text = position_text(training_state) if training_state else "Step 0"
        self.position.setEnabled(training_state is not None)
        self.position.setText(text)
        widest = "".join("0" if letter.isdigit() else letter for letter in text) + "0"
        self.position.setMinimumWidth(self.position.fontMetrics().horizontalAdvance(widest))
        self.speed.setCurrentIndex(SPEEDS.index(player.speed))

    def _scrub(self, notch: int) -> None:
        player = self.context.player
        step = notch * player.furthest // max(self.timeline.maximum(), 1)
        player.pause()
        player.seek(step)
