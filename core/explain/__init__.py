"""Worked steps, advice, reports and code export, as data and text."""
