"""Samples, icons, themes and packaging recipes, loaded through importlib.resources."""
