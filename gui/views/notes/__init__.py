"""The notes above the tabs."""
