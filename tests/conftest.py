import ctypes
import os
import sys
from pathlib import Path

import pytest
from hypothesis import settings
from hypothesis.internal.conjecture import providers

# As in main.py: beside another test process, these threads would only spin.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")
# Hypothesis also draws constants from whichever of our modules are imported, which depends on the
# order of the tests. It has no setting to turn that off.
providers._get_local_constants = lambda: providers._local_constants


@pytest.fixture(scope="session")
def shared_data():
    """Public data files, which belong to their publishers and lie beside the checkout."""
    folder = Path(__file__).resolve().parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the public data files are not in ../shared/data")
    return folder


@pytest.fixture(scope="session")
def needs_dask():
    pytest.importorskip("distributed")
    # On Windows before Python 3.13, Dask loops until the clock gives five equal readings in ten.
    if sys.platform == "win32" and hasattr(ctypes.CDLL("ntdll"), "wine_get_version"):
        pytest.skip("Wine's clock is too fine for Dask, which can wait for ever")
