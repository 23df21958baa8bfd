"""The `.springline` file."""
