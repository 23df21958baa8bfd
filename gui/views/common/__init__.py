"""What the views build on."""
