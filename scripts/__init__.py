"""Development scripts. The entry points install their own dependencies."""

import sys

# Every script imports this first, so its syntax must be valid in old Python versions.
if sys.version_info < (3, 11):  # noqa: UP036
    sys.exit("Springline needs Python 3.11 or later. This is " + sys.version.split()[0] + ".")
