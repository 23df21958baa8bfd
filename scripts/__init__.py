"""Commands for a checkout. The ones that people run set up all that they need."""

import sys

# Every script imports this first, so it must stay readable to an old Python.
if sys.version_info < (3, 11):  # noqa: UP036
    sys.exit("Springline needs Python 3.11 or later. This is " + sys.version.split()[0] + ".")
