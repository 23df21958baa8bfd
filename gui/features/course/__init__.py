"""The course's start page, and which of its lessons have been finished."""
