import subprocess
import sys
from pathlib import Path

import pytest

CAPPED = """
import resource, sys
from pathlib import Path
from core.data.reading import read_table
from core.errors import ReadError
resource.setrlimit(resource.RLIMIT_DATA, (2 * 10**9, 2 * 10**9))
resource.setrlimit(resource.RLIMIT_CPU, (30, 30))
for name in sys.argv[1:]:
    try:
        print(read_table(Path(name)).table.row_count, "rows")
    except ReadError as error:
        print(error)
"""


@pytest.fixture
def read_capped():
    """Opens files in a process with 2 GB of memory. Gives a row count or a refusal for each."""
    if sys.platform != "linux":
        pytest.skip("needs a cap on memory")

    def read(*paths):
        command = [sys.executable, "-X", "utf8", "-c", CAPPED, *paths]
        root = Path(__file__).parents[3]
        done = subprocess.run(command, cwd=root, capture_output=True, timeout=90)
        assert (done.returncode, done.stderr.decode()) == (0, "")
        return done.stdout.decode()

    return read
