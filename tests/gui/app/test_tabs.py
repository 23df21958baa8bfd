"""The centre tabs."""

import numpy as np
import pandas as pd

from core.data.frames import table_from_frame
from core.project.choices import Choices
from core.project.document import Document


def test_a_hidden_tab_leaves_the_window_and_returns_as_it_was_in_the_new_look(app):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(90, 30))).add_prefix("x")
    document = Document(table_from_frame(frame))
    app.open(Choices("x0", list(frame.columns[1:])).applied_to(document))
    window, results = app.window, app.window.show_tab("results")
    app.settle()
    results.area.verticalScrollBar().setValue(500)
    window.show_tab("fit")
    assert not window.isAncestorOf(results)
    window.commands["theme_dark"].trigger()
    app.settle()
    assert window.show_tab("results") is results
    app.settle()
    assert results.isVisible()
    assert results.area.verticalScrollBar().value() == 500
    assert results.headline.palette().windowText().color().name() == window.look.theme.text.lower()
