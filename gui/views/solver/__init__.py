"""The Solver panel."""
