"""The one place that holds the release number."""

__version__ = "0.2.0"
