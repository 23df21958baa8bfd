"""Drop-downs whose entries follow the document."""

from collections.abc import Sequence

from PySide6.QtWidgets import QComboBox


def offer(box: QComboBox, entries: Sequence[tuple[str, object]], chosen: object) -> None:
    """Show (text, data) `entries` with `chosen` picked. An unchanged list stays open if it is."""
    if list(entries) != [(box.itemText(i), box.itemData(i)) for i in range(box.count())]:
        box.clear()
        for text, data in entries:
            box.addItem(text, data)
    box.setCurrentIndex(next((i for i, (_, data) in enumerate(entries) if data == chosen), -1))
