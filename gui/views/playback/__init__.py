"""The playback bar, its commands and the status line."""
