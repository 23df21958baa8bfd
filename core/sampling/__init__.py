"""Repeated samples, each with its own fit: the bootstrap, the shuffle test and simulations."""
