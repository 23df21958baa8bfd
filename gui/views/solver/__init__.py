"""The card that holds the settings of a descent."""
