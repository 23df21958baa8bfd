"""What each plot shows, as numbers."""
