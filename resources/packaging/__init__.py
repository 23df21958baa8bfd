"""The recipe for the self-contained application. scripts/bundle.py runs it."""
