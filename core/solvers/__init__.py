"""Exact solvers, the descent loop and its update rules."""
