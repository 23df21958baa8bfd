"""The table, reversible edits, and reading and writing files."""
