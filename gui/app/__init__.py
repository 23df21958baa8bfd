"""The window and what holds it together: session, worker, undo, playback and commands."""
