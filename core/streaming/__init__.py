"""Fitting files that are never held whole, in this process or on a cluster."""
