"""A read-only table of numbers, with its title, its notes and a Copy button."""

from gui.widgets.report_table.view import ReportTableView, copy_table

__all__ = ["ReportTableView", "copy_table"]
