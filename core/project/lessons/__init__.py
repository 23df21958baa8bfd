"""Lessons with steps: writing, answering, handing out and marking them."""
