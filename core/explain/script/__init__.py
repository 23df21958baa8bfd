"""A fit as a Python script for another library, with the rows that it reads."""

from core.explain.script.libraries import LIBRARIES, why_not
from core.explain.script.rows import script_rows
from core.explain.script.source import script_source

__all__ = ["LIBRARIES", "script_rows", "script_source", "why_not"]
