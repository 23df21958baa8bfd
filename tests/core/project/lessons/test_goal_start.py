from dataclasses import replace

import numpy as np
import pytest

from core.project.lessons.goals import check_goal
from core.project.lessons.model import Control, Goal, Question, QuestionKind, Step
from tests.core.project.lessons.test_homework import LINE, X, Y


@pytest.mark.parametrize(
    ("control", "is_met"), [(Control.SOLVER, False), (Control.LANDSCAPE, True)]
)
def test_starting_weights_count_only_where_a_student_can_place_them(control, is_met):
    setup = replace(LINE, settings=replace(LINE.settings, solver="batch"), step=0)
    question = Question(QuestionKind.GOAL, goals=(Goal("mse", 1.0),))
    step = Step(setup, "", question, (Control.PLAYBACK, control))
    best = tuple(np.polyfit(X, Y, 1)[::-1])
    state = replace(setup, settings=replace(setup.settings, start=best))
    assert check_goal(step, state).is_met is is_met
