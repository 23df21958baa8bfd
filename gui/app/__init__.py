"""The main window, session, worker, undo stack, playback and commands."""
