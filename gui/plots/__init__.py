"""Views that plot. They draw from the session and send it edits."""
