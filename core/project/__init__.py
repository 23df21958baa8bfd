"""The document that a user works on: how it is made, fitted, saved and opened."""
