"""The lesson panel: a step as a student reads it, or as a teacher writes it."""
