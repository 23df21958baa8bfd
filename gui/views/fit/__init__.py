"""The parts of the Fit tab."""
