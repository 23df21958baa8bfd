"""The loss curve and the loss landscape."""
