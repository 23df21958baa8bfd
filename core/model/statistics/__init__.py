"""The statistics that a result works out when asked."""
