"""Reading cells from the system's clipboard."""

from PySide6.QtGui import QGuiApplication

from core.data.excel_clipboard import ClipboardCells

# Qt's name for a clipboard format that a Windows program has registered.
EXCEL_FORMAT = 'application/x-qt-windows-mime;value="XML Spreadsheet"'


def clipboard_cells() -> ClipboardCells:
    clipboard = QGuiApplication.clipboard()
    text, data = clipboard.text(), clipboard.mimeData()
    has_xml = text and data is not None and data.hasFormat(EXCEL_FORMAT)
    return ClipboardCells(text, bytes(data.data(EXCEL_FORMAT).data()) if has_xml else b"")
