"""A fit as a Python script for another library, with the rows that it reads."""

from core.export.script.libraries import LIBRARIES, why_not
from core.export.script.rows import script_rows
from core.export.script.source import script_source

__all__ = ["LIBRARIES", "script_rows", "script_source", "why_not"]
