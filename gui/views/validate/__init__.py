"""The Validate tab."""
