"""Converts the manifests of older formats to the current one.

The keys and values here are literals, because they describe released formats. A malformed value
is left in place for the schema to report.
"""

from collections.abc import Callable
from typing import Any

Json = dict[str, Any]

# Format 1 saved the window's labels under these view keys. Format 2 saves a key for each label.
_FORMAT_1_LABELS = {
    "tab": {
        "Fit": "fit",
        "Results": "results",
        "Working": "working",
        "Checks": "checks",
        "Validate": "validate",
        "Predict": "predict",
    },
    "working.section": {"Steps": "steps", "Neuron": "neuron", "Cost": "cost"},
    "checks.plot": {
        "Residuals against fitted": "residuals",
        "Normal Q-Q": "qq",
        "Scale-location": "scale_location",
        "Leverage and Cook's distance": "leverage",
    },
    "present.views": {
        "Fit": "fit",
        "Loss": "loss",
        "Loss landscape": "landscape",
        "Working": "working",
        "Neuron": "neuron",
        "Cost": "cost",
        "Equation": "equation",
        "Guidance": "guidance",
        "Error against degree": "degrees",
    },
}
_FORMAT_1_FOLDS = {"2": 2, "3": 3, "5": 5, "10": 10, "20": 20, "loo": "loo"}


def migrate(document: Json, version: int) -> None:
    """Convert the manifest's `document`, saved in format `version`, in place."""
    for step in _STEPS[version - 1 :]:
        step(document)


def _from_format_1(document: Json) -> None:
    if "rivals" in document:
        document["comparison_runs"] = document.pop("rivals")
    if isinstance(reading := document.get("reading"), dict):
        _convert_notes(reading, _objects(document.get("table"), "columns"))
    if isinstance(view := document.get("view"), dict):
        _move_choices(view, document)
        for key in _FORMAT_1_LABELS.keys() & view.keys():
            view[key] = _translated(view[key], _FORMAT_1_LABELS[key])


def _from_format_2(document: Json) -> None:
    """Format 3 only adds keys. They change the numbers, so older releases must refuse the file."""


def _convert_notes(reading: Json, columns: list[Json]) -> None:
    """Format 1 saved the reader's notes as sentences, which are now shown verbatim.

    Notes on stray cells are dropped, because they are derived from the current table. They alone
    start with a column of numbers or dates, quote one cell, and are not an assumption.
    """
    assumptions = [each.get("sentence") for each in _objects(reading, "assumptions")]
    text_columns = tuple(f"“{each.get('name')}”" for each in columns if each.get("kind") == "text")

    def is_about_stray_cells(note: object) -> bool:
        if not isinstance(note, str) or note in assumptions or note.startswith(text_columns):
            return False
        return note.startswith("“") and note.count("“") == 2

    notes = reading.pop("notes", [])
    if isinstance(notes, list):
        kept = (note for note in notes if not is_about_stray_cells(note))
        notes = [{"code": "stored", "values": {"text": note}} for note in kept]
    reading["messages"] = notes


def _move_choices(view: Json, document: Json) -> None:
    """Three view keys became fields. As in format 1, a value that cannot be used is ignored."""
    inputs = view.pop("predict.inputs", None)
    if isinstance(inputs, dict):
        document["prediction_inputs"] = {
            name: value for name, value in inputs.items() if type(value) in (int, float, str)
        }
    level = view.pop("predict.level", None)
    if isinstance(level, float) and 0 < level < 1:
        document["interval_level"] = level
    folds = view.pop("validate.folds", None)
    if isinstance(folds, str) and folds in _FORMAT_1_FOLDS:
        document["folds"] = _FORMAT_1_FOLDS[folds]


def _translated(value: Any, names: dict[str, str]) -> Any:
    """A string, or each string of a list, replaced by its entry in `names` if it has one."""
    items = value if isinstance(value, list) else [value]
    items = [names.get(item, item) if isinstance(item, str) else item for item in items]
    return items if isinstance(value, list) else items[0]


def _objects(parent: object, key: str) -> list[Json]:
    items = parent.get(key) if isinstance(parent, dict) else None
    return [item for item in items if isinstance(item, dict)] if isinstance(items, list) else []


# Step N converts format N to format N + 1.
_STEPS: tuple[Callable[[Json], None], ...] = (_from_format_1, _from_format_2)
VERSION = len(_STEPS) + 1
