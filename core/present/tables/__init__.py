"""Results as tables to read."""
