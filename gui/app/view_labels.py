"""Translates between saved keys and labels, for the views that still compare labels."""

from typing import Any

from core.project.storage.migration import FORMAT_1_LABELS, translated

_LABELS = {
    view_key: {key: label for label, key in keys.items()}
    for view_key, keys in FORMAT_1_LABELS.items()
}


def as_key(view_key: str, value: Any) -> Any:
    return translated(value, FORMAT_1_LABELS[view_key]) if view_key in _LABELS else value


def as_label(view_key: str, value: Any) -> Any:
    return translated(value, _LABELS[view_key]) if view_key in _LABELS else value
