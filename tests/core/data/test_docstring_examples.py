import doctest
from importlib import import_module

import pytest


@pytest.mark.parametrize("name", ["blocks", "formats", "load", "options"])
def test_the_examples_in_the_readers_docstrings_run(name):
    failed, attempted = doctest.testmod(import_module(f"core.data.reading.{name}"))
    assert attempted > 0
    assert failed == 0
