"""The table's dialogs. Each is imported when it is first opened."""
