"""Choosing between models: cross-validation, degrees and comparisons."""
