"""Features that add commands to the window."""
