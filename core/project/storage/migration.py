"""Older manifests, brought up to the present format."""

import re
from typing import Any

# Format 1 stored notes as sentences. Those on stray cells are now made afresh from the table.
_STRAY_NOTE = re.compile(
    r"“.*” has (.*, which is not a \w+|[\d,]+ cells that are not \w+, such as .*)\."
    r"|There are stray words in .* too\.",
    re.DOTALL,
)


def migrate(manifest: dict[str, Any], version: int) -> None:
    """Change `manifest` in place. What is malformed stays so, for the schema to refuse."""
    document = manifest.get("document")
    reading = document.get("reading") if isinstance(document, dict) else None
    if version < 2 and isinstance(document, dict) and "rivals" in document:
        document["comparison_runs"] = document.pop("rivals")
    if version < 2 and isinstance(reading, dict) and isinstance(reading.get("notes"), list):
        reading["messages"] = [
            {"code": "stored", "values": {"text": text}}
            for text in reading["notes"]
            if not (isinstance(text, str) and _STRAY_NOTE.fullmatch(text))
        ]
