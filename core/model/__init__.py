"""From a table to a result, and what follows from a result."""
