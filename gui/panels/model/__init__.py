"""The model dialog."""
