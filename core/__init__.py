"""Springline without a window."""
