"""Views made of controls and text."""
